// A run that the user picks. The server keeps nothing of it, and takes all its moves anew each time.

/** @import { Findings, Move, Origin, Position, Step } from "./types.js" */
/** @import { Page } from "./page.js" */
import { button, h, prose } from "veristate/dom.js";
import { told } from "veristate/player.js";
import { ask, reason } from "veristate/server.js";

export class Simulation {
  #page;
  #findings;
  #diagram;
  /** @type {Origin | null} */
  #origin;
  /** @type {Move[]} */
  #moves = [];
  /** @type {Position | undefined} */
  #position;
  #isBusy = false;
  #isClosed = false;

  /**
   * @param {Page} page
   * @param {Findings} findings
   * @param {number} diagram
   * @param {Origin | null} origin
   */
  constructor(page, findings, diagram, origin) {
    this.#page = page;
    this.#findings = findings;
    this.#diagram = diagram;
    this.#origin = origin;
    void this.#goTo(origin, []);
  }

  close() {
    this.#isClosed = true;
  }

  /**
   * It starts again if the model, or the run that it came from, may have changed.
   * @param {Findings} findings
   */
  update(findings) {
    const isKept = findings.edition === this.#findings.edition && !this.#origin;
    this.#findings = findings;
    this.#isBusy = false;
    void this.#goTo(null, isKept ? this.#moves : []);
    return findings.vocabularies[this.#diagram] != null;
  }

  undo() {
    const origin = this.#origin;
    if (this.#moves.length > 0) void this.#goTo(origin, this.#moves.slice(0, -1));
    else if (origin && origin.steps > 0) void this.#goTo({ ...origin, steps: origin.steps - 1 }, []);
  }

  /** Forgets the steps after the one that is shown. */
  #cut() {
    const { at = 0, last = 0 } = this.#page.player ?? {};
    const moves = [...this.#moves];
    let surplus = last - at;
    while (surplus > 0 && moves.length > 0) surplus -= Number("take" in /** @type {Move} */ (moves.pop()));
    void this.#goTo(this.#origin && { ...this.#origin, steps: this.#origin.steps - surplus }, moves);
  }

  /** @param {Move} move */
  #make(move) {
    void this.#goTo(this.#origin, [...this.#moves, move]);
  }

  /**
   * A move counts among those that are on the page, so none is made while another is on its way.
   * @param {Origin | null} origin
   * @param {Move[]} moves
   */
  async #goTo(origin, moves) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    const { revision } = this.#findings;
    const answer = await ask("simulation", { revision, diagram: this.#diagram, origin, moves }).catch(reason);
    if (this.#isClosed || revision !== this.#findings.revision) return;
    this.#isBusy = false;
    if (typeof answer !== "string") [this.#position, this.#origin, this.#moves] = [answer, origin, moves];
    this.#show(typeof answer === "string" ? answer : undefined);
  }

  /** @param {string | undefined} trouble */
  #show(trouble) {
    const canUndo = this.#moves.length > 0 || (this.#origin?.steps ?? 0) > 0;
    const title = h(
      "h2",
      {},
      h("span", {}, "Simulation"),
      button("Undo", () => this.undo(), { "aria-disabled": String(!canUndo), title: "Undo (u)" }),
      button("Restart", () => this.#goTo(null, [])),
    );
    const hadFocus = document.activeElement?.closest(".moves");
    const aside = h("section", { class: "moves", "aria-label": "What can happen next" }, this.#choices());
    this.#page.present({
      head: [title, trouble && h("p", { class: "trouble", role: "alert" }, prose(trouble))],
      diagram: this.#findings.file.diagrams[this.#diagram],
      run: this.#position?.run,
      actions: [button("Go on from this step", () => this.#cut())],
      aside,
    });
    if (hadFocus && !aside.contains(document.activeElement)) (aside.querySelector("button") ?? title.querySelector("button"))?.focus();
  }

  #choices() {
    if (!this.#position) return [];
    const { possible, ending, timers } = this.#position;
    return [
      h("h3", {}, "What can happen next"),
      ...possible.map((step, index) => this.#choice(step, index)),
      ending && h("p", { class: "ending" }, ending),
      ...(timers ? this.#clock(timers) : []),
    ];
  }

  /**
   * While it is pointed at, the machines show what it would fire.
   * @param {Step} step
   * @param {number} take
   */
  #choice(step, take) {
    const offer = () => this.#page.stage?.mark("offered", step.fired);
    const withdraw = () => this.#page.stage?.mark("offered", []);
    const listeners = { click: () => this.#make({ take }), mouseenter: offer, focus: offer, mouseleave: withdraw, blur: withdraw };
    return h("button", { type: "button", class: "move", ...listeners }, told({ ...step, time: null }));
  }

  /** @param {string[]} timers */
  #clock(timers) {
    const field = h("input", { type: "text", size: 7, "aria-label": "How long to wait", placeholder: "next timer" });
    const form = h("form", { class: "bar" }, h("button", { type: "submit", "data-key": "Wait" }, "Wait"), field);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#make({ wait: field.value.trim() || null });
    });
    return [h("h3", {}, "Let time pass"), form, ...timers.map((it) => h("p", { class: "quiet" }, prose(it)))];
  }
}
