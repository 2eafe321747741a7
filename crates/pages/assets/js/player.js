// Steps through a recorded run. Position k shows the machine after k steps.
import { all, consume, fill, hasModifier, make, one, prose, targetOf } from "./dom.js";

/**
 * @typedef {{ name: string, value: string, bits: string, variable: string | null, changed: boolean }} Register
 * @typedef {{ name: string, type: string, lanes: string[], variable: string | null, changed: boolean }} Vector
 * @typedef {{ function: string, operand: string, label: string, value: string, read: boolean, written: boolean }} Slot
 * @typedef {{ name: string, values: string[], more: boolean, read: number[], written: number[] }} Elements
 * @typedef {Record<"registers" | "vectors" | "stack" | "arrays", number[]> & { flags: string[], flagsChanged: boolean }} State
 *   The numbers are indices into the run's `parts`.
 * @typedef {{ name: string, value: string, written: boolean }} Access
 * @typedef {{ address: string, function: string, skipped: number, accesses: Access[], totals: number[], state: State }} Step
 * @typedef {{ start: State, steps: Step[], parts: (Register & Vector & Slot & Elements)[] }} Recording
 */

const PLAY_MILLISECONDS = 700;

/**
 * @param {boolean} read
 * @param {boolean} written
 */
function marks(read, written) {
  return `${read ? " ob-was-read" : ""}${written ? " ob-was-written" : ""}`;
}

/** @param {Register} register */
function drawRegister({ name, value, bits, variable, changed }) {
  const cell = make("div", `ob-cell${marks(false, changed)}`, make("span", "", `%${name}`), make("i", "", variable ?? ""), make("b", "", value));
  Object.assign(cell.dataset, { register: name, bits });
  cell.title = bits;
  return cell;
}

/** @param {Vector} vector */
function drawVector({ name, type, lanes, variable, changed }) {
  const cells = lanes.map((lane) => make("b", `ob-element${marks(false, changed)}`, lane));
  return make("div", "ob-strip", make("span", "", `%${name} `, make("i", "", variable ?? type)), make("div", "", ...cells));
}

/** @param {Elements} array */
function drawArray({ name, values, more, read, written }) {
  const cells = values.map((value, index) => {
    const cell = make("b", `ob-element${marks(read.includes(index), written.includes(index))}`, value);
    if (values.length > 1) cell.dataset.index = String(index);
    return cell;
  });
  return make("div", "ob-strip", make("span", "", name), make("div", "", ...cells, more ? "…" : ""));
}

/** @param {Slot[]} slots */
function drawStack(slots) {
  return slots.flatMap((slot, index) => [
    ...(slot.function === slots[index - 1]?.function ? [] : [make("div", "ob-frame", slot.function)]),
    make("div", `ob-cell${marks(slot.read, slot.written)}`, make("span", "", slot.operand), make("i", "", ...prose(slot.label)), make("b", "", slot.value || "?")),
  ]);
}

/**
 * @param {HTMLElement} player
 * @param {Recording} run
 * @param {State} state
 */
function drawMachine(player, run, state) {
  /** @param {number[]} indices */
  const parts = (indices) => indices.map((index) => run.parts[index]);
  const flags = make("div", `ob-cell${marks(false, state.flagsChanged)}`, make("span", "", "%rflags"), make("b", "", state.flags.join(" ") || "–"));
  const drawn = {
    registers: [...parts(state.registers).map(drawRegister), flags],
    vectors: parts(state.vectors).map(drawVector),
    arrays: parts(state.arrays).map(drawArray),
    stack: drawStack(parts(state.stack)),
  };
  for (const [name, children] of Object.entries(drawn)) one(player, `[data-part=${name}] > div`).replaceChildren(...children);
}

/**
 * @param {HTMLElement} player
 * @param {Step | undefined} step
 * @param {HTMLElement | undefined} row
 */
