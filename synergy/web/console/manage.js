// Downloading, renaming and removing a run.
import { call } from "./api.js";
import { dialog, field, forget, h, menu } from "./dom.js";

const DOWNLOADS = {
  "memo.html": "Memo as a web page",
  "memo.docx": "Memo for Word",
  "memo.md": "Memo as Markdown",
  "findings.csv": "Findings as CSV",
};

export function runActions(page) {
  function rename() {
    const name = h("input", { maxlength: 200, value: page.run.name || page.run.title });
    dialog("Rename the run", h("button.primary", null, "Save"),
      () => call(`${page.path}/rename`, { name: name.value }), field("Name", name));
    name.select();
  }

  function remove() {
    async function send() {
      await call(page.path, {}, {}, "DELETE");
      forget(`:${page.id}:`);
      location.replace("#/");
    }
    dialog("Remove this run?", h("button.danger", null, "Remove for good"), send,
      h("p", null, `“${page.run.name || page.run.title}” goes, with its memo, its record and its uploaded files. This cannot be undone.`));
  }

  function print() {
    location.hash = `#/runs/${page.id}/memo`;
    setTimeout(() => window.print(), 500); // Once that view is drawn.
  }

  return [
    menu("Download",
      Object.entries(DOWNLOADS).map(([file, label]) => h("a", { href: `/api/${page.path}/download/${file}`, download: true }, label)),
      h("button", { onclick: print }, "Print the memo")),
    menu("More",
      h("a", { href: `/api/${page.path}/report`, target: "_blank" }, "Full report"),
      h("button", { onclick: rename }, "Rename…"),
      h("button", { onclick: remove }, "Remove…")),
  ];
}
