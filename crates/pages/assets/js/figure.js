// Brings the figures to life. Everything that they show is in the page already.
import { all, one, recall, remember, targetOf } from "./dom.js";
import { setUpEditor } from "./editor.js";
import { setUpHelp } from "./help.js";
import { setUpLines } from "./lines.js";
import { setUpPlayer } from "./player.js";
import { setUpPrediction } from "./predict.js";
import { setUpTabs } from "./tabs.js";

/** @param {HTMLElement} figure */
function setUpFigure(figure) {
  /** @param {HTMLElement} panel */
  const showTools = ({ dataset: { view } }) => {
    if (!view) return;
    figure.dataset.view = view;
    for (const tool of all(figure, "[data-for]")) tool.hidden = !tool.dataset.for?.split(" ").includes(view);
  };
  figure.classList.add("ob-live");
  showTools(one(figure, ".ob-view"));
  for (const list of all(figure, "[role=tablist]")) setUpTabs(list, showTools);
  for (const button of all(figure, "[data-toggle]")) {
    const name = button.dataset.toggle ?? "";
    button.ariaPressed = String(figure.classList.contains(name));
    button.addEventListener("click", () => (button.ariaPressed = String(figure.classList.toggle(name))));
  }
  setUpLines(figure);
  setUpHelp(figure);
  all(figure, ".ob-player").forEach(setUpPlayer);
  for (const form of figure.querySelectorAll("form")) {
    if (form.matches(".ob-predict")) setUpPrediction(figure, form);
    else setUpEditor(figure, form, setUpFigure);
  }
}

/** @param {HTMLElement} button */
async function copyCode(button) {
  const box = /** @type {HTMLElement} */ (button.parentElement);
  const code = one(box, "div");
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
  } catch {
    // Where the clipboard is refused, the reader can still copy the selection.
    return getSelection()?.selectAllChildren(code);
  }
  const label = (button.dataset.copy ||= button.textContent ?? "");
  button.textContent = box.dataset.copied ?? "";
  setTimeout(() => (button.textContent = label), 1500);
}

// mdBook's print page holds this script once for each chapter.
const rootClasses = document.documentElement.classList;
if (!rootClasses.contains("ob-scripted")) {
  rootClasses.add("ob-scripted");
  rootClasses.toggle("ob-use-intel", recall("optbook-syntax") === "intel");
  document.addEventListener("click", (event) => {
    if (targetOf(event, "[data-syntax]")) remember("optbook-syntax", rootClasses.toggle("ob-use-intel") ? "intel" : "");
    const button = targetOf(event, "[data-copy]");
    if (button) copyCode(button);
  });
}
all(document, ".ob-figure:not(.ob-live)").forEach(setUpFigure);
