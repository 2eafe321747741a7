// Tabs, for views, variants and passes. Without the script every panel shows.
import { all, consume, hasModifier, one } from "./dom.js";

/**
 * @param {HTMLElement} list
 * @param {(panel: HTMLElement) => void} onShow
 */
export function setUpTabs(list, onShow) {
  const group = /** @type {HTMLElement} */ (list.closest(".ob-tabs"));
  const tabs = all(list, "[role=tab]");
  const panels = tabs.map((tab) => one(group, `[id="${tab.getAttribute("aria-controls")}"]`));
  /** @param {number} chosen */
  const select = (chosen) => {
    tabs.forEach((tab, index) => {
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      panels[index].classList.toggle("ob-hidden", index !== chosen);
    });
    onShow(panels[chosen]);
  };
  tabs.forEach((tab, index) => {
    panels[index].role = "tabpanel";
    panels[index].setAttribute("aria-labelledby", tab.id);
    tab.addEventListener("click", () => select(index));
    tab.addEventListener("keydown", (event) => {
      const [before, after] = [index - 1, index + 1];
      const next = { ArrowLeft: before, ArrowUp: before, ArrowRight: after, ArrowDown: after, Home: 0, End: -1 }[event.key];
      if (next === undefined || hasModifier(event)) return;
      consume(event);
      select((next + tabs.length) % tabs.length);
      tabs[(next + tabs.length) % tabs.length].focus();
    });
  });
  select(Math.min(Number(group.dataset.open ?? 0), tabs.length - 1));
}
