// Before a run: how each table and the experiment were read.
import { call } from "./api.js";
import { designForm } from "./design.js";
import { count, fill, h, loading, number, table } from "./dom.js";
import { uploads } from "./files.js";

const ROLES = { flag: "yes or no", label: "group or label", prose: "free text", measure: "number", choices: "list of choices" };

/** `brief` gives the scenario, the problem and the inputs. `changed` is called when `isDue` may have. */
export function readingPanel(docs, limits, brief, changed) {
  const [tables, experiment] = [h("div.reading", { "aria-live": "polite" }), h("section.card", { hidden: true, tabindex: -1 })];
  const element = h("div.reading", { hidden: true }, tables, experiment);
  const sheets = { files: () => docs.files().filter(({ name }) => limits.tables.some((end) => name.toLowerCase().endsWith(end))) };
  let hasTables = false, read = [], design, work, tablesRead;

  async function look(problem) {
    const [files] = await uploads(limits, sheets);
    return call("runs/preview", { ...brief(), problem, docs: files });
  }

  function readTables() {
    const now = sheets.files();
    if (now.length === read.length && now.every((file) => read.includes(file))) return;
    [read, hasTables, design, tablesRead] = [now, now.length > 0, null, null];
    [element.hidden, experiment.hidden] = [!hasTables, true];
    changed();
    if (!hasTables) return;
    fill(tables, loading("the tables"));
    work = look(null).then(
      (found) => read === now && show(found),
      (error) => read === now && fill(tables, h("p.problem", null, error.message)));
  }

  function show(found) {
    [tablesRead, hasTables] = [found, found.tables.length > 0];
    fill(tables,
      found.skipped.map((text) => h("p.notice", { "data-status": "failed" }, text, " The run would leave it out.")),
      found.tables.map((one) => card(one, found.tables.length < 3)),
      found.notes.map((text) => h("p.notice", null, text)));
    changed();
  }

  async function readExperiment() {
    if (!hasTables) return;
    const [files, before] = [read, brief().problem];
    experiment.hidden = false;
    const skip = h("button", { type: "button" }, "Set it myself");
    const skipped = new Promise((done) => (skip.onclick = () => done({ ...tablesRead, isSkipped: true })));
    fill(experiment, h("div.spread", null, h("p.loading", { role: "status" }, "The model is reading your question…"), tablesRead && skip));
    const found = await Promise.race([look(before), skipped]).catch((error) => ((experiment.hidden = true), Promise.reject(error)));
    if (files !== read) return;
    show(found);
    design = hasTables ? designForm(found) : null;
    experiment.hidden = !design;
    fill(experiment, design?.element);
    if (before !== brief().problem) outdate();
    changed();
    experiment.focus({ preventScroll: true });
    experiment.scrollIntoView({ block: "nearest" });
  }

  /** The question has changed. What a person has set stays. */
  function outdate() {
    if (design && !design.isEdited()) [design, experiment.hidden] = [null, true];
  }

  return {
    element, readTables, readExperiment, outdate,
    ready: () => work,
    isDue: () => hasTables && !design,
    experiment: () => design?.value() ?? null,
  };
}

function card({ file, rows, noun, columns, sample }, open) {
  const described = ({ name, role, held, blanks, doubt }) =>
    [name, ROLES[role] ?? role, [doubt || held, blanks && `; blank in ${number(blanks)}`].filter(Boolean).join("")];
  return h("details.card.sheet", { open: open && columns.length <= 12 },
    h("summary", null, h("strong", null, file), " ", h("small", null, `${number(rows)} ${noun}, ${count(columns.length, "column")}`)),
    table(`Columns of ${file}`, ["Column", "Read as", "Holds"], columns.map(described), { stacks: true }),
    h("details", null, h("summary", null, "First rows"), table(`First rows of ${file}`, sample.columns, sample.rows)));
}
