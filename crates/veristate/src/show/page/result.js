// Results and verdicts in words. Each has a sign and a word beside its colour.

/** @import { Place, Remark, Result, Verdict } from "./types.js" */
import { h, prose } from "veristate/dom.js";

const SIGNS = {
  error: "✕", warning: "!", holds: "✓", undecided: "?",
  fail: "✕", invalid: "✕", pass: "✓", incomplete: "?",
};

/** @param {Result} result */
export function outcome({ status, severity }) {
  if (status === "violated") return severity;
  return status === "holds" ? "holds" : "undecided";
}

/** @param {ReturnType<typeof outcome> | Verdict} kind */
export function sign(kind) {
  return h("span", { class: `sign ${kind}`, role: "img", "aria-label": kind, title: kind }, SIGNS[kind]);
}

/** @param {ReturnType<typeof outcome> | Verdict} kind */
export function badge(kind) {
  return h("span", { class: `badge ${kind}` }, h("span", { "aria-hidden": "true" }, SIGNS[kind]), kind);
}

/** @param {Place} place */
export function where({ file, line, element }) {
  return h("span", { class: "place" }, element ? `${file}, element ${element}` : `${file}:${line}`);
}

/**
 * Where it is, what else bears on it, and the cure.
 * @param {Remark} remark
 */
export function particulars({ location, excerpt, related = [], hint }) {
  return [
    location && h("p", { class: "source" }, where(location), excerpt && h("code", {}, excerpt)),
    ...related.map((it) => h("p", { class: "source" }, where(it.location), h("span", {}, prose(it.message)))),
    hint && h("p", { class: "hint" }, h("strong", {}, "Hint: "), prose(hint)),
  ];
}

/** @param {Result} result */
export function heading(result) {
  const { id, remark, sentence, isRequirement, hasRun, run } = result;
  const title = remark?.message ?? sentence ?? id;
  return [
    h("h2", {}, badge(outcome(result)), h("span", { class: "id" }, id), h("span", {}, prose(title))),
    isRequirement && sentence && sentence !== title && h("p", {}, h("strong", {}, "Required: "), prose(sentence)),
    ...(remark ? particulars(remark) : []),
    hasRun && !run && h("p", { class: "quiet" }, prose(`Its run does not fit on this page; \`veristate draw --trace ${id}\` draws it.`)),
  ];
}
