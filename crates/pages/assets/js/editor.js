// Under `optbook serve`, sends an edited block to the server and shows the figure that comes back.
import { all, one } from "./dom.js";

/**
 * @param {HTMLElement} figure
 * @param {HTMLFormElement} form
 * @param {(figure: HTMLElement) => void} setUp brings a new figure to life
 */
export function setUpEditor(figure, form, setUp) {
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const fields = new FormData(form);
    const [flags, passes, calls] = ["flags", "passes", "call"].map((name) => fields.getAll(name));
    const edit = {
      ...form.dataset,
      language: document.documentElement.lang,
      source: fields.get("source"),
      variants: flags.map((_, index) => ({ flags: flags[index], passes: passes[index], call: calls[index] })),
    };
    /** @type {{ html?: string, errors?: string }} */
    const result = await fetch("/optbook/edit", { method: "POST", body: JSON.stringify(edit) }).then(
      async (response) => (response.ok ? response.json() : { errors: await response.text() }),
      (error) => ({ errors: String(error) }),
    );
    one(form, ".ob-errors").textContent = result.errors ?? "";
    if (!result.html) return;

    const parsed = document.createElement("template");
    parsed.innerHTML = result.html;
    const fresh = one(parsed.content, "figure");
    const openView = all(figure, ".ob-view").findIndex((view) => !view.classList.contains("ob-hidden"));
    one(fresh, ".ob-results").dataset.open = String(openView);
    one(fresh, ".ob-editor").toggleAttribute("open", true);
    const top = form.getBoundingClientRect().top;
    const caret = form.querySelector("textarea")?.selectionStart ?? 0;
    figure.replaceWith(fresh);
    setUp(fresh);
    fresh.querySelector("textarea")?.focus({ preventScroll: true });
    fresh.querySelector("textarea")?.setSelectionRange(caret, caret);
    scrollBy(0, one(fresh, ".ob-editor form").getBoundingClientRect().top - top);
  });
}
