// Prints what Mermaid builds from each text on standard input. See mod.rs.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

globalThis.window = new JSDOM("").window;
globalThis.document = globalThis.window.document;
globalThis.Option = globalThis.window.Option;
const mermaid = (await import("mermaid")).default;

const KINDS = {
  stateEnd: "final",
  stateStart: "pseudostate",
  choice: "pseudostate",
  fork: "pseudostate",
  join: "pseudostate",
};

function machine({ nodes, edges }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const isVertex = (node) => !["note", "noteGroup", "divider"].includes(node.shape);
  const path = (node) => {
    const around = new Set();
    for (let outer = node; outer && !around.has(outer); outer = byId.get(outer.parentId)) around.add(outer);
    const name = (each) => (["stateStart", "stateEnd"].includes(each.shape) ? "*" : each.id);
    return [...around].filter(isVertex).map(name).toReversed().join(".");
  };
  const ends = edges.map((edge) => [byId.get(edge.start), byId.get(edge.end)]);
  return [
    ...nodes.filter(isVertex).map((node) => `${KINDS[node.shape] ?? "state"} ${path(node)}`),
    ...ends.filter((pair) => pair.every(isVertex)).map((pair) => `arrow ${pair.map(path).join(" -> ")}`),
  ];
}

function sequence(db) {
  const typeOf = (message) => Object.keys(db.LINETYPE).find((name) => db.LINETYPE[name] === message.type);
  const messages = db.getMessages().filter((message) => /SOLID|DOTTED|STICK/.test(typeOf(message)));
  const ends = (message) =>
    typeOf(message).includes("REVERSE") ? [message.to, message.from] : [message.from, message.to];
  return [
    ...[...db.getActors().keys()].map((name) => `lifeline ${name}`),
    ...messages.map((message) => `message ${ends(message).join(" -> ")}`),
  ];
}

async function facts(text) {
  try {
    await mermaid.parse(text);
    const { type, db } = await mermaid.mermaidAPI.getDiagramFromText(text);
    if (type.startsWith("state")) return machine(db.getData());
    return type === "sequence" ? sequence(db) : [];
  } catch (error) {
    return [`rejected ${error.message.replaceAll("\n", " ")}`];
  }
}

let output = "";
for (const text of readFileSync(0, "utf8").split("\0")) output += `${(await facts(text)).join("\n")}\0`;
process.stdout.write(output);
