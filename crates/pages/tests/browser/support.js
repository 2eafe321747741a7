// Builds the book in ../book, and opens its pages in Chromium. OPTBOOK and CHROMIUM name the programs to use.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const OPTBOOK = process.env.OPTBOOK ?? join(import.meta.dirname, "../../../../target/debug/optbook");

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
export const book = mkdtempSync(join(tmpdir(), "optbook "));
cpSync(join(import.meta.dirname, "../book"), book, { recursive: true });
after(async () => {
  await browser.close();
  rmSync(book, { recursive: true });
});

export function optbook(...words) {
  return execFileSync(OPTBOOK, words, { cwd: book, encoding: "utf8", maxBuffer: 1 << 26 });
}

/** Opens a page, and fails the test on any console error or request to another site. */
export async function open(test, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`a dialog opened: ${dialog.message()}`));
  page.on("request", (request) => new URL(request.url()).host !== new URL(url).host && faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function assertAccessible(page, selector = "html", rules) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(([selector, runOnly]) => window.axe.run(selector, { runOnly, preload: false, resultTypes: ["violations"] }), [selector, rules]);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.failureSummary}`)), []);
}
