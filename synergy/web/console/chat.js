// The chat beside a run. A line says that a change is made only if the run's standing does.
import { call } from "./api.js";
import { draft, fill, h, named, remembered, write } from "./dom.js";
import { replacements } from "./result.js";

const OPENERS = ["Why?", "What would change your mind?", "Who is here?"];
const KEPT = 100;
const ANSWER = /^\/(approve|refuse)[.,:!]?(?:\s+(.*))?$/is;
const STATES = {
  open: "Nothing has changed yet.",
  dropped: "Not confirmed, so nothing was changed.",
  sending: "Confirming…",
  unknown: "No answer came. If it was stored, the memo lists it under What changed.",
  inbox: "Sent. The run will hear it before its next turn.",
  sent: "Sent to the run.",
};

export function chatPanel(page) {
  const key = `chat:${page.id}:${page.run.started_at}`;
  const talk = remembered("session", key) ?? { chat: null, lines: [] };
  const outcomes = new Map();
  for (const said of talk.lines) if (said.state === "sending") said.state = "unknown";
  const log = h("div.lines", { role: "log", "aria-label": "Messages" }, talk.lines.map(line));
  const busy = h("p.loading", { hidden: true }, "Reading…");
  const input = draft(key, h("textarea", { rows: 2, "aria-label": "Message", placeholder: "Ask, correct, or @name…", onkeydown }));
  const composer = h("form.composer", { onsubmit: (event) => (event.preventDefault(), say(input.value)) },
    input, h("button.primary", null, "Send"));
  const scroller = h("div.body", null,
    h("p.faint", null, "Ask about the memo, correct a fact, or give a member a task. A change is shown before it is made."),
    log, busy);
  const element = h("aside.chat", { "aria-label": "Chat" },
    h("header", null, h("h2", null, "Chat")), scroller,
    h("div.chips", null,
      OPENERS.map((text) => h("button.small", { onclick: () => say(text) }, text)),
      page.run.members.map(({ name }) => h("button.small", { onclick: () => begin(`@${name} `) }, `@${name}`))),
    composer);
  const save = () => page.signal.aborted || remembered("session", key, talk);
  const toTheEnd = () => requestAnimationFrame(() => (scroller.scrollTop = scroller.scrollHeight));
  let wasVisible;

  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  }

  function line(said) {
    const { kind, text, to, reading, claims = [], replaces = [] } = said;
    const evidence = [...new Set(claims)].slice(0, 8).map((id, n) =>
      h("button.small", { onclick: () => page.evidence.showClaim(id) }, `Evidence ${n + 1}`));
    const rows = text.split("\n").filter((row) => row.trim());
    if (said.state) outcomes.set(said, h("div.outcome"));
    return h("div.line", { "data-kind": kind },
      to && h("strong", null, named(to)),
      reading && !replaces.length && h("small", null, "Read as ", h("code", null, reading)),
      replaces.length
        ? replacements(text).map((shown, n) => [
          h("p", null, replaces[n]?.is_sure ? "This reads as a correction." : "Does this replace the old one?"),
          shown,
        ])
        : rows.map((row) => h(/^\s/.test(row) ? "p.prose.inset" : "p.prose", null, row.replace(/^ {1,2}/, ""))),
      replaces.length && said.typed !== replaces[0].new && h("small", null, `You said: ${said.typed}`),
      evidence.length && h("div.chips", null, evidence),
      outcomes.get(said));
  }

  function outcome(said) {
    if (said.state !== "stored") return STATES[said.state];
    const change = page.run.changes.find(({ id }) => id === said.change);
    if (!change) return "Stored.";
    if (change.is_undone) return "This was undone.";
    if (change.is_tested) return "Done.";
    return page.run.status === "running"
      ? "Stored. What rests on it is being tested again…"
      : "Stored, but not all that rests on it has been tested again. Resume the run.";
  }

  function choices(said) {
    const button = (tag, label, onclick) => h(tag, { onclick }, label);
    return h("div.actions", null,
      button("button.primary", said.replaces.length ? "Replace" : "Go ahead", () => confirm(said, false)),
      said.replaces.length && button("button", "Keep both", () => confirm(said, true)),
      button("button", "Cancel", () => (settle(said, "dropped"), input.focus())));
  }

  function update() {
    for (const [said, place] of outcomes) {
      const text = outcome(said);
      if (place.firstChild?.textContent === text) continue;
      place.dataset.state = said.state;
      fill(place, h("span", null, text),
        said.state === "open" && choices(said),
        text === "Done." && [" ", h("a", { href: `#/runs/${page.id}/memo`, onclick: page.toTheTop }, "See what changed")]);
    }
    if (wasVisible !== (wasVisible = input.checkVisibility())) toTheEnd();
  }

  function settle(said, state) {
    said.state = state;
    save();
    update();
  }

  function add(said) {
    log.append(line(said));
    talk.lines = [...talk.lines, said].slice(-KEPT);
    save();
    update();
    toTheEnd();
  }

  /** Back into the box, before whatever has been typed since. */
  function giveBack(problem) {
    if (!input.value.includes(talk.unanswered)) write(input, [talk.unanswered, input.value].filter(Boolean).join("\n"));
    talk.unanswered = null;
    add({ kind: "error", text: problem });
  }

  async function say(typed) {
    const text = typed.trim();
    if (!text || composer.ariaBusy === "true") return;
    [composer.ariaBusy, busy.hidden, talk.unanswered] = ["true", false, text];
    if (typed === input.value) write(input, "");
    for (const said of talk.lines) if (said.state === "open") said.state = "dropped";
    add({ kind: "own", text });
    try {
      const command = text.match(ANSWER);
      const said = await (command ? answerPause(command) : exchange(text));
      talk.unanswered = null;
      add(said);
    } catch (error) {
      if (!page.signal.aborted) giveBack(error.message);
    }
    [composer.ariaBusy, busy.hidden] = ["false", true];
  }

  async function exchange(text) {
    const reply = await call(`${page.path}/chat`, { text, chat: talk.chat });
    talk.chat = reply.chat;
    return { ...reply, kind: "reply", typed: text, state: reply.needs_confirmation && "open" };
  }

  async function answerPause([, name, answer]) {
    // The empty id matches no pause, so one that this page has not shown is not answered.
    const pause = page.run.waiting?.id ?? "";
    await call(`${page.path}/resume`, { pause, approve: name.toLowerCase() === "approve", answer });
    return { kind: "note", text: STATES.sent };
  }

  async function confirm(said, keep_both) {
    const [wasLive, known] = [page.run.status === "running", page.run.changes.map(({ id }) => id)];
    settle(said, "sending");
    scroller.focus({ preventScroll: true });
    try {
      const { changes } = await page.change("chat/confirm", { chat: said.chat, reading: said.reading, keep_both });
      said.change = changes.findLast(({ id }) => !known.includes(id))?.id;
      settle(said, said.change ? "stored" : wasLive ? "inbox" : "sent");
      if (said.change) page.toTheTop();
    } catch (error) {
      said.state = error.status < 500 ? "dropped" : "unknown";
      talk.unanswered = said.typed;
      giveBack(error.message);
    }
  }

  function begin(text) {
    if (!input.checkVisibility()) location.hash = `#/runs/${page.id}/chat`;
    const isAddress = text.startsWith("@");
    write(input, isAddress ? text + input.value.replace(/^@\S+ ?/, "") : [input.value, text].filter(Boolean).join("\n"));
    setTimeout(() => input.focus(), 50); // Once that tab is shown.
  }

  scroller.tabIndex = -1;
  if (talk.unanswered) giveBack("The page was left before the reply came.");
  return { element, begin, update };
}
