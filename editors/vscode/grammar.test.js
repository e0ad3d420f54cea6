// Runs the grammar on the tokenizer of VS Code.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const CASES = [
  ["machine Tür {", "Tür", "entity.name.type"],
  ["  idle state `Wait // here` {", "`Wait // here`", "entity.name.type"],
  ["  state On { on coin / n += 1 }", "on", "storage.type"],
  ["  fork Split", "fork", "storage.type"],
  ["  /* spare */ final Done", "final", "storage.type"],
  ["  fork -> Done : send", "fork", "source"],
  ["  fork -> Done : send", "send", "source"],
  ["  A -> B : after(500ms) / send go to door", "send", "keyword.control"],
  ["  A -> B : after(500ms) / send go to door", "500ms", "constant.numeric"],
  ['  entry / log "a // {n}" // why', "// why", "comment.line.double-slash"],
  ["check c: door in Open leads to door finished", "leads to", "keyword.other.requirement"],
];

test("keywords are told from names", async () => {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const written = readFileSync(`${__dirname}/grammar.json`, "utf8");
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(written, "grammar.json"),
  });
  const grammar = await registry.loadGrammar("source.vsm");
  assert(grammar);
  for (const [line, word, scope] of CASES) {
    const { tokens } = grammar.tokenizeLine(line, textmate.INITIAL);
    const start = line.indexOf(word);
    const token = tokens.find((it) => it.startIndex <= start && start + word.length <= it.endIndex);
    assert.equal(token?.scopes.at(-1), `${scope}.vsm`, `${word} in ${line}`);
  }
});
