// The built site, read from file://.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertAccessible, book, open, optbook } from "./support.js";

optbook("build");
const url = (path) => pathToFileURL(join(book, "site", path)).href;
const showView = (page, id, view) => page.click(`#trace-${id}-${view}-tab`);

/** What the command under "Reproduce" measures, step by step. */
async function machineRun(page, level) {
  writeFileSync(join(book, "sum.c"), await page.textContent("#trace-sum .ob-more .ob-code > div"));
  return JSON.parse(optbook("trace", "--json", `-${level}`, "sum.c", "--call", "sum_array((int[]){3, 1, 4}, 3)"));
}

test("the comparison shows the measured counts, and explains itself", async (t) => {
  const page = await open(t, url("en/views.html"));
  const column = page.locator("#trace-sum-compare .ob-column").first();
  const { counts } = await machineRun(page, "O0");
  assert.deepEqual((await column.locator("dd").allTextContents()).map(Number), [counts.instructions, counts.reads, counts.writes]);
  const perRow = await column.locator("td.ob-count").allTextContents();
  assert.equal(perRow.reduce((sum, count) => sum + Number(count), 0), counts.instructions);

  await page.hover("#trace-sum .ob-source [data-line='0:4']");
  assert.ok((await column.locator("tr.ob-lit").count()) > 3);
  await column.locator(".ob-listing").focus();
  await page.keyboard.press("ArrowDown");
  assert.match(await page.innerText("#trace-sum-tip"), /Lowers %rsp/);
  await page.keyboard.press("ArrowRight");
  assert.match(await page.innerText("#trace-sum-tip"), /frame/);

  await page.click("#trace-sum [data-toggle=ob-with-bytes]");
  assert.match(await column.locator("td.ob-bytes").first().innerText(), / 55/);
  await page.click("#trace-sum [data-syntax]");
  await page.reload();
  assert.equal(await column.locator("td.ob-asm").first().innerText(), "push rbp");
});

test("the player's state at each step is the machine's", async (t) => {
  const page = await open(t, url("en/views.html"));
  await showView(page, "sum", "player");
  for (const level of ["O0", "O2"]) {
    const { steps } = await machineRun(page, level);
    await page.click(`#trace-sum-player-${level}-tab`);
    const player = page.locator(`#trace-sum-player-${level}`);
    const shown = () =>
      player.evaluate((root) => ({
        address: root.querySelector("tr.ob-now")?.dataset.address,
        totals: [...root.querySelectorAll(".ob-running dd")].map((total) => Number(total.textContent)),
        registers: [...root.querySelectorAll("[data-register]")].map((cell) => [cell.dataset.register, cell.lastChild.textContent, cell.matches(".ob-was-written")]),
        stack: [...root.querySelectorAll("[data-part=stack] .ob-cell")].map((cell) => [cell.firstChild.textContent, cell.lastChild.textContent]),
      }));
    const expected = ({ address, totals, state }) => ({
      address: address.toString(16),
      totals: [totals.instructions, totals.reads, totals.writes],
      registers: state.registers.map(({ name, value, changed }) => [name, value, changed]),
      stack: state.stack.map(({ operand, value }) => [operand, value || "?"]),
    });
    await player.locator("[data-move=forward]").focus();
    for (const step of steps.steps) {
      await page.keyboard.press("ArrowRight");
      assert.deepEqual(await shown(), expected(step));
    }
    await player.locator("[data-move=back]").click();
    assert.deepEqual(await shown(), expected(steps.steps.at(-2)));
    await player.locator("input").fill("3");
    assert.deepEqual(await shown(), expected(steps.steps[2]));
    await player.locator("[data-move=play]").click();
    await player.locator(".ob-running dd", { hasText: /^4$/ }).first().waitFor();
    assert.match(page.url(), /views\.html$/);
  }
});

test("the bars of the passes end at the variant's count, and each shows its diff", async (t) => {
  const page = await open(t, url("en/views.html"));
  await showView(page, "sum", "passes");
  const passes = page.locator("#trace-sum-passes .ob-timeline:visible [role=tab]");
  const total = await page.locator("#trace-sum-compare .ob-column").last().locator("dd").first().textContent();
  assert.equal(await passes.last().locator("b").first().textContent(), total);
  await passes.filter({ hasText: "mem2reg" }).first().click();
  assert.match((await page.locator(".ob-pass:visible del").allTextContents()).join(), /alloca/);
  assert.match((await page.locator(".ob-pass:visible ins").allTextContents()).join(), /phi/);
});

