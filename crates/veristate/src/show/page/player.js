// Steps through a run: on the machines, on its sequence diagram, and in its variables and pools.

/** @import { Run, Spot, Step } from "./types.js" */
/** @import { Stage } from "./stage.js" */
import { copyButton, fill, h, iconButton, picture, reveal } from "veristate/dom.js";

/** A wide sequence diagram shrinks so far, and then scrolls. */
const LEAST_ZOOM = 0.72;

export class Player {
  at = 0;
  #run;
  #stage;
  #culprits;
  /** @type {Element[]} */
  #rows;
  #heads;
  #slider;
  #counter = h("span", { class: "counter" });
  #caption = h("p", { class: "caption", "aria-live": "polite" });
  #scroller;
  #values = h("div", { class: "values", tabindex: 0, role: "group", "aria-label": "States, variables and pools" });

  /**
   * @param {Run} run
   * @param {Stage} stage
   * @param {Spot[]} culprits They are marked at the last step.
   * @param {HTMLElement[]} actions
   */
  constructor(run, stage, culprits, actions) {
    this.#run = run;
    this.#stage = stage;
    this.#culprits = culprits;
    this.last = run.steps.length - 1;
    this.#slider = h("input", { type: "range", min: 0, max: this.last, "aria-label": "Step", "data-key": "slider" });
    this.#slider.addEventListener("input", () => this.go(this.#slider.valueAsNumber));
    const controls = [
      iconButton("⇤", "First step", "Home", () => this.go(0)),
      iconButton("←", "Step back", "Left", () => this.go(this.at - 1)),
      iconButton("→", "Step forward", "Right", () => this.forward()),
      iconButton("⇥", "Last step", "End", () => this.go(this.last)),
    ];
    this.controls = h(
      "section",
      { class: "player", "aria-label": "Run" },
      h("div", { class: "bar" }, controls, this.#slider, this.#counter, actions),
      this.#caption,
    );

    const svg = picture(run.svg);
    this.#rows = [...svg.querySelectorAll(".row")];
    svg.addEventListener("click", ({ clientY }) => {
      const row = this.#rows.findIndex((it) => it.getBoundingClientRect().bottom >= clientY);
      this.go(row < 0 ? this.last : row);
    });
    const label = { tabindex: 0, role: "group", "aria-label": "Sequence diagram" };
    svg.style.maxWidth = `max(100%, ${LEAST_ZOOM * Number(svg.getAttribute("width"))}px)`;
    this.#heads = this.#stickyHeads(svg);
    this.#scroller = h("div", { class: "sequence", ...label }, this.#heads, svg);
    const copies = [copyButton("Copy as PlantUML", () => run.plantuml), copyButton("Copy as Mermaid", () => run.mermaid)];
    this.side = h("section", { class: "side" }, this.#scroller, h("div", { class: "bar" }, copies), this.#values);
  }

  /**
   * The names of the lifelines, which stay in sight.
   * @param {SVGSVGElement} svg
   */
  #stickyHeads(svg) {
    const heads = /** @type {SVGSVGElement} */ (svg.cloneNode(false));
    const height = Number(svg.querySelector(".band")?.getAttribute("y")) - 4;
    heads.append(...svg.querySelectorAll(".heads"));
    heads.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${height}`);
    heads.setAttribute("height", String(height));
    heads.setAttribute("aria-hidden", "true");
    return heads;
  }

  /** From the end of a loop, round again. */
  forward() {
    this.go(this.at === this.last ? (this.#run.loopStart ?? this.last) : this.at + 1);
  }

  /** @param {number} wanted */
  go(wanted) {
    this.#rows[this.at].classList.remove("current");
    this.at = Math.min(Math.max(wanted, 0), this.last);
    const step = this.#run.steps[this.at];
    this.#rows[this.at].classList.add("current");
    this.#slider.value = String(this.at);
    this.#counter.textContent = `Step ${this.at} of ${this.last}`;
    fill(this.#caption, told(step), this.#outlook().map((words) => h("span", { class: "tag" }, words)));
    fill(this.#values, this.#tables(step));
    this.#stage.mark("active", step.active);
    this.#stage.mark("fired", step.fired);
    this.#stage.mark("faulty", this.at === this.last ? this.#culprits : []);
    this.#stage.follow();
    const covered = this.#heads.getBoundingClientRect().height;
    reveal(this.#scroller, this.#rows[this.at], covered);
    const marks = this.#scroller.querySelector(`[data-id="s${this.at}"] > :last-child`);
    if (marks) reveal(this.#scroller, marks, covered);
  }

  #outlook() {
    const { loopStart, until } = this.#run;
    const isLast = this.at === this.last;
    const words = isLast && until !== null ? [`then time passes, until ${until}`] : [];
    if (loopStart === null) return words;
    if (loopStart > this.last) return isLast ? [...words, "↻ and it stays so for ever"] : words;
    if (isLast) return [...words, `↻ and again from step ${loopStart}, for ever`];
    return this.at >= loopStart ? ["↻ in the loop"] : [];
  }

  /** @param {Step} step */
  #tables(step) {
    const variables = new Map(Object.entries(this.#run.variables));
    for (const { changed } of this.#run.steps.slice(0, this.at + 1)) {
      for (const [name, value] of Object.entries(changed)) variables.set(name, value);
    }
    const values = [...variables].map(([name, value]) => row(name, value, Object.hasOwn(step.changed, name)));
    const pools = Object.entries(step.pools).map(([object, events]) => row(object, events.join(", "), false));
    return [
      h("h3", {}, "Active states"),
      h("p", {}, step.states.join(", ") || "none"),
      values.length > 0 && h("h3", {}, "Variables"),
      values.length > 0 && h("table", { class: "variables" }, values),
      h("h3", {}, "Pools, oldest first"),
      pools.length > 0 ? h("table", { class: "pools" }, pools) : h("p", { class: "quiet" }, "all empty"),
    ];
  }
}

/**
 * A step in a few words.
 * @param {Step} step
 */
export function told(step) {
  const transitions = step.transitions.map((it) => it.trim().replaceAll("->", "→"));
  return [
    step.time !== null && h("span", { class: "tag" }, `t = ${step.time}`),
    step.object !== null && h("span", { class: "object" }, step.object),
    h("strong", {}, step.event),
    h("span", { class: "quiet" }, [...transitions, ...step.changes].join("; ")),
  ];
}

/**
 * @param {string} name
 * @param {string} value
 * @param {boolean} isNew
 */
function row(name, value, isNew) {
  const mark = isNew && h("span", { class: "tag" }, "changed");
  return h("tr", { class: isNew && "changed" }, h("th", { scope: "row" }, name), h("td", {}, value, mark));
}
