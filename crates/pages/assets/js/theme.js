// Runs before the page is drawn, so that it never flashes in the wrong colours.
import { all, recall, remember, targetOf } from "./dom.js";

const THEMES = ["light", "rust", "coal", "navy", "ayu"];
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let chosenTheme = recall("mdbook-theme");

function applyTheme() {
  const { classList, dataset } = document.documentElement;
  const theme = chosenTheme || (prefersDark.matches ? dataset.dark : dataset.light);
  for (const name of THEMES) classList.toggle(name, name === theme);
  for (const button of all(document, "[data-theme]")) {
    button.ariaPressed = String(button.dataset.theme === chosenTheme);
  }
}

document.documentElement.classList.add("js");
document.documentElement.classList.toggle("site-wide", recall("optbook-contents") === "closed");
applyTheme();
prefersDark.addEventListener("change", applyTheme);
document.addEventListener("DOMContentLoaded", applyTheme);
document.addEventListener("click", (event) => {
  const button = targetOf(event, "[data-theme]");
  if (!button) return;
  chosenTheme = button.dataset.theme ?? "";
  remember("mdbook-theme", chosenTheme);
  applyTheme();
});
