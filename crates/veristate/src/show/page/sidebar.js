// The list of all that was found, asked and assumed.

/** @import { Diagram, File, Result } from "./types.js" */
import { h, prose } from "veristate/dom.js";
import { badge, outcome, sign, where } from "veristate/result.js";

/**
 * Something to open: a result, a diagram by itself, or what is wrong with a file. Its `key` stays
 * the same when the file is checked again.
 * @typedef {{key: string, file: File, diagram?: Diagram, result?: Result}} Entry
 * @typedef {(entry: Entry, ...label: (Node | string)[]) => HTMLElement} Link
 */

/**
 * @param {File[]} files
 * @param {Link} link
 */
export function contents(files, link) {
  return files.flatMap((file, number) => [
    files.length > 1 && h("h2", { class: "file" }, badge(file.verdict), file.file),
    ...section("Input", file.diagnostics.length === 0 ? [] : [diagnostics(file, `${number}`, link)]),
    ...file.diagrams.flatMap((diagram, index) => ofDiagram({ key: `${number}.${index}`, file, diagram }, link)),
  ]);
}

/**
 * @param {File} file
 * @param {string} key
 * @param {Link} link
 */
function diagnostics(file, key, link) {
  const first = file.diagnostics.find((it) => it.severity === "error") ?? file.diagnostics[0];
  const more = file.diagnostics.length - 1;
  const title = more > 0 ? `this, and ${more} more` : first.severity;
  return link({ key, file }, sign(first.severity), label(title, first.remark.message));
}

/**
 * @param {Entry & {diagram: Diagram}} entry
 * @param {Link} link
 */
function ofDiagram(entry, link) {
  const { file, diagram } = entry;
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @param {Result} result */
  const item = (result) => {
    const count = (counts.get(result.id) ?? 0) + 1;
    counts.set(result.id, count);
    const words = (result.isRequirement && result.sentence) || result.remark?.message || "";
    const key = `${entry.key}/${result.id}${count > 1 ? `/${count}` : ""}`;
    return link({ ...entry, key, result }, sign(outcome(result)), label(result.id, words));
  };
  /** @param {Result["status"]} status */
  const checks = (status) => diagram.results.filter((it) => !it.isRequirement && it.status === status);
  const passed = checks("holds").map((it) => h("li", {}, sign("holds"), label(it.id, it.sentence ?? "")));
  const assumed = diagram.assumptions.map((it) => h("li", {}, h("span", {}, prose(it.message), it.location && where(it.location))));
  const skipped = diagram.skipped.map((id) => h("li", { class: "brief" }, id));
  const glyph = h("span", { class: "sign plain", "aria-hidden": "true" }, "▢");
  return [
    file.diagrams.length > 1 && h("h2", {}, diagram.name),
    ...section("Findings", checks("violated").map(item)),
    ...section("Requirements", diagram.results.filter((it) => it.isRequirement).map(item)),
    ...section("Undecided", checks("unknown").map(item)),
    ...section("Diagram", [link(entry, glyph, label(diagram.name, ""))], false),
    folded("Assumed", assumed, assumed.length <= 6),
    folded("Not checked", skipped, true),
    folded("Checks that hold", passed, false),
  ];
}

/**
 * @param {string} title
 * @param {string} words
 */
function label(title, words) {
  return h("span", { class: "label" }, h("strong", {}, title), h("span", {}, prose(words)));
}

/**
 * @param {string} title
 * @param {HTMLElement[]} links
 */
function section(title, links, isCounted = true) {
  const heading = h("h3", {}, title, isCounted && h("span", { class: "count" }, String(links.length)));
  return links.length === 0 ? [] : [heading, h("ul", {}, links.map((it) => h("li", {}, it)))];
}

/**
 * @param {string} title
 * @param {HTMLElement[]} items
 * @param {boolean} open
 */
function folded(title, items, open) {
  const summary = h("summary", {}, title, h("span", { class: "count" }, String(items.length)));
  return items.length > 0 && h("details", { open }, summary, h("ul", { class: "notes" }, items));
}
