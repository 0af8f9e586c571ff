// The page of `audit`: a document's claims, each checked against the sources.
import { call } from "./api.js";
import { capital, count, draft, field, fill, h } from "./dom.js";
import { filePicker, limit, uploads } from "./files.js";
import { notes, quotation, toolPage, unfolding } from "./tool.js";

const TONES = { contradicted: "contradicted", unsupported: "assumed", supported: "supported", inference: "retracted", proposal: "retracted" };
const AROUND = 200;

export const auditPage = toolPage("audit", (limits) => {
  const [text, pasted] = ["text", "source"].map((key) => draft(`audit:${key}`, h("textarea", { rows: 4 })));
  const own = filePicker("The document's file", "One PDF, Word, slides, HTML, Markdown or text file.", limits.docs);
  const docs = filePicker("Source files", `Documents and tables. ${limit(limits)}`, limits.docs);
  const judge = h("input", { type: "checkbox" });
  return {
    title: "Audit a document",
    about: "Each claim of a memo, a report or a model's answer is checked against your sources.",
    action: "Audit",
    busy: "Checking each claim…",
    fields: [
      h("div.sides", null,
        h("div", null, own.element, field("Or paste the document", text)),
        h("div", null, docs.element, field("Or paste a source", pasted))),
      h("label.tick", null, judge, "Have the server's model judge the facts too. It must be a strong one."),
    ],
    async send() {
      if (own.files().length > 1) throw new Error("One document is audited at a time. Remove the others.");
      const [[document], files] = await uploads(limits, own, docs);
      const sources = pasted.value.trim() ? [pasted.value] : [];
      return call("audits", { text: text.value, document, sources, docs: files, judge: judge.checked });
    },
    show,
  };
});

const markOf = ({ status, kind }) => (status !== "assumed" ? status : kind === "fact" ? "unsupported" : kind);

function show({ id, claims, counts, notes: remarks }) {
  const marks = Object.keys(TONES).filter((mark) => counts[mark]);
  const list = h("div");
  const chips = [null, ...marks].map((mark) =>
    h("button.small", { onclick: () => only(mark), value: mark }, mark ? `${capital(mark)}: ${counts[mark]}` : `All: ${claims.length}`));

  function only(wanted) {
    for (const chip of chips) chip.ariaPressed = chip.value === (wanted ?? "");
    fill(list, (wanted ? [wanted] : marks).map((mark) => claims.filter((one) => markOf(one) === mark).map(claim)));
  }

  only(null);
  const facts = counts.contradicted + counts.unsupported + counts.supported;
  return h("section.card", null,
    h("header.spread", null,
      h("h2", null, `Of ${count(facts, "fact")}: ${counts.contradicted} contradicted, ${counts.unsupported} unsupported, ${counts.supported} supported`),
      h("a.button", { href: `/api/audits/${id}/report`, target: "_blank" }, "The marked document")),
    notes(remarks),
    h("p.faint", null, "Select a claim for its evidence. “Unsupported” means that no backing was found, not that the claim is false."),
    marks[1] && h("div.chips", { role: "group", "aria-label": "Which claims" }, chips),
    list);
}

function claim(one) {
  const mark = markOf(one);
  const reason = TONES[mark] === "retracted" ? "It is not stated as a fact, so it needs no source." : one.reason;
  return unfolding(TONES[mark], mark, one.text,
    reason && h("p", null, reason), one.sources.map(evidence), one.place && h("p.faint", null, `In the document: ${one.place}`));
}

function evidence({ source, text, quote, query }) {
  const [found, at] = [quote || text, text.indexOf(quote || text)];
  const [before, after] = at < 0 ? ["", ""] : [text.slice(0, at), text.slice(at + found.length)];
  const words = [before[AROUND] && "…", before.slice(-AROUND), h("mark", null, found), after.slice(0, AROUND), after[AROUND] && "…"];
  return [quotation(words, source), query && h("pre", null, query)];
}
