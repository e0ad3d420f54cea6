// A report that stands alone: its data is in the page.

import { Page } from "veristate/page.js";

const page = new Page();
page.list(JSON.parse(document.getElementById("files")?.textContent ?? "[]"));
page.openBest(page.entries.find(({ key }) => `#${encodeURI(key)}` === location.hash)?.key);
