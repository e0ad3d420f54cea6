// Builds a requirement from a pattern and menus, says it back, and has it checked.

/** @import { Findings, Question, Result, Vocabulary } from "./types.js" */
/** @import { Page } from "./page.js" */
import { button, copyButton, fill, h, prose } from "veristate/dom.js";
import { badge, outcome } from "veristate/result.js";
import { ask, reason } from "veristate/server.js";

/** Each in the user's words, and in the model language. T is a time; P, Q and R are conditions. */
const PATTERNS = [
  ["P is always true", "always P"],
  ["P never happens", "never P"],
  ["P can happen", "reachable P"],
  ["P can always still happen", "always reachable P"],
  ["P happens sooner or later", "eventually P"],
  ["P happens again and again", "repeatedly P"],
  ["every P is followed by Q", "P leads to Q"],
  ["P comes before the first Q", "P precedes Q"],
  ["P never happens after Q", "never P after Q"],
  ["P never happens between Q and R", "never P between Q and R"],
  ["every P is followed by Q within T", "P leads to Q within T"],
  ["after P, Q takes at least T", "P leads to Q not before T"],
  ["P can happen within T", "reachable P within T"],
  ["P happens within T", "eventually P within T"],
];

/** @typedef {{joiner: string, isNegated: boolean, condition: string}} Term */

export class Builder {
  /** @type {Findings} */
  #findings;
  #page;
  #diagram;
  #actions;
  #pattern = PATTERNS[1][1];
  /** @type {Record<string, Term[]>} */
  #terms = {};
  #time = "5";
  #name = h("input", { type: "text", value: "my_requirement", size: 16, "data-key": "name", input: () => this.#writeLine() });
  #slots = h("div", { class: "slots" });
  #sentence = h("p", { class: "sentence", "aria-live": "polite" });
  #line = h("code", { class: "line" });
  #answer = h("div", { class: "answer", role: "status" });

  /**
   * @param {Page} page
   * @param {Findings} findings
   * @param {number} diagram
   * @param {(result: number) => HTMLElement[]} actions What can be done with the run of a result.
   */
  constructor(page, findings, diagram, actions) {
    this.#page = page;
    this.#findings = findings;
    this.#diagram = diagram;
    this.#actions = actions;
    this.update(findings);
  }

