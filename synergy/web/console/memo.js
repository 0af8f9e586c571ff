// A memo as a page. Each sentence, figure and chart opens what it rests on.
import { chart } from "./charts.js";
import { opener } from "./claims.js";
import { badge, count, h, table } from "./dom.js";

/** `open` has `claim(sentence)`, which gives an element, `sources(text, sources)` and `proof(text, steps)`. */
export function memoParts(memo, open) {
  const showSources = (text, ids) => open.sources(text, ids.map((id) => memo.sources[id]));
  const judgements = new Set(memo.judgements);
  const claimed = (said) => {
    const element = open.claim(said);
    if (judgements.has(said.claim)) element.classList.add("judgement");
    return element;
  };
  const tied = (said) => {
    if (said.claim) return claimed(said);
    return said.sources.length ? opener(said.text, () => showSources(said.text, said.sources)) : said.text;
  };
  // Code writes the rest from the verdict.
  const sentence = (said) => said.claim || said.sources.length || !memo.proof.length
    ? tied(said)
    : opener(said.text, () => open.proof(said.text, memo.proof));
  const paragraph = (sentences, each = sentence) => sentences.map((said, n) => [n && " ", each(said)]);

  function element({ tag, start, claim, children, text }) {
    if (!tag) return text;
    if (claim) return claimed({ claim, text: children.map(element) });
    return h(tag === "h1" ? "h2" : tag, { start }, children.map(element));
  }

  function section({ title, opening, points, is_ordered }) {
    return h("section", null,
      h("h2", null, title),
      opening.length && h("p", null, paragraph(opening)),
      points.length && h(is_ordered ? "ol" : "ul", null, points.map((point) => h("li", null, paragraph(point)))));
  }

  function figures([head, ...rows]) {
    // The keyboard stops once in a row, as its figures have one query.
    const cells = (row) => row.map((cell, n) => cell.text && cell.sources.length
      ? opener(cell.text, () => showSources(row[0].text, cell.sources), "span.opens", { tabindex: n ? -1 : 0 })
      : tied(cell));
    return table("The figures", head.map(({ text }) => text), rows.map(cells), { stacks: true });
  }

  function hypothesis({ hypothesis, evidence, result, proof }) {
    const shown = () => open.proof(`This is ${result}: ${hypothesis}`, proof);
    return [hypothesis, h("span", null, tied(evidence)), proof.length ? opener(badge(result), shown) : badge(result)];
  }

  const hasOwnTitle = !memo.verdict && memo.output[0]?.tag === "h1";
  const headline = memo.grounds.length
    ? paragraph(memo.grounds)
    : memo.proof.length ? opener(memo.headline, () => open.proof(memo.headline, memo.proof)) : memo.headline;
  return {
    headline: !hasOwnTitle && h("h2.headline", null, headline),
    body: [
      memo.lead.length && h("p.opening", null, paragraph(memo.lead)),
      memo.notices.map((notice) => h("p.notice", null, paragraph(notice, tied))),
      memo.hypotheses.length && !memo.table.length && hypotheses(),
      memo.charts.map((drawn) => chart(drawn, showSources)),
      memo.table.length && h("div.figures", null, figures(memo.table)),
      memo.output.length && h("div.output", null, memo.output.map(element)),
      memo.sections.map(section),
      memo.hypotheses.length && memo.table.length && hypotheses(),
      memo.checked.length && h("details", { open: memo.checked.length <= 20 },
        h("summary", null, count(memo.checked.length, "checked claim")),
        h("ul.checked", null, memo.checked.map((said) => h("li", null, tied(said))))),
      memo.method && h("p.faint", null, memo.method),
    ],
  };

  function hypotheses() {
    return table("Hypotheses", ["Hypothesis", "Evidence", "Result"], memo.hypotheses.map(hypothesis), { stacks: true });
  }
}
