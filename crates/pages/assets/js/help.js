// Mnemonics, operands and bytes explain themselves on hover, touch or focus.
import { all, consume, hasModifier, make, one, prose, targetOf } from "./dom.js";

const EDGE = 8;

/**
 * @param {HTMLElement} tip
 * @param {HTMLElement} token
 */
function place(tip, token) {
  const [box, own] = [token.getBoundingClientRect(), tip.getBoundingClientRect()];
  const fitsBelow = box.bottom + own.height + 2 * EDGE < innerHeight;
  tip.style.left = `${Math.max(EDGE, Math.min(box.left, document.documentElement.clientWidth - own.width - EDGE))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + EDGE : box.top - own.height - EDGE}px`;
}

/**
 * A listing is one stop for the Tab key. Inside it, the arrow keys move from token to token.
 * @param {HTMLElement} listing
 */
function setUpArrows(listing) {
  /** @param {HTMLElement} row */
  const tokensOf = (row) => all(row, ".ob-o, [data-help]").filter((token) => token.offsetParent);
  listing.addEventListener("keydown", (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const row = targetOf(event, ".ob-row");
    // In the player, left and right step until the reader has moved down into the listing.
    if (!move || hasModifier(event) || (!row && move[1] && listing.closest(".ob-player"))) return;
    consume(event);
    const rows = all(listing, ".ob-row");
    const nextRow = row ? rows[rows.indexOf(row) + move[0]] : rows[0];
    if (!nextRow) return listing.focus();
    const column = row ? tokensOf(row).findIndex((token) => token === event.target) + move[1] : 0;
    const tokens = tokensOf(nextRow);
    const token = tokens[Math.max(0, Math.min(column, tokens.length - 1))];
    token.tabIndex = -1;
    token.focus();
  });
}

/** @param {HTMLElement} figure */
export function setUpHelp(figure) {
  /** @type {string[]} */
  const helps = JSON.parse(one(figure, ".ob-helps").textContent ?? "[]");
  const tip = make("div", "ob-tip");
  Object.assign(tip, { id: `${figure.id}-tip`, role: "tooltip", hidden: true });
  figure.append(tip);
  /** @type {HTMLElement | null} */
  let described = null;
  /** @param {HTMLElement | null} token */
  const show = (token) => {
    described?.removeAttribute("aria-describedby");
    described = token;
    const row = token?.closest("tr");
    const source = row?.dataset.line && figure.querySelector(`.ob-source [data-line="${row.dataset.line}"]`);
    const parts = token?.dataset.help ? prose(helps[Number(token.dataset.help)]) : [];
    if (!parts.length && source) parts.push(make("code", "", source.textContent?.trim() ?? ""));
    tip.hidden = !parts.length;
    if (!token) return;
    tip.replaceChildren(...parts);
    token.setAttribute("aria-describedby", tip.id);
    place(tip, token);
  };
  // Not `pointerover`: that also comes when the page scrolls under a resting mouse, and would replace a focused tip.
  for (const type of ["pointermove", "pointerdown", "focusin"]) {
    figure.addEventListener(type, (event) => show(targetOf(event, "[data-help], td.ob-line")));
  }
  figure.addEventListener("pointerleave", (event) => event.pointerType === "touch" || show(null));
  figure.addEventListener("focusout", () => show(null));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(null));
  document.addEventListener("scroll", () => described && show(described === document.activeElement ? described : null), true);
  all(figure, ".ob-listing").forEach(setUpArrows);
}
