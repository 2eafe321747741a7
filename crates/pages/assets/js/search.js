// Searches for substrings of the folded text, which needs no word boundaries and so works in every script.
import { fill, make, one } from "./dom.js";

/** @typedef {{ url: string, page: string, heading: string, text: string }} Section */
/** @typedef {Section & { foldedHeading: string, foldedText: string }} Indexed */

const MAX_RESULTS = 30;

/** @param {string} text */
function fold(text) {
  return text.normalize("NFKC").toLowerCase().replace(/[\u200c\u200d]/gu, "");
}

/**
 * The index is a script, since a page on `file://` cannot fetch.
 * @param {string} root
 * @returns {Promise<Indexed[]>}
 */
function loadIndex(root) {
  return new Promise((resolve) => {
    const script = document.createElement("script");
    script.src = `${root}search-index.js`;
    script.onload = () => {
      const sections = /** @type {Section[]} */ (Reflect.get(window, "optbookSections"));
      resolve(sections.map((it) => ({ ...it, foldedHeading: fold(it.heading), foldedText: fold(it.text) })));
    };
    document.head.append(script);
  });
}

/**
 * The sections that have every word, best first.
 * @param {Indexed[]} sections
 * @param {string[]} words
 */
function find(sections, words) {
  const scored = sections.map((section) => {
    const scores = words.map(
      (word) => (section.foldedHeading.includes(word) ? 10 : 0) + Math.min(section.foldedText.split(word).length - 1, 8),
    );
    return { section, score: scores.includes(0) ? 0 : scores.reduce((a, b) => a + b, 0) };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ section }) => section);
}

/**
 * @param {Indexed} section
 * @param {string} word
 */
function excerpt(section, word) {
  const normal = section.text.normalize("NFKC");
  const text = normal.length === section.foldedText.length ? normal : section.foldedText;
  const at = section.foldedText.indexOf(word);
  if (at < 0) return [text.slice(0, 140)];
  const end = at + word.length;
  return [(at > 50 ? "…" : "") + text.slice(Math.max(0, at - 50), at), make("mark", "", text.slice(at, end)), text.slice(end, end + 90)];
}

/**
 * @param {HTMLDialogElement} dialog
 * @param {string} root
 * @returns {() => void} opens it
 */
export function setUpSearch(dialog, root) {
  const input = /** @type {HTMLInputElement} */ (one(dialog, "input"));
  /** @type {Promise<Indexed[]> | undefined} */
  let index;
  input.addEventListener("input", async () => {
    const sections = await (index ??= loadIndex(root));
    const words = fold(input.value).split(/\s+/).filter(Boolean);
    const found = find(sections, words);
    one(dialog, "[role=status]").textContent = words.length ? fill(dialog.dataset.found, { count: found.length }) : "";
    const items = found.slice(0, MAX_RESULTS).map((section) => {
      const title = section.page === section.heading ? section.page : `${section.page} › ${section.heading}`;
      const link = make("a", "", make("b", "", title), make("span", "", ...excerpt(section, words[0])));
      link.setAttribute("href", root + section.url);
      return make("li", "", link);
    });
    one(dialog, "ol").replaceChildren(...items);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    // These keys also choose a candidate in an input method. Safari tells of that only by the key code.
    if (event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    dialog.querySelector("a")?.[event.key === "Enter" ? "click" : "focus"]();
  });
  dialog.addEventListener("submit", (event) => event.preventDefault());
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || (target instanceof Element && target.closest("a, [data-close]"))) dialog.close();
  });
  return () => {
    index ??= loadIndex(root);
    dialog.showModal();
    input.select();
  };
}
