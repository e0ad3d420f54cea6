//! A real editor, set up with the lines of the manual.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::program::{Folder, Run, repository};

/// Prints what Neovim has made of the deadlock, and the text after a rename. Then it mends the file.
const SESSION: &str = r#"
local function deadlocks()
  return vim.tbl_filter(function(it) return it.code == "deadlock" end, vim.diagnostic.get(0))
end
local function await(what, test) assert(vim.wait(120000, test), what) end
local seen = {}
for _, name in ipairs({ "notes.md", "door.puml", "door.vsm" }) do
  vim.cmd.edit(name)
  await(name, function() return #deadlocks() > 0 end)
  local it = deadlocks()[1]
  local text = vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})
  seen[name] = { it.lnum + 1, text[1] }
end
vim.api.nvim_win_set_cursor(0, { deadlocks()[1].lnum + 1, deadlocks()[1].col })
vim.lsp.buf.rename("Fest")
await("renamed", function() return #deadlocks() == 0 end)
seen.renamed = vim.api.nvim_buf_get_lines(0, 4, 6, true)
vim.cmd.write()
await("saved", function() return #deadlocks() > 0 end)
io.write(vim.json.encode(seen))
"#;

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_a_deadlock_at_its_place_after_any_text() {
    let manual = std::fs::read_to_string(repository().join("docs/editors.md")).unwrap();
    let set_up = manual.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0;
    let arrows = "[*] --> Zu\nZu --> [*] : öffnen 😀\nZu --> Klemmt : 踢\n";
    let folder = Folder::with(&[
        ("init.lua", set_up),
        ("session.lua", SESSION),
        ("notes.md", &format!("# Tür 门 😀\n\n```mermaid\nstateDiagram-v2\n{arrows}```\n")),
        ("door.puml", &format!("@startuml\ntitle Tür 😀\n{arrows}@enduml\n")),
        (
            "door.vsm",
            "signal stoß\nmachine Tür {\n  initial -> Zu\n  state Zu\n  \
             /* 门 😀 é */ state Klemmt\n  /* 😀 */ Zu -> Klemmt : stoß\n}\n",
        ),
    ]);
    let programs = Path::new(env!("CARGO_BIN_EXE_veristate")).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&others)));
    let mut neovim = Command::new(std::env::var_os("NVIM_PROGRAM").unwrap_or("nvim".into()));
    neovim.args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", "session.lua"]);
    neovim
        .current_dir(folder.path())
        .env("PATH", path.unwrap())
        .env("XDG_STATE_HOME", folder.path());
    assert_eq!(
        Run::from(neovim.output().expect(".ci/tools installs Neovim")).exits(0).json(),
        json!({
            "notes.md": [7, "Klemmt"],
            "door.puml": [5, "Klemmt"],
            "door.vsm": [5, "Klemmt"],
            "renamed": ["  /* 门 😀 é */ state Fest", "  /* 😀 */ Zu -> Fest : stoß"],
        })
    );
}
