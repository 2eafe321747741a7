// A source line and its instructions light up together.
import { all, consume, targetOf } from "./dom.js";

/**
 * @param {HTMLElement} figure
 * @param {string | undefined} line
 */
function light(figure, line) {
  if (figure.dataset.lit === (line ?? "")) return;
  figure.dataset.lit = line ?? "";
  for (const element of all(figure, ".ob-lit")) element.classList.remove("ob-lit");
  if (line) for (const element of all(figure, `[data-line="${line}"]`)) element.classList.add("ob-lit");
}

/** @param {HTMLElement} figure */
export function setUpLines(figure) {
  /**
   * A clicked line stays lit while the reader scrolls down to its instructions.
   * @type {string | undefined}
   */
  let pinned;
  /** @param {Event} event */
  const lineOf = (event) => targetOf(event, "[data-line]")?.dataset.line;
  for (const type of ["pointermove", "focusin"]) {
    figure.addEventListener(type, (event) => light(figure, lineOf(event) ?? pinned));
  }
  figure.addEventListener("pointerleave", () => light(figure, pinned));
  figure.addEventListener("click", (event) => {
    pinned = lineOf(event) === pinned ? undefined : lineOf(event);
    light(figure, pinned);
  });
  for (const source of all(figure, ".ob-source")) {
    source.addEventListener("keydown", (event) => {
      const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      const lines = all(source, "[data-line]").map((line) => line.dataset.line);
      if (!move) return;
      consume(event);
      pinned = lines[lines.indexOf(pinned) + move];
      light(figure, pinned);
    });
  }
}
