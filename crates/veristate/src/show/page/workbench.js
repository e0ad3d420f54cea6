// The live page: it follows the server's checks, and adds the simulation and the builder.

/** @import { Findings, Origin, Status } from "./types.js" */
/** @import { Entry } from "./sidebar.js" */
import { Builder } from "veristate/builder.js";
import { button, fill, h, prose } from "veristate/dom.js";
import { Page } from "veristate/page.js";
import { ask, reason } from "veristate/server.js";
import { Simulation } from "veristate/simulation.js";

const POLL_MILLISECONDS = 250;

const page = new Page();
/** @type {Findings | undefined} */
let findings;
/** @type {Simulation | Builder | undefined} */
let tool;
/** The one that was open last, which the tools work on. */
let diagram = 0;

const activity = h("span", { class: "quiet" });
const spinner = h("progress", { "aria-label": "Checking" });
const cancel = button("Cancel", () => ask("cancel", {}));
const again = button("Check again", () => ask("check", {}));
fill(page.status, spinner, activity, cancel, again);

page.onOpen = () => use(undefined);
page.keys.u = () => tool instanceof Simulation && tool.undo();
page.actionsFor = (/** @type {Entry} */ { result }) => (result ? goOn(false, result.index) : []);
void poll();

/** @param {Simulation | Builder | undefined} next */
function use(next) {
  if (tool instanceof Simulation) tool.close();
  tool = next;
}

function pickDiagram() {
  const open = page.current?.diagram && findings?.file.diagrams.indexOf(page.current.diagram);
  diagram = open ?? diagram;
  if (!findings?.vocabularies[diagram]) diagram = findings?.vocabularies.findIndex(Boolean) ?? 0;
  return diagram;
}

/** @param {Origin | null} origin */
function simulate(origin) {
  if (findings) use(new Simulation(page, findings, pickDiagram(), origin));
}

function build() {
  if (findings) use(new Builder(page, findings, pickDiagram(), (result) => goOn(true, result)));
}

/**
 * @param {boolean} ofTrial
 * @param {number} result
 */
function goOn(ofTrial, result) {
  return [button("Simulate from this step", () => simulate({ ofTrial, result, steps: page.player?.at ?? 0 }))];
}

/** @param {Findings} fresh */
function show(fresh) {
  const key = page.current?.key;
  findings = fresh;
  page.list([fresh.file]);
  const disabled = !fresh.vocabularies.some(Boolean);
  fill(page.tools, button("Simulate", () => simulate(null), { disabled }), button("New requirement", build, { disabled }));
  if (!tool?.update(fresh)) page.openBest(key);
}

/** @param {Status["search"]} search */
function showActivity(search) {
  const words = search
    ? `${search.states.toLocaleString("en")} states, depth ${search.depth}, ${search.seconds.toFixed(0)} s`
    : "Checks on every save";
  fill(activity, words);
  spinner.hidden = cancel.hidden = !search;
  again.hidden = Boolean(search);
  document.body.classList.toggle("stale", Boolean(search));
}

async function poll() {
  try {
    /** @type {Status} */
    const { revision, search } = await ask("status");
    if (revision > (findings?.revision ?? 0)) show(await ask("findings"));
    showActivity(search);
  } catch (error) {
    fill(activity, h("span", { class: "trouble" }, prose(reason(error))));
    spinner.hidden = cancel.hidden = again.hidden = true;
    document.body.classList.add("stale");
  }
  setTimeout(poll, POLL_MILLISECONDS);
}
