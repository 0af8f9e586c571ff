// The experiment as it was read, for a person to change.
import { field, fill, h, table } from "./dom.js";

const ROLES = [["", "Only shown"], ["metrics", "Decides"], ["guardrails", "Must not get worse"]];
const WAYS = [["higher_is_better", "Higher"], ["lower_is_better", "Lower"]];

export function designForm({ tables, experiment, unsure, doubt, error, isSkipped }) {
  const design = { metrics: [], guardrails: [], lower_is_better: [], higher_is_better: [], ...experiment };
  const [body, problem] = [h("div.design"), error || doubt];
  let isEdited = false;
  const current = () => tables.find(({ name }) => name === design.table) ?? tables[0];

  function edit(changes) {
    const focused = document.activeElement.dataset.key;
    Object.assign(design, changes);
    isEdited = true;
    draw();
    [...body.querySelectorAll("[data-key]")].find((input) => input.dataset.key === focused)?.focus();
  }

  function select(key, options, value, changes, label) {
    const input = h("select", { "data-key": key, "aria-label": label, onchange: () => edit(changes(input.value)) },
      options.map(([own, text]) => h("option", { value: own, selected: own === (value ?? "") }, text)));
    return input;
  }

  const named = (names) => names.map((name) => [name, name]);
  const pick = (label, key, options, more = () => ({})) =>
    field(label, select(key, options, design[key], (value) => ({ [key]: value, ...more(value) })));
  const typed = (label, key, placeholder) => field(label, h("input", {
    value: design[key], placeholder, oninput: ({ target }) => ((design[key] = target.value), (isEdited = true)),
  }));

  /** A measure is in one of these lists at most. */
  function among(name, lists, value, label) {
    const moved = (wanted) => Object.fromEntries(lists.filter(([key]) => key).map(([key]) =>
      [key, [...design[key].filter((other) => other !== name), ...(key === wanted ? [name] : [])]]));
    return select(`${label} ${name}`, lists, value, moved, `${label}: ${name}`);
  }

  function measure(name) {
    const list = (lists) => lists.find(([key]) => design[key]?.includes(name))?.[0];
    const ways = unsure.includes(name) && !list(WAYS) ? [["", "Not clear"], ...WAYS] : WAYS;
    return [name, among(name, ROLES, list(ROLES), "Role"), among(name, ways, list(WAYS), "Better")];
  }

  function draw() {
    const { columns } = current();
    const [arms, measures] = [columns.filter(({ groups }) => groups.length), columns.filter(({ is_measure }) => is_measure)];
    const groups = arms.find(({ name }) => name === design.by)?.groups ?? [];
    const taken = [design.by, design.weight, design.pre, design.unit];
    const names = [...new Set([...design.metrics, ...design.guardrails, ...measures.map(({ name }) => name)])].filter((name) => !taken.includes(name));
    const without = (value) => Object.fromEntries([...ROLES.slice(1), ...WAYS].map(([key]) => [key, design[key].filter((name) => name !== value)]));
    const cleared = { by: "", control: "", split: "", unit: "", weight: "", pre: "", totals: null, within: [], metrics: [], guardrails: [], lower_is_better: [], higher_is_better: [] };
    const column = (label, key, among) => pick(label, key, [["", "Work it out"], ...named(among.map(({ name }) => name))], without);
    fill(body,
      h("div.fields", null,
        tables[1] && pick("Table", "table", tables.map(({ name, file }) => [name, file]), () => cleared),
        pick("The arms are in", "by", [["", "No experiment"], ...named(arms.map(({ name }) => name))], (by) => ({ ...without(by), control: "", split: "" })),
        design.by && pick("Control", "control", [["", "None: not randomised"], ...named(groups)]),
        !design.by && field("The outcome", select("outcome", [["", "Work it out"], ...named(names)], design.metrics[0], (name) => ({ metrics: name ? [name] : [] })))),
      design.by && [
        table("Measures", ["Measure", "Role", "Better"], names.map(measure), { stacks: true }),
        !design.metrics.length && h("small", null, "If you let none decide, all but the guardrails do."),
        h("details", { open: body.querySelector("details")?.open ?? !!(design.split || design.margin || design.min_gain || design.weight || design.pre) },
          h("summary", null, "Split, margin and units"),
          h("div.fields", null,
            typed("Planned split", "split", "Even"), typed("Loss accepted", "margin", "None"), typed("Least gain that matters", "min_gain", "2%"),
            column("One unit is", "unit", columns), column("Weight", "weight", measures),
            pick("Before the test", "pre", [["", "None"], ...named(measures.map(({ name }) => name))], without))),
      ]);
  }

  /** Null leaves it to the run. */
  function value() {
    if (!isEdited && (error || !design.by)) return null;
    const own = isEdited || design.by ? { table: current().name } : {};
    const said = [...design.lower_is_better, ...design.higher_is_better, ...unsure];
    const usual = [...design.metrics, ...design.guardrails].filter((name) => !said.includes(name));
    if (design.by) return { ...design, ...own, higher_is_better: [...design.higher_is_better, ...usual], settled: true };
    return { ...(design.metrics.length && { metrics: design.metrics.slice(0, 1), ...own }), settled: true };
  }

  draw();
  const element = [
    h("h2", null, "The experiment"),
    problem
      ? h("p.notice", { "data-status": error ? "failed" : "waiting" }, error && "The model could not read it. ", problem, " You can set it here.")
      : h("p.faint", null, isSkipped ? "Set it here, or leave this as it is and the run will read it." : design.by ? "Your question was read as a comparison of arms. Change whatever is wrong: the run uses what you see here." : "None was read in your question. The team starts from what stands out in the tables."),
    body,
  ];
  return { element, value, isEdited: () => isEdited };
}