test("a prediction hides the results until it is answered, in any digits", async (t) => {
  const page = await open(t, url("bn/views.html"));
  assert.ok(await page.isHidden("#trace-sized .ob-results"));
  const answer = await page.locator("#trace-sized-compare dd").nth(2).textContent();
  await page.fill("#trace-sized [name=guess]", answer.replace(/\d/g, (digit) => "০১২৩৪৫৬৭৮৯"[digit]));
  await page.keyboard.press("Enter");
  assert.match(await page.innerText("#trace-sized .ob-verdict"), /^✓/);
  assert.match(await page.innerText("#trace-sized .ob-legend"), /\d+n \+ \d+/);

  await page.goto(url("en/more.html"));
  await page.getByLabel("Yes").check();
  await page.keyboard.press("Enter");
  assert.match(await page.innerText("#trace-linked .ob-verdict"), /^✕.*No$/);
  assert.match(await page.locator("#trace-linked .ob-output").first().innerText(), /^<\/script><img/);
  await showView(page, "linked", "map");
  assert.match(await page.innerText("#trace-linked-map-gc .ob-dropped"), /^unused/);
});

test("every view is accessible, and fits a phone", async (t) => {
  for (const path of ["en/views.html", "ja/more.html"]) {
    const page = await open(t, url(path), { viewport: { width: 360, height: 740 }, hasTouch: true });
    await assertAccessible(page, ".ob-predict");
    for (const skip of await page.locator("[data-skip]").all()) await skip.tap();
    for (const tab of await page.locator(".ob-bar [role=tab]").all()) {
      await tab.tap();
      assert.ok(await page.isVisible(`#${await tab.getAttribute("aria-controls")}`));
      assert.ok(await page.evaluate(() => document.body.scrollWidth <= 360));
    }
    await page.evaluate(() => document.querySelectorAll(".ob-view").forEach((view) => view.classList.remove("ob-hidden")));
    await assertAccessible(page);
  }
});

test("every theme has enough contrast", async (t) => {
  const page = await open(t, url("en/views.html"));
  await showView(page, "sum", "passes");
  for (const theme of ["rust", "coal", "navy", "ayu"]) {
    await page.click("#themes summary");
    await page.click(`[data-theme=${theme}]`);
    await assertAccessible(page, "html", ["color-contrast"]);
  }
  await page.reload();
  assert.match(await page.getAttribute("html", "class"), /ayu/);
});

test("search works in each language, and the picker keeps the page", async (t) => {
  const page = await open(t, url("index.html"));
  await page.click("[hreflang=en]");
  await page.click("[rel=next]");
  for (const [language, query] of Object.entries({ bn: "যোগফলটি", id: "MENYIMPAN", ja: "ﾚｼﾞｽﾀ 高速", ko: "합계를", en: "keeps total" })) {
    const name = page.url().match(/\w+\.html/)[0];
    await page.click("#languages summary");
    await page.click(`#languages [hreflang=${language}]`);
    await page.waitForURL(new RegExp(`/${language}/${name}`));
    await page.keyboard.press("/");
    await page.keyboard.insertText(query);
    await page.waitForSelector("#search mark");
    await page.dispatchEvent("#search input", "keydown", { key: "Enter", isComposing: true });
    assert.ok(await page.isVisible("#search"));
    await page.keyboard.press("Enter");
    await page.waitForURL(new RegExp(`/${language}/views.html#a-sum$`));
    assert.equal(await page.locator("#a-sum + p strong").count(), 1);
  }
});

test("listings, notes and totals are there without the script, and in print", async (t) => {
  const plain = await open(t, url("en/views.html"), { javaScriptEnabled: false });
  const printed = await open(t, url("en/views.html"));
  await printed.emulateMedia({ media: "print" });
  for (const page of [plain, printed]) {
    for (const part of ["td.ob-asm", "td.ob-note", "dd"]) assert.ok(await page.locator(`#trace-sized-compare ${part}`).first().isVisible());
    assert.ok(await page.isHidden("#trace-sum .ob-bar"));
  }
});