function drawCaption(player, step, row) {
  const words = player.dataset;
  if (!step) return one(player, ".ob-caption").replaceChildren(words.start ?? "");
  /** @param {string} selector */
  const copy = (selector) => [...(row?.querySelector(selector)?.cloneNode(true).childNodes ?? [])];
  const accesses = step.accesses.map(({ name, value, written }) =>
    make("span", written ? "ob-write" : "ob-read", ...prose(fill(written ? words.write : words.read, { name, value }))),
  );
  const skipped = step.skipped ? [make("span", "ob-badge", fill(words.skipped, { count: step.skipped }))] : [];
  const instruction = make("span", "ob-asm", ...(row ? copy(".ob-asm") : [step.function]));
  one(player, ".ob-caption").replaceChildren(instruction, make("span", "", ...copy(".ob-note")), ...accesses, ...skipped);
}

/**
 * @param {HTMLElement} player
 * @param {Recording} run
 * @param {number} position
 */
function drawPosition(player, run, position) {
  const figure = /** @type {HTMLElement} */ (player.closest(".ob-figure"));
  /** @type {(Step | undefined)[]} */
  const [step, next] = [run.steps[position - 1], run.steps[position]];
  const [row, nextRow] = [step, next].map((it) => all(player, `[data-address="${it?.address}"]`).at(0));
  for (const old of all(player, ".ob-now, .ob-next")) old.classList.remove("ob-now", "ob-next");
  for (const old of all(figure, ".ob-source .ob-now")) old.classList.remove("ob-now");
  row?.classList.add("ob-now");
  nextRow?.classList.add("ob-next");
  figure.querySelector(`.ob-source [data-line="${row?.dataset.line}"]`)?.classList.add("ob-now");
  all(player, ".ob-running dd").forEach((total, index) => (total.textContent = String(step?.totals[index] ?? 0)));
  drawCaption(player, step, row);
  drawMachine(player, run, step?.state ?? run.start);

  const [listing, top] = [one(player, ".ob-listing"), (row ?? nextRow)?.offsetTop ?? 0];
  if (top < listing.scrollTop + 40 || top > listing.scrollTop + listing.clientHeight - 60) listing.scrollTop = top - listing.clientHeight / 3;
}

/** @param {HTMLElement} player */
export function setUpPlayer(player) {
  /** @type {Recording} */
  const run = JSON.parse(one(player, "script").textContent ?? "");
  const slider = /** @type {HTMLInputElement} */ (one(player, "input[type=range]"));
  let timer = 0;
  /** @param {number} position The slider keeps it within the run. */
  const go = (position) => {
    slider.valueAsNumber = position;
    drawPosition(player, run, slider.valueAsNumber);
  };
  /** @param {boolean} isPlaying */
  const play = (isPlaying) => {
    clearInterval(timer);
    timer = isPlaying ? setInterval(tick, PLAY_MILLISECONDS) : 0;
    one(player, "[data-move=play]").ariaPressed = String(isPlaying);
    one(player, ".ob-caption").ariaLive = isPlaying ? "off" : "polite";
  };
  const tick = () => {
    if (player.offsetParent) go(slider.valueAsNumber + 1);
    if (!player.offsetParent || slider.valueAsNumber === run.steps.length) play(false);
  };
  /** @param {string} name */
  const move = (name) => {
    const now = slider.valueAsNumber;
    play(name === "play" && !timer);
    const resume = timer && now === run.steps.length ? 0 : now;
    go({ first: 0, back: now - 1, forward: now + 1, last: run.steps.length }[name] ?? resume);
  };
  slider.addEventListener("input", () => move("scrub"));
  player.addEventListener("click", (event) => {
    const name = targetOf(event, "[data-move]")?.dataset.move;
    if (name) move(name);
  });
  player.addEventListener("keydown", (event) => {
    const name = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", " ": "play" }[event.key];
    if (!name || hasModifier(event) || (name === "play" && targetOf(event, "button"))) return;
    consume(event);
    move(name);
  });
  go(0);
}
