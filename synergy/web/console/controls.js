// Stopping a run, and the request of one that waits or has stopped.
import { call } from "./api.js";
import { capital, draft, field, fill, form, h, write } from "./dom.js";
import { filePicker, limit, uploads } from "./files.js";
import { replacements } from "./result.js";

export function controls(page) {
  const stop = form("stop", () => call(`${page.path}/stop`, {}), h("button", null, "Stop"));
  const request = h("section.request", { "aria-label": "What the run needs", "aria-live": "polite" });
  // These outlast a request, since another tab may answer it while a person is typing here.
  const typed = {
    answer: draft(`answer:${page.id}:${page.run.started_at}`, h("textarea", { rows: 2 })),
    docs: filePicker("Documents and tables", limit(page.uploads), page.uploads.docs),
    isSending: false,
  };
  let shown;

  /** What was typed is cleared only once the server has it. */
  async function resume(body, { withWords, withDocs = true, opening }) {
    typed.isSending = true;
    try {
      const [docs] = withDocs ? await uploads(page.uploads, typed.docs) : [[]];
      const answer = [opening, withWords && typed.answer.value.trim()].filter(Boolean).join("\n") || null;
      await call(`${page.path}/resume`, { ...body, docs, answer });
      if (withWords) write(typed.answer, "");
      if (withDocs) typed.docs.clear();
    } finally {
      typed.isSending = false;
      update();
    }
  }

  function update() {
    const { status, waiting, stop_reason, limits } = page.run;
    stop.hidden = status !== "running";
    const key = JSON.stringify([status, waiting?.id, stop_reason, limits]);
    if (key === shown || typed.isSending) return;
    shown = key;
    const [wasTyping, hadFocus] = [document.activeElement === typed.answer, request.contains(document.activeElement)];
    const card = waiting?.kind === "replace" ? replacement : waiting ? pause : ["stopped", "failed"].includes(status) && resumption;
    const takesWords = card === pause && !page.run.asked_by;
    request.dataset.status = card ? status : "waiting";
    fill(request, card && card(page, typed, resume), !takesWords && typed.answer.value.trim() && unsent(page, typed));
    if (wasTyping && typed.answer.isConnected) typed.answer.focus();
    else if (hadFocus) document.querySelector("#main").focus();
  }

  return { stop, request, update };
}

function pause(page, typed, resume) {
  const { waiting, asked_by, proposed, ruling, ruled } = page.run;
  const [isTurn, isDecision] = [waiting.kind === "turn", waiting.kind === "decision"];
  const options = waiting.options.map((option) => h("label.option", null,
    h("input", { type: "radio", name: "option", value: option, checked: option === proposed }),
    option, option === proposed && h("small", null, "proposed")));
  const choice = options.length && h("fieldset.chips", { onchange: relabel }, h("legend", null, "Your choice"), options);
  const chosen = () => (choice && choice.querySelector(":checked")?.value) || null;
  const yes = h("button.primary", { value: "yes" }, isTurn ? "Send answer" : "Approve");
  const warning = h("p.notice", { "data-status": "disputed", hidden: true });

  function relabel() {
    if (!isDecision) return;
    yes.textContent = chosen() === proposed ? "Approve" : `Choose ${chosen()}`;
    warning.hidden = !ruled || chosen()?.toLowerCase() === ruled.toLowerCase();
    fill(warning, h("strong", null, `The rules disagree with ${chosen()}. `), `They recommend ${ruling}.`);
  }

  function send(button) {
    const body = { pause: waiting.id, approve: button === "yes" };
    if (body.approve && isDecision && chosen() !== proposed) body.choice = chosen();
    const opening = body.approve && !isDecision && chosen();
    if (body.approve && isTurn && !opening && !typed.answer.value.trim()) throw new Error("Write your answer, or pass.");
    return resume(body, { opening, withWords: !asked_by && (body.approve || !isTurn) });
  }

  const words = field(isTurn ? "Your answer" : "Measurements, corrections or objections", typed.answer);
  const inChat = () => page.chat.begin(`@${asked_by} `);
  const details = waiting.details && h("p.prose", null, waiting.details);
  const isFolded = isTurn || (isDecision && waiting.details.length > 300);
  const hasMore = (!isTurn && typed.answer.value) || typed.docs.files().length;
  const card = form("pause", send,
    h("h2", null, waiting.text),
    details && isFolded ? h("details", null, h("summary", null, isTurn ? "Your briefing" : "The reason"), details) : details,
    isTurn && !asked_by && words,
    !asked_by && choice,
    warning,
    !asked_by && h("details", { open: !!hasMore },
      h("summary", null, isTurn ? "Add documents" : "Add a comment, measurements or documents"),
      !isTurn && words,
      typed.docs.element),
    h("div.actions", null,
      asked_by ? h("button.primary", { type: "button", onclick: inChat }, `Reply to ${asked_by} in the chat`) : yes,
      h("button", { value: "no" }, isTurn ? "Pass" : "Refuse")));
  // Enter on an option would press the first button, and so decide.
  card.addEventListener("keydown", (event) => event.key === "Enter" && event.target.type === "radio" && event.preventDefault());
  relabel();
  return card;
}

function replacement(page, typed, resume) {
  const { id, text, details } = page.run.waiting;
  return form("pause", (button) => resume({ pause: id, approve: button === "yes" }, { withDocs: false }),
    h("h2", null, text),
    replacements(details),
    h("div.actions", null, h("button.primary", { value: "yes" }, "Replace"), h("button", { value: "no" }, "Keep both")));
}

function resumption(page, typed, resume) {
  const { status, stop_reason: reason, limit_reached: reached, limits } = page.run;
  const range = reached === "cost" ? { step: "any", value: 2 * limits.cost } : { value: Math.ceil(2 * limits[reached]) };
  const raised = reached && h("input", { type: "number", required: true, ...range });
  return form("pause", () => resume(raised ? { [`max_${reached}`]: raised.valueAsNumber } : {}, {}),
    h("h2", null, status === "failed" ? "The run failed" : "The run has stopped"),
    h("p", null, capital(reason ?? "").replace(/\.?$/, "."), " Nothing is lost."),
    raised && field(`New limit on ${reached}`, raised),
    h("details", { open: typed.docs.files().length > 0 }, h("summary", null, "Add documents"), typed.docs.element),
    h("div.actions", null, h("button.primary", null, "Resume")));
}

function unsent(page, { answer }) {
  const done = () => (write(answer, ""), element.remove());
  const element = h("div.pause", null,
    field("The run has moved on, and this was not sent", answer),
    h("div.actions", null,
      h("button", { onclick: () => (page.chat.begin(answer.value), done()) }, "Move it to the chat"),
      h("button", { onclick: done }, "Discard")));
  return element;
}
