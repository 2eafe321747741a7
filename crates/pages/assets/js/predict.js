// Keeps a block's results out of sight until the reader has committed to an answer.
import { all, fill, make, one, prose } from "./dom.js";

/**
 * A number in ASCII, full-width or Bengali digits, with or without separators between its thousands.
 * @param {string} typed
 */
function parseNumber(typed) {
  const ascii = typed.normalize("NFKC").replace(/[০-৯]/g, (digit) => String(digit.charCodeAt(0) - "০".charCodeAt(0)));
  const text = ascii.replace(/\s/g, "").replace(/[,.](?=\d{3}(?!\d)|\d\d,)/g, "").replace(",", ".");
  return text ? Number(text) : NaN;
}

/**
 * @param {HTMLElement} figure
 * @param {HTMLFormElement} form
 */
export function setUpPrediction(figure, form) {
  const verdict = one(form, ".ob-verdict");
  const answer = Number(form.dataset.answer);
  /** @param {boolean} [isRight] */
  const reveal = (isRight) => {
    const text = all(form, "label span")[answer]?.textContent ?? answer;
    const { right, wrong } = verdict.dataset;
    const judgement = isRight === undefined ? "" : make("b", isRight ? "ob-saved" : "ob-spent", isRight ? `✓ ${right} ` : `✕ ${wrong} `);
    verdict.replaceChildren(judgement, ...prose(fill(verdict.dataset.reveal, { answer: text })));
    one(form, "fieldset").toggleAttribute("disabled", true);
    figure.classList.remove("ob-asking");
    verdict.focus({ preventScroll: true });
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const guess = parseNumber(String(new FormData(form).get("guess")));
    if (Number.isNaN(guess)) verdict.textContent = verdict.dataset.invalid ?? "";
    else reveal(Math.abs(guess - answer) < 0.06);
  });
  one(form, "[data-skip]").addEventListener("click", () => reveal());
  figure.classList.add("ob-asking");
}
