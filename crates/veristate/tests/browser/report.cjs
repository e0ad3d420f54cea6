const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const path = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { example, folder, marked, program, shoot, shows, visit, write } = require("./harness.cjs");

/**
 * Checks a file that fails, and gives the URL of its report.
 * @param {string} name
 * @param {string} text
 * @param {string[]} flags
 */
function report(name, text, ...flags) {
  write(name, text);
  const { status, stderr } = spawnSync(program, ["check", name, "--report", `${name}.html`, ...flags], { cwd: folder });
  assert.equal(status, 1, String(stderr));
  return pathToFileURL(path.join(folder, `${name}.html`)).href;
}

const SHOP = `signal coin, brew, done
machine Till(maker: Maker) {
  var credit: 0..2 = 0
  initial -> Idle
  state Idle
  state Paid
  state Refunding
  Idle -> Paid : coin / credit += 1; send brew to maker
  Paid -> Idle : done
  Refunding -> Idle : done
}
machine Maker {
  initial -> Ready
  state Ready
  state Brewing
  Ready -> Brewing : brew
}
object till = Till(maker)
object maker = Maker
environment { send coin to till }
check cheap: always till.credit < 2
`;

test("a run is stepped by keyboard, on the machines and in the variables and pools", () =>
  visit(report("shop.vsm", SHOP), async (page) => {
    await shows(page, ".verdict", "fail");
    await shows(page, "main h2", "deadlock");
    await shows(page, ".counter", "Step 2 of 2");
    assert.deepEqual(await marked(page, "active"), ["Paid", "Brewing"]);
    assert.deepEqual(await marked(page, "faulty"), ["Paid", "Brewing"]);
    assert.deepEqual(await marked(page, "dead"), ["Refunding", "done", "done"]);
    await shoot(page, "report");

    await page.keyboard.press("ArrowLeft");
    assert.deepEqual(await marked(page, "active"), ["Paid", "Ready"]);
    assert.match((await marked(page, "fired")).join(), /^coin/);
    assert.deepEqual(await marked(page, "faulty"), []);
    await shows(page, ".variables .changed", /till.credit1changed/);
    await shows(page, ".pools", /makerbrew/);
    assert.equal(await page.locator(".sequence .current").getAttribute("data-id"), "r1");

    await page.keyboard.press("Home");
    assert.deepEqual(await marked(page, "active"), ["Idle", "Ready"]);
    await shows(page, ".variables", /till.credit0/);
    await page.keyboard.press("ArrowRight");
    await shows(page, ".counter", "Step 1 of 2");

    await page.keyboard.press("j");
    await page.locator(".list [aria-current=true]:focus", { hasNotText: "deadlock" }).waitFor();
    await page.getByRole("button", { name: /cheap/ }).press("Enter");
    await shows(page, "main h2", /holds\s*cheap/);
    await page.reload();
    await shows(page, "main h2", /holds\s*cheap/);
  }));

test("it follows the system's theme and its own switch, and marks do not rest on colour", () =>
  visit(report("order.md", example("order.md")), async (page) => {
    /** @type {(selector: string, property: string) => Promise<string>} */
    const style = (selector, property) =>
      page.locator(selector).first().evaluate((it, name) => getComputedStyle(it).getPropertyValue(name), property);
    await shows(page, "details", "comes from outside");
    const light = await style("body", "background-color");
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await style("body", "background-color"), light);
    await shoot(page, "report-dark");
    await page.getByRole("button", { name: "Light or dark" }).press("Enter");
    assert.equal(await style("body", "background-color"), light);

    assert.notEqual(await style(".canvas .faulty > .halo", "stroke"), "none");
    assert.equal(await style(".canvas .state:not(.faulty) > .halo", "stroke"), "none");
    assert.notEqual(await style(".canvas .active > .shape", "stroke-width"), await style(".canvas .state:not(.active) > .shape", "stroke-width"));
    assert.notEqual(await style(".canvas .fired > .line", "stroke-width"), await style(".canvas .arrow:not(.fired) > .line", "stroke-width"));
    await page.setViewportSize({ width: 420, height: 800 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 420);
    await shoot(page, "report-narrow");
  }));

test("markup in a name stays text", () => {
  const name = "</script><img src=x onerror=alert(1)><!--";
  const model = `signal \`${name}\`\nmachine M {\n initial -> A\n state A\n state \`${name}\`\n A -> \`${name}\` : \`${name}\`\n}`;
  return visit(report("<b>.vsm", model), async (page) => {
    for (const place of ["main h2", ".list", ".caption", ".canvas", ".sequence", ".values"]) await shows(page, place, "</script><img");
    await shows(page, "h1", "<b>.vsm");
    assert.equal(await page.locator("img, b").count(), 0);
  });
});

const BLINK = `machine Lamp {
  initial -> Cold
  state Cold
  state Dim
  state Bright
  state Off
  Cold -> Dim : after(3s)
  Dim -> Bright : after(1s)
  Bright -> Dim : after(2s)
}
check ends: eventually in Off
`;

test("forward from the end of a loop goes round it", () =>
  visit(report("blink.vsm", BLINK), async (page) => {
    await shows(page, ".head", /Required: every fair run reaches in Off/);
    await shows(page, ".caption", "again from step 2, for ever");
    await shows(page, ".sequence", "loop for ever");
    await shoot(page, "report-loop");
    await page.keyboard.press("ArrowRight");
    await shows(page, ".counter", "Step 2 of 3");
  }));

test("300 states and 1,000 steps keep the current one in sight", () => {
  const ring = Array.from({ length: 300 }, (_, it) => `state S${it}\nS${it} -> S${(it + 1) % 300} : go / n += 1`);
  const model = `signal go\nmachine Ring {\nvar n: 0..999 = 0\ninitial -> S0\n${ring.join("\n")}\n}`;
  return visit(report("ring.vsm", model), async (page) => {
    await shows(page, ".counter", "Step 1000 of 1000");
    await page.getByRole("slider").fill("749");
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await marked(page, "active"), ["S150"]);
    await shows(page, ".variables", "750");
    for (const [pane, current] of [[".canvas", ".active"], [".sequence", ".current"]]) {
      const [outer, inner] = await Promise.all([pane, `${pane} ${current}`].map((it) => page.locator(it).boundingBox()));
      assert.ok(outer && inner && inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height, pane);
    }
    await shoot(page, "report-large");
  });
});
