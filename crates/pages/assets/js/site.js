// The page around a lesson: contents, menus, keys, and reloading under `optbook serve`.
import { all, hasModifier, make, one, remember, targetOf } from "./dom.js";
import { setUpSearch } from "./search.js";

const POLL_MILLISECONDS = 120;
const page = document.documentElement;

function setUpContents() {
  const [button, contents] = [one(document, "#contents-button"), one(document, "#contents")];
  const isBeside = matchMedia("(min-width: 1100px)");
  const describe = () => {
    button.ariaExpanded = String(isBeside.matches ? !page.classList.contains("site-wide") : page.classList.contains("site-drawer"));
    const current = contents.querySelector("[aria-current]");
    if (current instanceof HTMLElement) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
  };
  button.role = "button";
  document.addEventListener("click", (event) => {
    if (targetOf(event, "#contents-button")) {
      event.preventDefault();
      if (isBeside.matches) remember("optbook-contents", page.classList.toggle("site-wide") ? "closed" : "");
      else page.classList.toggle("site-drawer");
      describe();
      if (button.ariaExpanded === "true") one(contents, "[aria-current]").focus();
    } else if (page.classList.contains("site-drawer")) {
      page.classList.remove("site-drawer");
      describe();
    }
  });
  describe();
}

/** @param {Element | null} [except] */
function closeMenus(except) {
  for (const menu of all(document, ".site-menu")) if (menu !== except) menu.removeAttribute("open");
}

function setUpMenus() {
  document.addEventListener("click", (event) => {
    closeMenus(targetOf(event, "summary")?.parentElement);
    const link = targetOf(event, "#languages a");
    if (!(link instanceof HTMLAnchorElement)) return;
    // Anchors are the same in every language, so the reader can stay in the section that they are reading.
    const passed = all(document, "main :is(h2, h3, figure)[id]").filter((it) => it.getBoundingClientRect().top < innerHeight / 3);
    link.hash = passed.at(-1)?.id ?? "";
  });
}

/** @param {() => void} openSearch */
function setUpKeys(openSearch) {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      closeMenus();
      if (page.classList.contains("site-drawer")) one(document, "#contents-button").click();
    }
    if (hasModifier(event) || targetOf(event, "input, textarea, dialog")) return;
    if (event.key === "/" || event.key === "s") {
      event.preventDefault();
      openSearch();
    }
    const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
    if (relation && !targetOf(event, ".ob-figure, [tabindex='0']")) all(document, `a[rel=${relation}]`)[0]?.click();
  });
}

/** Browsers break a line after any hyphen, even the one that begins `-O2`. A flag that fits a phone stays whole. */
function keepFlagsWhole() {
  for (const code of all(document, "main code")) {
    if (/^-\S{1,28}$/.test(code.textContent)) code.classList.add("site-flag");
  }
}

async function reloadOnSave() {
  const errors = make("pre", "site-errors");
  for (;;) {
    const response = await fetch("/optbook/status").catch(() => null);
    /** @type {{ build: string, errors: string | null } | undefined} */
    const status = await response?.json();
    if (status && status.build !== page.dataset.served) return location.reload();
    if (!status?.errors) errors.remove();
    else if (!errors.isConnected || errors.textContent !== status.errors) {
      errors.textContent = status.errors;
      document.body.append(errors);
    }
    await new Promise((resolve) => setTimeout(resolve, status ? POLL_MILLISECONDS : 2000));
  }
}

const openSearch = setUpSearch(/** @type {HTMLDialogElement} */ (one(document, "#search")), page.dataset.root ?? "");
one(document, "#search-button").addEventListener("click", openSearch);
setUpContents();
setUpMenus();
keepFlagsWhole();
setUpKeys(openSearch);
if (page.dataset.served) reloadOnSave();
