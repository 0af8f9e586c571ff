// The page of a rulebook's review: each rule beside its passages, its faults, and its cases.
import { call } from "./api.js";
import { count, h } from "./dom.js";
import { filePicker, limit, uploads } from "./files.js";
import { quotation, toolPage, unfolding } from "./tool.js";

export const reviewPage = toolPage("review", (limits) => {
  const files = filePicker("Policy or rulebook", `With gym.md or gym.rulebook.yaml, you may add gym.cases.yaml. ${limit(limits)}`, limits.facts);
  return {
    title: "Review a rulebook",
    about: "A policy is compiled into rules, once, by a strong model. The solver then looks for gaps, overlaps and contradictions, and runs your cases.",
    action: "Review",
    busy: "Reviewing… A new policy can take minutes to compile.",
    fields: files.element,
    ondrop: files.ondrop,
    send: async () => call("reviews", { facts: (await uploads(limits, files))[0] }),
    show,
  };
});

const passages = (quotes) => quotes.map(({ text, at }) => quotation(text, at));

function show({ ok, rules, written, edited, untranslated, differences, faults, cases, background, files }, signal) {
  const part = (title, items) => items.length > 0 && h("section", null, h("h3", null, title), items);
  const failed = cases.filter(({ passed }) => !passed);
  const found = [
    ...["contradiction", "overlap", "gap"].map((name) => [faults.filter(({ kind }) => kind === name), name]),
    [failed, "failed case"],
    [untranslated, "untranslated passage"],
  ].filter(([items]) => items.length).map(([items, name]) => count(items.length, name));

  const fault = ({ kind, text, rules: ids, quotes }) => unfolding(kind === "gap" ? "assumed" : "failed", kind, text,
    ids.map((id) => h("p", null, h("code", null, id), " ", rules[id])),
    quotes.map((quote) => quotation(quote)),
    kind === "gap" && h("p.faint", null, "In this case the answer is unknown."));
  const rule = ({ id, quotes, logic, overrides }) => unfolding("given", edited.includes(id) && "edited", rules[id],
    quotes.length ? passages(quotes) : h("p.faint", null, "It quotes no passage."),
    h("pre", null, `${id}: ${logic.trim()}`),
    overrides.length && h("p.faint", null, `It overrides ${overrides.join(", ")}.`));

  return h("section.card", null,
    h("header.spread", null,
      h("h2", null, `${count(written.length, "rule")}, with ${found.join(", ") || "no fault found"}`),
      h("span.badge", { "data-status": ok ? "supported" : "failed" }, ok ? "passes" : "fails")),
    h("p.faint", null, "Select a line for its passages. Read each rule against them: the solver cannot tell whether a rule says what the policy meant."),
    part("Faults", faults.map(fault)),
    part("Your cases", [...failed, ...cases.filter(({ passed }) => passed)].map(tried)),
    part("Not translated", untranslated.map(({ why, quotes }) => unfolding("assumed", null, why, passages(quotes)))),
    part("Where a second translation differed", differences.map((text) => h("p.notice", null, text))),
    part("Rules", written.map(rule)),
    background.length && unfolding("retracted", null, `${count(background.length, "passage")} taken to state no rule`, passages(background)),
    h("div.actions", null, Object.entries(files).map(([name, text]) => download(name, text, signal))));
}

function tried({ place, expected, passed, answer }) {
  const given = answer.names.join(", ") || { true: "yes", false: "no" }[answer.verdict] || answer.verdict;
  return unfolding(passed ? "supported" : "failed", passed ? "passed" : "failed",
    `${answer.question}: ${passed ? expected : `expected ${expected}, got ${given}`}`,
    h("p", null, answer.answer), answer.sources.map(({ text, source }) => quotation(text, source)), h("p.faint", null, place));
}

function download(name, text, signal) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
  return h("a.button", { href, download: name }, `Download ${name}`);
}
