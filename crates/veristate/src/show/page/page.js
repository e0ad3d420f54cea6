// The frame of the page: the verdict, the list, and whatever is open. It also has the keys.

/** @import { Diagram, File, Run, Spot } from "./types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Entry } from "./sidebar.js" */
import { button, fill, h, prose, reveal } from "veristate/dom.js";
import { Player } from "veristate/player.js";
import { badge, heading, outcome, particulars } from "veristate/result.js";
import { contents } from "veristate/sidebar.js";
import { Stage } from "veristate/stage.js";

/**
 * What the main part of the page shows.
 * @typedef {object} Scene
 * @property {Child[]} head
 * @property {Diagram} [diagram]
 * @property {Run | null} [run]
 * @property {Spot[]} [culprits]
 * @property {HTMLElement[]} [actions] Beside the controls of the run.
 * @property {HTMLElement} [aside] Beside the machines.
 */

const FROM_WORST = /** @type {const} */ (["invalid", "fail", "incomplete", "pass"]);
const KEYS = "← → step · Home End · j k next and previous entry · + − 0 zoom";

export class Page {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Entry | undefined} */
  current;
  /** @type {Player | undefined} */
  player;
  /** @type {Stage | undefined} */
  stage;
  /** @type {(entry: Entry) => HTMLElement[]} */
  actionsFor = () => [];
  /** @type {() => void} */
  onOpen = () => {};
  /** @type {Record<string, () => unknown>} */
  keys = {
    ArrowLeft: () => this.player?.go(this.player.at - 1),
    ArrowRight: () => this.player?.forward(),
    Home: () => this.player?.go(0),
    End: () => this.player?.go(this.player.last),
    j: () => this.#openNeighbour(1),
    k: () => this.#openNeighbour(-1),
    "+": () => this.stage?.zoomBy(1),
    "=": () => this.stage?.zoomBy(1),
    "-": () => this.stage?.zoomBy(-1),
    0: () => this.stage?.fit(),
  };
  /** Places that the workbench fills. */
  status = h("div", { class: "status" });
  tools = h("div", { class: "tools" });

  /** @type {WeakMap<Diagram, Stage>} */
  #stages = new WeakMap();
  #verdict = h("div", { class: "verdict", role: "status" });
  #list = h("div", { class: "list" });
  #main = h("main", { id: "main", tabindex: -1 });

  constructor() {
    const theme = button("◐", switchTheme, { class: "icon", "aria-label": "Light or dark", title: "Light or dark" });
    document.body.append(
      button("Skip the list", () => this.#main.focus(), { class: "skip" }),
      h("header", {}, h("span", { class: "brand" }, "veristate"), this.#verdict, this.status, theme),
      h("nav", { "aria-label": "Results" }, this.tools, this.#list, h("p", { class: "keys" }, KEYS)),
      this.#main,
    );
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {File[]} files */
  list(files) {
    const verdict = FROM_WORST.find((it) => files.some((file) => file.verdict === it)) ?? "invalid";
    const [title, summary] = files.length === 1 ? [files[0].file, files[0].summary] : [`${files.length} files`, tally(files)];
    document.title = `${verdict}: ${title} · veristate`;
    fill(this.#verdict, badge(verdict), h("h1", {}, title), h("span", { class: "quiet" }, prose(summary.join(" · "))));
    this.entries = [];
    const worstFirst = FROM_WORST.flatMap((kind) => files.filter((file) => file.verdict === kind));
    const items = contents(worstFirst, (entry, ...label) => {
      this.entries.push(entry);
      return h("button", { type: "button", "data-key": entry.key, click: () => this.open(entry) }, label);
    });
    fill(this.#list, items);
  }

  /**
   * Opens the entry of this key, or else the worst.
   * @param {string | undefined} key
   */
  openBest(key) {
    /** @type {((entry: Entry) => unknown)[]} */
    const wishes = [
      (it) => !it.diagram && it.file.verdict === "invalid",
      (it) => it.key === key,
      (it) => it.result && outcome(it.result) === "error",
      (it) => it.result && outcome(it.result) === "warning",
      (it) => !it.result && it.diagram?.panels.length,
      () => true,
    ];
    const best = wishes.map((wish) => this.entries.find(wish)).find(Boolean);
    if (best) this.open(best);
  }

  /** @param {Entry} entry */
  open(entry) {
    const { file, diagram, result } = entry;
    this.onOpen();
    if (result) {
      this.present({ head: heading(result), diagram, run: result.run, culprits: result.culprits, actions: this.actionsFor(entry) }, entry);
    } else if (diagram) {
      const absence = diagram.panels.length === 0 && h("p", { class: "quiet" }, "It has no state machine to draw.");
      this.present({ head: [h("h2", {}, diagram.name), absence], diagram }, entry);
    } else {
      const head = file.diagnostics.flatMap(({ severity, remark }) => [
        h("h2", {}, badge(severity), h("span", {}, prose(remark.message))),
        ...particulars(remark),
      ]);
      this.present({ head }, entry);
    }
    history.replaceState(null, "", `#${encodeURI(entry.key)}`);
  }

  /**
   * A run opens at its last step.
   * @param {Scene} scene
   * @param {Entry} [entry]
   */
  present({ head, diagram, run, culprits = [], actions = [], aside }, entry) {
    this.current = entry;
    for (const link of this.#list.querySelectorAll("button")) {
      const isCurrent = link.dataset.key === entry?.key;
      link.setAttribute("aria-current", String(isCurrent));
      if (isCurrent) reveal(this.#list, link);
    }
    const stage = diagram?.panels.length ? (this.#stages.get(diagram) ?? new Stage(diagram)) : undefined;
    if (diagram && stage) this.#stages.set(diagram, stage);
    this.stage = stage;
    this.player = run && stage ? new Player(run, stage, culprits, actions) : undefined;
    const board = stage && h("div", { class: "board" }, aside, stage.element, this.player?.side);
    fill(this.#main, h("div", { class: "head", tabindex: 0 }, head), this.player?.controls, board);
    stage?.settle();
    stage?.mark("offered", []);
    if (this.player) return this.player.go(this.player.last);
    stage?.mark("active", []);
    stage?.mark("fired", []);
    stage?.mark("faulty", culprits);
    stage?.follow();
  }

  /** @param {number} direction */
  #openNeighbour(direction) {
    const next = this.entries[this.entries.findIndex((it) => it === this.current) + direction];
    if (!next) return;
    this.open(next);
    this.#list.querySelectorAll("button")[this.entries.indexOf(next)].focus();
  }

  /**
   * A field keeps its keys, and a picture that has the focus keeps those that scroll it.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const keeper = event.key.length > 1 ? "input, select, .canvas" : "input:not([type=range]), select";
    const isTaken = event.target instanceof Element && event.target.matches(keeper);
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(this.keys, event.key)) return;
    event.preventDefault();
    this.keys[event.key]();
  }
}

/** @param {File[]} files */
function tally(files) {
  return FROM_WORST.flatMap((verdict) => {
    const count = files.filter((file) => file.verdict === verdict).length;
    return count > 0 ? [`${count} ${verdict}`] : [];
  });
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}
