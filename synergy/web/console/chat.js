// The chat beside a run.
import { call } from "./api.js";
import { fill, h, named, remembered } from "./dom.js";

const OPENERS = ["Who is here?", "What can you do?", "Why?"];
const KEPT = 100;
const ANSWER = /^\/(approve|refuse)[.,:!]?(?:\s+(.*))?$/is;

export function chatPanel(page) {
  const key = `chat:${page.id}:${page.run.started_at}`;
  const talk = remembered("session", key) ?? { chat: null, lines: [] };
  const log = h("div.lines", { role: "log", "aria-label": "Messages" }, talk.lines.map(line));
  const next = h("div.next");
  const input = h("textarea", { rows: 2, "aria-label": "Message", placeholder: "Ask, tell, or @name…", onkeydown });
  const composer = h("form.composer", { onsubmit: (event) => (event.preventDefault(), say(input.value)) },
    input, h("button.primary", null, "Send"));
  const scroller = h("div.body", null,
    h("p.faint", null, "Ask what the team knows and why, correct it, or give a member a task. A change is shown before it is made."),
    log, next);
  const element = h("aside.chat", { "aria-label": "Chat" },
    h("header", null, h("h2", null, "Chat")), scroller,
    h("div.chips", null,
      OPENERS.map((text) => h("button.small", { onclick: () => say(text) }, text)),
      page.run.members.map(({ name }) => h("button.small", { onclick: () => begin(`@${name} `) }, `@${name}`))),
    composer);

  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  }

  function line({ kind, text, to, reading, claims = [] }) {
    const evidence = [...new Set(claims)].slice(0, 8).map((id, n) =>
      h("button.small", { onclick: () => page.evidence.showClaim(id) }, `Evidence ${n + 1}`));
    return h("div.line", { "data-kind": kind },
      to && h("strong", null, named(to)),
      reading && h("small", null, "Read as ", h("code", null, reading)),
      text.split("\n").map((row) => h(/^\s/.test(row) ? "p.prose.inset" : "p.prose", null, row.replace(/^ {1,2}/, ""))),
      evidence.length && h("div.chips", null, evidence));
  }

  function add(said, ...then) {
    log.append(line(said));
    fill(next, then);
    talk.lines = [...talk.lines, said].slice(-KEPT);
    remembered("session", key, talk);
    scroller.scrollTop = scroller.scrollHeight;
  }

  async function say(typed) {
    const text = typed.trim();
    if (!text || composer.ariaBusy === "true") return;
    composer.ariaBusy = "true";
    if (typed === input.value) input.value = "";
    add({ kind: "own", text }, h("p.loading", null, "Reading…"));
    try {
      const command = text.match(ANSWER);
      await (command ? answerPause(command) : exchange(text));
    } catch (error) {
      add({ kind: "error", text: error.message });
      input.value ||= text;
    }
    composer.ariaBusy = "false";
  }

  async function exchange(text) {
    const reply = await call(`${page.path}/chat`, { text, chat: talk.chat });
    talk.chat = reply.chat;
    add({ ...reply, kind: "reply" }, reply.needs_confirmation && h("div.actions", null,
      h("button.primary", { onclick: confirm }, "Go ahead"),
      h("button", { onclick: () => settle("Nothing was changed.") }, "Cancel")));
    if (document.activeElement === input && !input.value) next.querySelector("button")?.focus();
  }

  async function answerPause([, name, answer]) {
    // The empty id matches no pause, so one that this page has not shown is not answered.
    const pause = page.run.waiting?.id ?? "";
    await call(`${page.path}/resume`, { pause, approve: name.toLowerCase() === "approve", answer });
    settle("Done. The run has it.");
  }

  async function confirm() {
    const isLive = page.run.status === "running";
    fill(next);
    await call(`${page.path}/chat/confirm`, { chat: talk.chat }).then(
      () => settle(isLive ? "The run will hear it before its next turn." : "Done. The run has it."),
      (error) => settle(error.message, "error"));
  }

  function settle(text, kind = "note") {
    add({ kind, text });
    input.focus();
  }

  function begin(text) {
    if (!input.checkVisibility()) location.hash = `#/runs/${page.id}/chat`;
    input.value = text;
    setTimeout(() => input.focus(), 50); // Once that tab is shown.
  }

  requestAnimationFrame(() => (scroller.scrollTop = scroller.scrollHeight));
  return { element, begin };
}
