// The page of `analyze`: tables go in, and a memo comes out, with no chat model.
import { call } from "./api.js";
import { opener } from "./claims.js";
import { designForm } from "./design.js";
import { count, draft, field, h, menu } from "./dom.js";
import { evidencePanel } from "./evidence.js";
import { filePicker, limit, uploads } from "./files.js";
import { memoParts } from "./memo.js";
import { notes, toolPage } from "./tool.js";

const DOWNLOADS = { "memo.html": "Web page", "memo.docx": "Word", "memo.md": "Markdown", "findings.csv": "Findings as CSV" };

export const analyzePage = toolPage("analyze", (limits) => {
  const goal = draft("analyze:goal", h("input", { maxlength: 2000, placeholder: "Why do our customers leave?" }));
  const read = h("details.card.read", { hidden: true });
  const docs = filePicker("Tables", `CSV, Excel or JSON, or three or more interviews. ${limit(limits)}`, limits.docs, () => setDesign(null));
  let design;

  function setDesign(found) {
    design = found && designForm({ tables: found.tables, experiment: found.design, unsure: [], doubt: found.doubt });
    read.hidden = !design;
    read.open ||= Boolean(found?.doubt);
    if (design) read.replaceChildren(h("summary", null, "How the tables were read"), design.element.at(-1));
  }

  function change() {
    read.open = true;
    read.querySelector("select").focus();
  }

  return {
    title: "Analyse tables",
    about: "Code checks the tables, compares the arms of an experiment or finds what stands out, and writes a memo. It needs no model.",
    action: "Analyse",
    busy: "Analysing…",
    fields: [docs.element, field("What do you want to know? (optional)", goal), read],
    ondrop: docs.ondrop,
    async send() {
      const [files] = await uploads(limits, docs);
      const found = await call("analyses", { docs: files, goal: goal.value, experiment: design?.isEdited() ? design.value() : null });
      if (!design?.isEdited()) setDesign(found);
      return found;
    },
    show: (found, signal) => show(found, signal, design && change),
  };
});

function show({ id, memo, design, findings, notes: remarks }, signal, change) {
  const path = `analyses/${id}`;
  const evidence = evidencePanel({ path, signal, claims: { sentence: cited } });
  const { headline, body } = memoParts(memo, { sources: evidence.showSources, proof: evidence.showProof });

  function cited({ text, claim }) {
    return memo.sources[claim] ? opener(text, () => evidence.showSources(text, [memo.sources[claim]])) : text;
  }

  return [
    h("article.card.memo", null,
      h("div.spread", null, headline,
        menu("Download", Object.entries(DOWNLOADS).map(([name, label]) => h("a", { href: `/api/${path}/download/${name}` }, label)))),
      h("p.tip", null, "Select any sentence or figure for its query and rows. ",
        change && h("button.link", { onclick: change }, design ? "Change how the experiment was read" : "Is it an A/B test? Name its arms")),
      body,
      notes(remarks),
      findings.length && h("details", null,
        h("summary", null, `All ${count(findings.length, "finding")}`),
        h("ol", null, findings.map((key) => h("li", null, cited({ text: memo.sources[key].text, claim: key })))))),
    evidence.element,
  ];
}
