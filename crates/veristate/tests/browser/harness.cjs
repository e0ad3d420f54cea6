// One headless Chromium and one folder for a file of tests. With SCREENSHOTS=FOLDER, `shoot` saves there.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after } = require("node:test");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */

const program = process.env.VERISTATE ?? "veristate";
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "veristate-"));
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

after(async () => {
  await (await browser).close();
  fs.rmSync(folder, { recursive: true });
});

/**
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
}

/** @param {string} name */
function example(name) {
  return fs.readFileSync(path.join(__dirname, "../../../../examples", name), "utf8");
}

/**
 * Does `work` on a page, which must throw nothing, open no dialog and ask no other origin for anything.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} work
 */
async function visit(url, work) {
  const page = await (await browser).newPage({ viewport: { width: 1440, height: 860 } });
  page.setDefaultTimeout(30_000);
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => troubles.push(dialog.message()));
  page.on("request", (request) => {
    const isOwn = request.url().startsWith("data:") || request.url().startsWith(url.split("?")[0]);
    if (!isOwn) troubles.push(request.url());
  });
  try {
    await page.goto(url);
    await work(page);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

/**
 * The first words of each element of the machines that has this mark.
 * @param {Page} page
 * @param {string} mark
 */
function marked(page, mark) {
  return page.locator(`.canvas g.${mark} > text:first-of-type`).allTextContents();
}

/**
 * Waits until an element has these words.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} words
 */
function shows(page, selector, words) {
  return page.locator(selector, { hasText: words }).first().waitFor();
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function shoot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
}

module.exports = { example, folder, marked, program, shoot, shows, visit, write };
