// The machines of one diagram, with what is active, fired, at fault or never reached.

/** @import { Diagram, Spot } from "./types.js" */
import { fill, h, iconButton, picture, reveal } from "veristate/dom.js";

/** A diagram opens whole if it can then be read, and no larger than looks well. */
const OPENING_ZOOM = { least: 0.6, most: 1.25, scrolled: 0.85 };
const ZOOM = { least: 0.02, most: 3, step: 1.25 };
/** Around the panels, and what a caption takes. */
const MARGIN = 12;
const CAPTION = 28;

const LEGEND = { active: "active", fired: "fired", faulty: "at fault", dead: "never reached" };

export class Stage {
  /** @type {Map<Spot, Element>} */
  #spots = new Map();
  /** @type {Map<string, Element[]>} */
  #marked = new Map();
  /** @type {{width: number, height: number}[]} */
  #sizes = [];
  #zoom = 0;
  #scroll = { left: 0, top: 0 };
  #pane = h("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": "State machines" });

  /** @param {Diagram} diagram */
  constructor(diagram) {
    const figures = diagram.figures.map((it) => ("Ok" in it ? picture(it.Ok) : h("p", { class: "empty" }, it.Err)));
    const panels = diagram.panels.map(({ figure, object }, index) => {
      const copy = /** @type {Element} */ (figures[figure].cloneNode(true));
      this.#adopt(copy, index);
      return h("figure", {}, object && h("figcaption", {}, object), copy);
    });
    fill(this.#pane, h("div", { class: "panels" }, panels));
    this.#pane.addEventListener("scroll", () => {
      this.#scroll = { left: this.#pane.scrollLeft, top: this.#pane.scrollTop };
    });
    const legend = Object.entries(LEGEND).map(([mark, words]) => h("li", { class: mark }, words));
    const zoom = [
      iconButton("−", "Zoom out", "-", () => this.zoomBy(-1)),
      iconButton("+", "Zoom in", "+", () => this.zoomBy(1)),
      iconButton("Fit", "Show it all", "0", () => this.fit()),
    ];
    const bar = h("div", { class: "bar" }, h("ul", { class: "legend", "aria-label": "Legend" }, legend), zoom);
    this.element = h("section", { class: "stage" }, this.#pane, bar);
    this.mark("dead", diagram.dead);
  }

  /**
   * @param {Element} svg
   * @param {number} panel
   */
  #adopt(svg, panel) {
    const [width, height] = ["width", "height"].map((name) => Number(svg.getAttribute(name)));
    this.#sizes.push({ width, height });
    if (width) svg.setAttribute("style", `width: calc(${width}px * var(--zoom, 1))`);
    for (const group of svg.querySelectorAll("[data-id]")) {
      this.#spots.set(`${panel}:${group.getAttribute("data-id")}`, group);
    }
  }

  /** To be called whenever it has been put on the page. */
  settle() {
    if (!this.#zoom && this.#fits(OPENING_ZOOM.least)) this.fit();
    if (!this.#zoom) this.#setZoom(OPENING_ZOOM.scrolled);
    this.#pane.scrollTo(this.#scroll);
  }

  /** @param {number} steps */
  zoomBy(steps) {
    const pane = this.#pane;
    const factor = this.#setZoom(this.#zoom * ZOOM.step ** steps);
    const { left, top } = this.#scroll;
    const [x, y] = [pane.clientWidth / 2, pane.clientHeight / 2];
    pane.scrollTo((left + x) * factor - x, (top + y) * factor - y);
  }

  fit() {
    let zoom = OPENING_ZOOM.most;
    while (zoom > ZOOM.least && !this.#fits(zoom)) zoom /= 1.04;
    this.#setZoom(zoom);
  }

  /**
   * Gives the factor by which it has changed.
   * @param {number} zoom
   */
  #setZoom(zoom) {
    const before = this.#zoom;
    this.#zoom = Math.min(Math.max(zoom, ZOOM.least), ZOOM.most);
    this.#pane.style.setProperty("--zoom", String(this.#zoom));
    return this.#zoom / before;
  }

  /**
   * The panels lie in rows, as words do.
   * @param {number} zoom
   */
  #fits(zoom) {
    const [room, depth] = [this.#pane.clientWidth - 2 * MARGIN, this.#pane.clientHeight - 2 * MARGIN];
    const caption = this.#sizes.length > 1 ? CAPTION : 0;
    let [x, top, bottom] = [0, 0, 0];
    for (const { width, height } of this.#sizes) {
      if (x + width * zoom > room) [x, top] = [0, bottom];
      x += width * zoom;
      bottom = Math.max(bottom, top + height * zoom + caption);
      if (x > room) return false;
    }
    return bottom <= depth;
  }

  /**
   * Moves a mark to `spots`. An arrow that gets it is drawn over the others.
   * @param {keyof typeof LEGEND | "offered"} mark
   * @param {Spot[]} spots
   */
  mark(mark, spots) {
    this.#marked.get(mark)?.forEach((group) => group.classList.remove(mark));
    const groups = spots.flatMap((spot) => this.#spots.get(spot) ?? []);
    for (const group of groups) {
      group.classList.add(mark);
      if (mark !== "dead" && group.classList.contains("arrow")) group.parentNode?.append(group);
    }
    this.#marked.set(mark, groups);
  }

  /** Scrolls to what matters most: a fault, else where the step has led. */
  follow() {
    const [faulty, fired, active] = ["faulty", "fired", "active"].map((mark) => this.#marked.get(mark) ?? []);
    const leaves = active.filter((group) => !group.classList.contains("composite"));
    const stepped = leaves.filter((leaf) => leaf.closest("figure") === fired[0]?.closest("figure"));
    const target = faulty[0] ?? stepped[0] ?? fired[0] ?? leaves[0];
    if (target) reveal(this.#pane, target);
  }
}
