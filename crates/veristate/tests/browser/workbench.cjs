const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { test } = require("node:test");
const { example, folder, marked, program, shoot, shows, visit, write } = require("./harness.cjs");

/** @typedef {import("playwright-core").Page} Page */

/**
 * @param {string} name
 * @param {string} text
 * @param {(page: Page) => Promise<void>} work
 */
async function serve(name, text, work) {
  write(name, text);
  const server = spawn(program, ["serve", name, "--threads", "1"], { cwd: folder });
  try {
    const [url] = await once(server.stdout, "data");
    await visit(String(url).trim(), work);
  } finally {
    server.kill();
  }
}

/**
 * By keyboard.
 * @param {Page} page
 * @param {string | RegExp} name
 */
function press(page, name) {
  return page.getByRole("button", { name, exact: true }).press("Enter");
}

const ORDER = example("order.md");

test("events are taken and undone, also from the middle of a counterexample", () =>
  serve("order.md", ORDER, async (page) => {
    await shows(page, "main h2", "deadlock");
    await page.keyboard.press("ArrowLeft");
    await press(page, "Simulate from this step");
    await shows(page, ".counter", "Step 1 of 1");
    assert.deepEqual(await marked(page, "active"), ["Paid"]);
    await page.locator(".move", { hasText: "flag for review" }).click();
    await shows(page, ".ending", "deadlock");
    await page.keyboard.press("u");
    await shows(page, ".counter", "Step 1 of 1");
    await page.locator(".move", { hasText: "flag for review" }).hover();
    assert.deepEqual(await marked(page, "offered"), ["flag for review"]);
    await shoot(page, "workbench-simulation");
    await press(page, "Undo");
    await shows(page, ".counter", "Step 0 of 0");

    await page.locator(".move", { hasText: "pay" }).press("Enter");
    await shows(page, ".counter", "Step 1 of 1");
    await page.keyboard.press("Enter");
    await shows(page, ".counter", "Step 2 of 2");
    await page.keyboard.press("Home");
    await press(page, "Go on from this step");
    await shows(page, ".counter", "Step 0 of 0");
    assert.deepEqual(await marked(page, "active"), ["Placed"]);
  }));

test("a requirement is built from menus, and its line works in the file", () =>
  serve("built.md", ORDER, async (page) => {
    await press(page, "New requirement");
    await page.getByLabel("Pattern").selectOption("P leads to Q");
    await page.getByLabel("P", { exact: true }).selectOption("in Paid");
    await page.getByLabel("Q", { exact: true }).selectOption("in Shipped");
    await shows(page, ".sentence", /Paid.*Shipped.*assuming/);
    await press(page, "Check it");
    await shows(page, ".answer .badge", "error");
    assert.deepEqual(await marked(page, "active"), ["Paid"]);
    await shoot(page, "workbench-builder");
    await press(page, "Simulate from this step");
    await shows(page, ".move", "ship");

    await press(page, "New requirement");
    await page.getByLabel("Pattern").selectOption("P precedes Q");
    await page.getByLabel("P", { exact: true }).selectOption("received pay");
    await page.getByLabel("Q", { exact: true }).selectOption("in Shipped");
    await press(page, "Add a condition to Q");
    await page.getByLabel("Joiner of Q 2").selectOption("or");
    await page.getByLabel("Q 2", { exact: true }).selectOption("in OnHold");
    await page.getByLabel("Name").fill("paid first");
    await press(page, "Check it");
    await shows(page, ".answer .badge", "holds");
    const line = await page.locator("code.line").innerText();
    assert.equal(line, "%% veristate: check paid_first: received pay precedes (in Shipped or in OnHold)");
    write("built.md", ORDER.replace("stateDiagram-v2", `stateDiagram-v2\n  ${line}`));
    await page.getByRole("button", { name: /^holds paid_first/ }).waitFor();
  }));

test("a name that is markup can be asked about, and an empty reason is warned of", () => {
  const name = "</script><img src=x>";
  const model = `signal go\nmachine M {\n initial -> A\n idle state A\n state \`${name}\`\n \`${name}\` -> A : go\n}`;
  return serve("markup.vsm", model, async (page) => {
    await press(page, "New requirement");
    await page.getByLabel("Pattern").selectOption("P leads to Q");
    await page.getByLabel("P", { exact: true }).selectOption(`in \`${name}\``);
    await page.getByLabel("Q", { exact: true }).selectOption("in A");
    await shows(page, ".sentence", name);
    await press(page, "Check it");
    await shows(page, ".answer .badge", "holds");
    await shows(page, ".answer .badge", "warning");
    assert.equal(await page.locator("img").count(), 0);
    await shoot(page, "workbench-vacuous");
  });
});

test("a finding goes away when the file is mended, also by way of a half-typed one", () =>
  serve("door.vsm", "signal kick\nmachine Door {\n initial -> Shut\n state Shut\n state Jammed\n Shut -> Jammed : kick\n}", async (page) => {
    const door = (/** @type {string} */ line) =>
      `signal kick\nmachine Door {\n initial -> Shut\n state Shut\n state Jammed\n Shut -> Jammed : kick\n ${line}\n}`;
    await shows(page, ".verdict", "fail");
    assert.deepEqual(await marked(page, "faulty"), ["Jammed"]);
    write("door.vsm", door("Jammed -> Shu"));
    await shows(page, ".verdict", "invalid");
    await shows(page, "main", "did you mean Shut?");
    write("door.vsm", door("Jammed -> Shut : kick"));
    await shows(page, ".verdict", "pass");
    assert.equal(await page.locator(".list button", { hasText: "deadlock" }).count(), 0);
    assert.deepEqual(await marked(page, "faulty"), []);
    await page.emulateMedia({ colorScheme: "dark" });
    await shoot(page, "workbench-mended");
  }));

test("a long search shows its progress, and is no pass when it is cancelled", () => {
  const counters = ["a", "b", "c"].map((it) => `var ${it}: 0..9999\n S -> S : ${it}1 [${it} < 9999] / ${it} += 1`);
  const model = `signal a1, b1, c1\nmachine Big {\n initial -> S\n idle state S\n ${counters.join("\n ")}\n}`;
  return serve("big.vsm", model, async (page) => {
    await shows(page, ".canvas", "stm Big");
    await shows(page, ".status", /[1-9][\d,]* states, depth/);
    await shoot(page, "workbench-progress");
    await press(page, "Cancel");
    await page.getByRole("button", { name: "Check again" }).waitFor();
    await shows(page, ".verdict", /incomplete.*cut short/);
    await shows(page, ".list", "the search was interrupted");
  });
});

test("time passes in a simulation", () =>
  serve("egg.vsm", "machine Egg {\n initial -> Raw\n state Raw\n idle state Hard\n Raw -> Hard : after(7min)\n}", async (page) => {
    await press(page, "Simulate");
    await page.getByLabel("How long to wait").fill("1h");
    await press(page, "Wait");
    await shows(page, ".trouble", "7min");
    await press(page, "Wait");
    await page.locator(".move").click();
    await shows(page, ".caption", "t = 7min");
    assert.deepEqual(await marked(page, "active"), ["Hard {idle}"]);
  }));
