// Starts `veristate lsp`, and starts it again when its settings change.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["vsm", "plantuml", "mermaid", "markdown", "asciidoc"];

/** @type {LanguageClient | undefined} */
let client;
// Each restart waits for the one before, so that no server is left behind.
let restarted = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const restart = () => (restarted = restarted.then(stop).then(start));
  context.subscriptions.push(
    vscode.commands.registerCommand("veristate.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("veristate")) restart();
    }),
  );
  return restart();
}

async function start() {
  const settings = vscode.workspace.getConfiguration("veristate");
  const command = settings.get("path", "veristate");
  const args = ["lsp", ...settings.get("arguments", [])];
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    LANGUAGES.map((language) => ({ scheme, language })),
  );
  client = new LanguageClient("veristate", "veristate", { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot run "${command} lsp". Install veristate, or name the program in the setting veristate.path.`,
    );
  }
}

async function stop() {
  // A server that never started, or has died, cannot be asked to stop.
  await client?.dispose().catch(() => {});
  client = undefined;
}

module.exports = { activate, deactivate: () => restarted.then(stop) };