  /** @returns {Vocabulary} */
  get #vocabulary() {
    return this.#findings.vocabularies[this.#diagram] ?? { groups: [], hasTime: false, prefix: "" };
  }

  /** @returns {Question} */
  get #question() {
    const requirement = this.#pattern.replace(/[PQRT]/g, (slot) => (slot === "T" ? this.#time : this.#condition(slot)));
    return { diagram: this.#diagram, requirement };
  }

  /** @param {string} slot */
  #termsOf(slot) {
    const known = this.#vocabulary.groups.flatMap((it) => it.conditions);
    const condition = known["PQR".indexOf(slot)] ?? known[0] ?? "true";
    // The menus keep hold of the list, so it is changed in place.
    const terms = (this.#terms[slot] ??= []);
    terms.splice(0, terms.length, ...terms.filter((it) => known.includes(it.condition)));
    if (terms.length === 0) terms.push({ joiner: "and", isNegated: false, condition });
    return terms;
  }

  /** @param {string} slot */
  #condition(slot) {
    const terms = this.#termsOf(slot);
    const words = terms.flatMap((it, index) => [index > 0 && it.joiner, it.isNegated && "not", it.condition]);
    const text = words.filter(Boolean).join(" ");
    return terms.length > 1 ? `(${text})` : text;
  }

  /** The answer to just what the menus say, if it has come. */
  get #trial() {
    const { trial } = this.#findings;
    const { diagram, requirement } = this.#question;
    return trial?.question.diagram === diagram && trial.question.requirement === requirement ? trial.file : undefined;
  }

  /** @param {Findings} findings */
  update(findings) {
    this.#findings = findings;
    if (!findings.vocabularies[this.#diagram]) return false;
    this.#show();
    return true;
  }

  #show() {
    const trial = this.#trial;
    const results = trial?.diagrams.flatMap((it) => it.results) ?? [];
    const result = results.find((it) => it.isRequirement);
    const answers = results.filter((it) => it === result || it.status === "violated").map(answer);
    const troubles = trial?.diagnostics.map(({ remark }) => h("p", { class: "trouble" }, prose(remark.message))) ?? [];
    fill(this.#answer, answers, troubles);
    fill(this.#slots, [...new Set(this.#pattern.match(/[PQRT]/g))].map((slot) => this.#slot(slot)));
    this.#writeLine();
    void this.#sayBack();
    this.#page.present({
      head: [h("h2", {}, "New requirement"), this.#sentence, this.#answer],
      diagram: this.#findings.file.diagrams[this.#diagram],
      run: result?.run,
      actions: result ? this.#actions(result.index) : [],
      aside: this.#form(),
    });
  }

  #form() {
    const patterns = PATTERNS.filter(([, pattern]) => this.#vocabulary.hasTime || !pattern.includes("T"));
    const options = patterns.map(([words, value]) => h("option", { value }, words));
    const check = async () => {
      fill(this.#answer, h("span", { class: "quiet" }, "Checking…"));
      await ask("trial", this.#question).catch((error) => fill(this.#answer, prose(reason(error))));
    };
    return h(
      "section",
      { class: "builder", "aria-label": "Requirement builder" },
      h("h3", {}, "Pattern"),
      this.#menu("Pattern", options, this.#pattern, (value) => (this.#pattern = value)),
      this.#slots,
      button("Check it", check, { class: "primary" }),
      h("h3", {}, this.#vocabulary.prefix.startsWith("veristate") ? "For a comment on the machine" : "The line to paste"),
      h("label", { class: "bar" }, "Name", this.#name),
      this.#line,
      copyButton("Copy the line", () => this.#line.textContent ?? ""),
    );
  }

  /**
   * @param {string} name
   * @param {HTMLElement[]} options
   * @param {string} value
   * @param {(value: string) => unknown} take
   */
  #menu(name, options, value, take) {
    const menu = h("select", { "aria-label": name, "data-key": name }, options);
    menu.value = value;
    menu.addEventListener("change", () => this.#change(() => take(menu.value)));
    return menu;
  }

  /** @param {() => unknown} edit */
  #change(edit) {
    const key = document.activeElement?.getAttribute("data-key") ?? "";
    edit();
    this.#show();
    /** @type {HTMLElement | null} */ (document.querySelector(`.builder [data-key="${CSS.escape(key)}"]`))?.focus();
  }

  /** @param {string} slot */
  #slot(slot) {
    if (slot === "T") {
      const field = h("input", { type: "text", value: this.#time, size: 8, "aria-label": "T", "data-key": "T" });
      field.addEventListener("input", () => {
        this.#time = field.value.trim();
        fill(this.#answer);
        this.#writeLine();
        void this.#sayBack();
      });
      return h("fieldset", {}, h("legend", {}, "T"), field);
    }
    const terms = this.#termsOf(slot);
    const more = () => this.#change(() => terms.push({ ...terms[0], joiner: "and", isNegated: false }));
    const add = button("+ and, or", more, { "data-key": `${slot} more`, "aria-label": `Add a condition to ${slot}` });
    return h("fieldset", {}, h("legend", {}, slot), terms.map((_, index) => this.#term(slot, terms, index)), add);
  }

  /**
   * @param {string} slot
   * @param {Term[]} terms
   * @param {number} index
   */
  #term(slot, terms, index) {
    const [term, name] = [terms[index], index > 0 ? `${slot} ${index + 1}` : slot];
    const plain = (/** @type {string[]} */ values) => values.map((value) => h("option", { value }, value));
    const groups = this.#vocabulary.groups.map((it) => h("optgroup", { label: it.group }, plain(it.conditions)));
    const not = h("input", { type: "checkbox", checked: term.isNegated, "data-key": `not ${name}`, "aria-label": `not ${name}` });
    not.addEventListener("change", () => this.#change(() => (term.isNegated = not.checked)));
    const remove = () => this.#change(() => terms.splice(index, 1));
    return h(
      "div",
      { class: "term" },
      index > 0 && this.#menu(`Joiner of ${name}`, plain(["and", "or"]), term.joiner, (value) => (term.joiner = value)),
      h("label", {}, not, "not"),
      this.#menu(name, groups, term.condition, (value) => (term.condition = value)),
      index > 0 && button("✕", remove, { class: "icon", "aria-label": `Remove ${name}`, "data-key": `${slot} more` }),
    );
  }

  #writeLine() {
    const name = this.#name.value.trim().replace(/\P{XID_Continue}/gu, "_").replace(/^(?![_\p{XID_Start}])/u, "_");
    this.#line.textContent = `${this.#vocabulary.prefix}check ${name}: ${this.#question.requirement}`;
  }

  async #sayBack() {
    const question = this.#question;
    const sentence = await ask("sentence", question).catch(reason);
    if (question.requirement === this.#question.requirement) fill(this.#sentence, prose(sentence));
  }
}

/** @param {Result} result */
function answer(result) {
  const { message, hint } = result.remark ?? {};
  const words = h("span", {}, message && message !== result.sentence && prose(message), hint && h("span", { class: "hint" }, " · ", prose(hint)));
  return h("p", {}, badge(outcome(result)), words);
}
