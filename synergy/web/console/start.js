// The form that starts a run.
import { call } from "./api.js";
import { field, fill, form, h, remembered, spaced } from "./dom.js";
import { filePicker, limit, uploads } from "./files.js";

export async function startPage() {
  const [{ scenarios, model }, limits] = await Promise.all([call("scenarios"), call("limits")]);
  const problem = h("textarea", { rows: 7, oninput: () => remembered("session", "problem", problem.value) });
  problem.value = remembered("session", "problem") ?? "";
  const hypotheses = h("textarea", { rows: 2, placeholder: "At least 30% of trial users convert." });
  const docs = filePicker("Documents and tables",
    `PDF, Word, slides, HTML, Markdown, CSV, Excel or JSON. ${limit(limits)}`, limits.docs);
  const facts = filePicker("Facts and rules", "A policy, its rulebook, or a .lp program.", limits.facts);
  const phase = h("select", null, h("option", { value: "" }, "All phases"));
  const [cycles, turns, tokens] = ["1", "The scenario's", "None"].map((placeholder) =>
    h("input", { type: "number", min: 1, placeholder }));
  const name = h("input", { maxlength: 80, placeholder: "Date and time" });
  const problemField = field("Problem", problem, "What you know, and what you want to know.");
  let chosen;

  function choose(scenario) {
    chosen = scenario.name;
    problem.required = !scenario.example;
    problem.placeholder = scenario.example ? `Leave this empty for the example: ${scenario.example}` : "";
    fill(phase, phase.firstChild, scenario.phases.map((p) => h("option", { value: p }, spaced(p))));
  }

  async function send() {
    const [documents, rules] = await uploads(limits, docs, facts);
    const run = await call("runs", {
      scenario: chosen,
      problem: problem.value.trim() || null,
      docs: documents,
      facts: rules,
      hypotheses: hypotheses.value.split("\n").filter((line) => line.trim()),
      phase: phase.value || null,
      cycles: cycles.valueAsNumber || 1,
      max_turns: turns.valueAsNumber || null,
      max_tokens: tokens.valueAsNumber || null,
      id: name.value.trim() || null,
    });
    remembered("session", "problem", "");
    location.hash = `#/runs/${run.id}`;
  }

  return form("start", send,
    h("h1", null, "New run"),
    h("fieldset", null, h("legend", null, "Team"),
      h("div.choices", null, scenarios.map((scenario) => choice(scenario, choose)))),
    problemField,
    docs.element,
    h("details", null, h("summary", null, "Hypotheses, rules and limits"),
      field("Hypotheses", hypotheses, "One on each line, with a threshold."),
      facts.element,
      h("div.fields", null,
        field("Phase", phase), field("Cycles", cycles), field("Most turns", turns),
        field("Most tokens", tokens), field("Name of the run", name))),
    h("div.actions", null, h("button.primary", null, "Start the run"), h("small", null, `Model: ${model}`)));
}

function choice(scenario, choose) {
  const { name, error, question, roles } = scenario;
  return h("label.choice", null,
    h("input", { type: "radio", name: "scenario", required: true, disabled: !!error, onchange: () => choose(scenario) }),
    h("span", null,
      h("strong", null, name),
      h("span", null, question),
      h("small", null, error ?? roles.map((role) => role.name).join(", "))));
}
