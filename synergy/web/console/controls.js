// Stopping a run, and the request of one that waits or has stopped.
import { call } from "./api.js";
import { capital, field, fill, form, h } from "./dom.js";
import { filePicker, limit, uploads } from "./files.js";

export function controls(page) {
  const stop = form("stop", () => call(`${page.path}/stop`, {}), h("button", null, "Stop"));
  const report = h("a.button", { href: `/api/${page.path}/report`, target: "_blank" }, "Report");
  const request = h("section.request", { "aria-label": "What the run needs", "aria-live": "polite" });
  let shown;

  function update() {
    const { status, waiting, stop_reason } = page.run;
    stop.hidden = status !== "running";
    const key = JSON.stringify([status, waiting?.id, stop_reason]);
    if (key === shown) return; // The person may be typing.
    shown = key;
    request.dataset.status = status;
    fill(request, waiting ? pause(page) : ["stopped", "failed"].includes(status) && resumption(page));
  }

  return { buttons: h("div.actions", null, stop, report), request, update };
}

const documents = (page) => filePicker("Documents and tables", limit(page.uploads), page.uploads.docs);

function pause(page) {
  const { waiting, asked_by } = page.run;
  const isTurn = waiting.kind === "turn";
  const answer = h("textarea", { rows: 2 });
  const options = waiting.options.map((option) => h("option", null, option));
  const choice = h("select", null, h("option", { value: "" }, isTurn ? "None" : "As proposed"), options);
  const docs = documents(page);

  async function send(button) {
    const text = [choice.value, answer.value.trim()].filter(Boolean).join("\n");
    if (isTurn && button === "yes" && !text) throw new Error("Write your answer, or pass.");
    const [files] = await uploads(page.uploads, docs);
    const said = isTurn && button === "no" ? null : text || null;
    await call(`${page.path}/resume`, { pause: waiting.id, approve: button === "yes", answer: said, docs: files });
  }

  const words = field(isTurn ? "Your answer" : "Measurements, corrections or objections", answer);
  const inChat = () => page.chat.begin(`@${asked_by} `);
  const details = waiting.details && h("p.prose", null, waiting.details);
  return form("pause", send,
    h("h2", null, waiting.text),
    isTurn ? details && h("details", null, h("summary", null, "Your briefing"), details) : details,
    isTurn && !asked_by && words,
    !asked_by && h("details", null,
      h("summary", null, isTurn ? "Add documents" : "Add measurements or documents", options.length && ", or choose"),
      !isTurn && words,
      options.length && field("Your choice", choice),
      docs.element),
    h("div.actions", null,
      asked_by
        ? h("button.primary", { type: "button", onclick: inChat }, `Reply to ${asked_by} in the chat`)
        : h("button.primary", { value: "yes" }, isTurn ? "Send answer" : "Approve"),
      h("button", { value: "no" }, isTurn ? "Pass" : "Refuse")));
}

function resumption(page) {
  const { status, stop_reason: reason, limit_reached: reached, limits } = page.run;
  const range = reached === "cost" ? { min: 0, step: "any", value: 2 * limits.cost } : { min: 1, value: Math.ceil(2 * limits[reached]) };
  const raised = reached && h("input", { type: "number", required: true, ...range });
  const docs = documents(page);

  async function send() {
    const [files] = await uploads(page.uploads, docs);
    await call(`${page.path}/resume`, { docs: files, ...(raised && { [`max_${reached}`]: raised.valueAsNumber }) });
  }

  return form("pause", send,
    h("h2", null, status === "failed" ? "The run failed" : "The run has stopped"),
    h("p", null, capital(reason ?? "").replace(/\.?$/, "."), " Nothing is lost."),
    raised && field(`New limit on ${reached}`, raised),
    h("details", null, h("summary", null, "Add documents"), docs.element),
    h("div.actions", null, h("button.primary", null, "Resume")));
}
