// `optbook serve`: the editor, and reloading on save.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { OPTBOOK, assertAccessible, book, open } from "./support.js";

const server = spawn(OPTBOOK, ["serve", book, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
const origin = await new Promise((resolve, reject) => {
  server.on("exit", () => reject(new Error("the server stopped")));
  createInterface(server.stdout).on("line", (line) => line.startsWith("Serving") && resolve(line.match(/http:[^ ]*\d/)[0]));
});

test("an edit gives new results, and an error gives its line", async (t) => {
  const page = await open(t, `${origin}/en/views.html`);
  const run = async (source) => {
    await page.fill("#trace-sum textarea", source);
    await page.keyboard.press("Control+Enter");
  };
  await page.click("#trace-sum .ob-editor summary");
  await assertAccessible(page, "#trace-sum .ob-editor");
  await page.locator("#trace-sum [name=flags]").last().fill("-O1");
  await run("int sum_array(int *arr, int n) { return 4200 + n; }");
  await page.locator("#trace-sum-compare .ob-totals", { hasText: /-O1.*4203/s }).waitFor();

  await run("\nint sum_array(int *arr, int n) { return missing; }");
  await page.locator("#trace-sum .ob-errors", { hasText: /editor:2:.*missing/ }).waitFor();

  appendFileSync(join(book, "private.h"), "int sum_array(int *arr, int n) { return 1; }\n");
  await run(`#include "${join(book, "private.h")}"`);
  await page.locator("#trace-sum .ob-errors", { hasText: /editor:1:.*private\.h/ }).waitFor();
});

test("a save reloads the page, and a bad one leaves it in place", async (t) => {
  const page = await open(t, `${origin}/en/views.html`);
  appendFileSync(join(book, "src/views.md"), "\nIt returns {{#count sum.O2.result}} now.\n");
  await page.getByText("It returns 8 now.").waitFor();
  appendFileSync(join(book, "src/views.md"), "\n{{#claim sum.O2.result == 9}}\n");
  await page.locator(".site-errors", { hasText: /views\.md:\d+.*8 == 9/s }).waitFor();
  await page.reload();
  assert.ok(await page.getByText("It returns 8 now.").isVisible());
});

test("requests that another site would make are refused", async () => {
  const status = (path, options) =>
    new Promise((resolve) => request(origin + path, options, (response) => resolve(response.resume().statusCode)).end());
  assert.equal(await status("/en/", {}), 200);
  assert.equal(await status("/en/", { headers: { Host: "example.test" } }), 403);
  assert.equal(await status("/optbook/edit", { method: "POST", headers: { Origin: "http://example.test" } }), 403);
  assert.equal(await status("/optbook/edit", { method: "POST" }), 403);
  assert.equal(await status("/optbook/edit", { method: "POST", headers: { Origin: origin } }), 400);
  assert.equal(await status("/en/..%2f..%2fbook.toml", {}), 404);
});
