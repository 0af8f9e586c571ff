// The form that starts a run: a question and files, with the rest folded away.
import { call } from "./api.js";
import { draft, field, fill, forget, form, h, markVisit, remembered, spaced } from "./dom.js";
import { filePicker, limit, uploads } from "./files.js";
import { readingPanel } from "./reading.js";

/** The form itself is kept, since no storage holds its files. */
let kept;

export async function startPage() {
  const started = remembered("session", "started");
  if (started && history.state?.started !== started) {
    kept = null;
    remembered("session", "started", null);
    forget("draft:new:");
  }
  return (kept ??= startForm(...(await Promise.all([call("scenarios"), call("limits")]))));
}

function startForm({ scenarios, usual, model }, limits) {
  const input = (name, tag, properties) => draft(`new:${name}`, h(tag, properties));
  const problem = input("problem", "textarea.question", { rows: 5, oninput: () => (reading.outdate(), relabel()) });
  const name = input("name", "input", { maxlength: 200, placeholder: "Taken from the question" });
  const [vital, hypotheses] = ["vital", "hypotheses"].map((key) => input(key, "textarea", { rows: 2 }));
  const [cycles, turns, tokens] = Object.entries({ cycles: "1", turns: "The team's", tokens: "None" })
    .map(([key, placeholder]) => input(key, "input", { type: "number", min: 1, placeholder }));
  const docs = filePicker("Documents and tables",
    `CSV, Excel, PDF, Word, slides, HTML, Markdown or JSON. ${limit(limits)}`, limits.docs, () => reading.readTables());
  const facts = filePicker("Facts and rules", "A policy, its rulebook, or a .lp program.", limits.facts);
  const team = h("select", { onchange: choose }, scenarios.map(({ name, error }) =>
    h("option", { selected: name === usual, disabled: !!error, value: name }, error ? `${name}: ${error}` : name)));
  const [phase, about, own] = [h("select"), h("small"), h("div.inputs")];
  const [go, cast] = [h("button.primary"), h("small")];
  const more = h("details.more", null, h("summary", null, "Name, team, hypotheses and limits"),
    field("Name of the run", name),
    h("div.field", null, field("Team", draft("new:team", team)), about),
    own,
    field("Hypotheses", hypotheses, "One on each line, with a threshold, such as: At least 30% of trial users convert."),
    field("Hypotheses that the business rests on", vital, "If one of these is refuted, it outweighs the others."),
    facts.element,
    h("div.fields", null, field("Phase", phase), field("Cycles", cycles), field("Most turns", turns), field("Most tokens", tokens)));
  let inputs = [];

  const brief = () => ({
    scenario: team.value,
    problem: problem.value.trim() || null,
    inputs: Object.fromEntries(inputs.filter(([, box]) => box.value.trim()).map(([key, box]) => [key, box.value])),
  });
  const reading = readingPanel(docs, limits, brief, relabel);
  const isUnread = () => brief().problem && reading.isDue();

  function relabel() {
    go.textContent = isUnread() ? "Continue" : "Start the run";
    cast.textContent = isUnread() ? "Next you see how the question was read." : `Team: ${team.value} · Model: ${model}`;
  }

  function choose() {
    if (!team.value) team.value = usual;
    const scenario = scenarios.find(({ name }) => name === team.value);
    inputs = Object.entries(scenario.inputs).map(([key, usual]) =>
      [key, input(`${team.value}:${key}`, "textarea", { rows: 1, required: usual === null, placeholder: usual })]);
    fill(own, inputs.map(([key, box]) => field(spaced(key.replaceAll("_", " ")), box)));
    problem.placeholder = scenario.example ? `Or leave this empty for the example: ${scenario.example}` : "";
    about.textContent = scenario.error ?? [scenario.question, scenario.roles.map((role) => role.name).join(", ")].filter(Boolean).join(" ");
    fill(phase, h("option", { value: "" }, "All phases"), scenario.phases.map((p) => h("option", { value: p }, spaced(p))));
    more.open ||= inputs.some(([, box]) => box.required);
    relabel();
  }

  async function send() {
    const wasShown = !isUnread();
    await reading.ready();
    if (isUnread() || !wasShown) return reading.readExperiment();
    const [documents, rules] = await uploads(limits, docs, facts);
    const lines = (box) => box.value.split("\n").filter((line) => line.trim());
    const run = await call("runs", {
      ...brief(),
      name: name.value,
      docs: documents,
      facts: rules,
      experiment: reading.experiment(),
      hypotheses: lines(hypotheses),
      vital: lines(vital),
      phase: phase.value || null,
      cycles: cycles.valueAsNumber || 1,
      max_turns: turns.valueAsNumber || null,
      max_tokens: tokens.valueAsNumber || null,
    });
    markVisit({ started: remembered("session", "started", run.id) });
    location.hash = `#/runs/${run.id}`;
  }

  choose();
  const element = form("start", send,
    h("h1", null, "New run"),
    field("Your question", problem, "What you want to decide, and what you already know. Each question gets its own answer."),
    docs.element,
    reading.element,
    more,
    h("div.actions", null, go, cast));
  element.addEventListener("input", () => remembered("session", "started", null)); // It is a draft again.
  element.addEventListener("drop", docs.ondrop);
  element.addEventListener("invalid", () => (more.open = true), true);
  return element;
}
