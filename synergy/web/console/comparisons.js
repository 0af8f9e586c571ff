// Past comparisons, each with its verdict and its main table.
import { call } from "./api.js";
import { empty, h, number, table } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const scored = (text) => (system) => (system.scores ? text(system.scores) : "no report");
const COST = {
  "Calls per item": (system) => number(Math.round(10 * system.calls_per_item) / 10),
  "Tokens per item": (system) => number(Math.round(system.tokens_per_item)),
};
const COLUMNS = {
  suite: {
    Right: (system) => `${system.correct} of ${system.n}`,
    Accuracy: (system) => percent(system.accuracy),
    "95% interval": (system) => system.ci95.map(percent).join(" to "),
    ...COST,
  },
  scenario: {
    "Questions addressed": scored((s) => `${s.questions_addressed} of ${s.questions}`),
    "Facts supported": scored((s) => (s.facts === null ? "not scored" : `${s.facts_supported} of ${s.facts}`)),
    "Unsourced figures": scored((s) => number(s.figures_unsourced)),
    ...COST,
  },
};

export async function comparisonsPage() {
  const { comparisons, unreadable } = await call("comparisons");
  return [
    h("h1", null, "Comparisons"),
    comparisons.map(card),
    unreadable.length && h("p.problem", null, `These cannot be read: ${unreadable.join(", ")}.`),
    !comparisons.length && empty("No comparisons yet",
      h("p", null, "To set a team against single-model baselines, run this in a terminal:"),
      h("code", null, "synergy compare --suite policies --limit 10")),
  ];
}

function card({ id, title, kind, model, verdict, systems }) {
  const columns = Object.entries(COLUMNS[kind]);
  const report = `/api/comparisons/${encodeURIComponent(id)}/report`;
  const row = ([name, system]) => [
    [h("b", null, name), " ", system.crashed && h("span.badge", { "data-status": "failed" }, "crashed"), h("small", null, system.about), failure(system)],
    ...columns.map(([, cell]) => !system.crashed && cell(system)),
  ];
  return h("section.card.comparison", null,
    h("header.spread", null,
      h("div", null, h("h2", null, title), h("small", null, `${kind} · ${model} · ${id}`)),
      h("a.button", { href: report, target: "_blank" }, "Full report")),
    h("p.verdict", null, verdict),
    table(title, ["System", ...columns.map(([head]) => head)], Object.entries(systems).map(row), { stacks: true }));
}

function failure({ failed, n, crashed, error }) {
  const counted = crashed ? "" : `It failed on ${failed} of ${n}, which count as wrong. `;
  return failed > 0 && h("small.problem", null, counted, error);
}
