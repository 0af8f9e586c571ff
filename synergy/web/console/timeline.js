// The turns, and what happened between them, in order.
import { legend } from "./claims.js";
import { capital, count, fill, h, named, spaced } from "./dom.js";

const AT_ONCE = 50;
export const LABELS = {
  problem: () => "The problem",
  summary: (m) => `${m.by} sums up ${spaced(m.title)}`,
  solver: (m) => (m.by ? `${m.by} asks: ${m.title}` : m.title),
  dispute: (m) => `Dispute on ${m.title}`,
  ruling: (m) => `${m.by} on ${m.title}`,
  retraction: (m) => `${named(m.by)} withdrew a claim${m.title && `: ${m.title}`}`,
  option: (m) => capital(m.title),
  decision: (m) => `Decision: ${m.title}`,
  conclusion: (m) => `${m.by}'s synthesis and priorities`,
  person: (m) => `${named(m.by)}: ${m.title}`,
  tool: (m) => (m.by ? `${m.by} called ${m.title}` : m.title),
  inner_turn: (m) => m.by,
  note: () => "Note",
};

export function timelineView(page) {
  const [list, pending] = [h("div.moments", { role: "log", "aria-label": "Turns" }), h("div.moments")];
  const earlier = h("button.earlier", { onclick: showEarlier, hidden: true });
  const element = h("section.view", { tabindex: -1 },
    h("div.hint", null, "Click a sentence to see what it rests on.", legend()), earlier, list, pending);
  let from, to, waitingFor;
  const cards = (start, end) => page.moments.slice(start, end).map((m) => card(m, page));

  function showEarlier() {
    list.prepend(...cards(0, from));
    from = 0;
    earlier.hidden = true;
    element.focus();
  }

  function update() {
    const isFirst = to === undefined;
    const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 80;
    if (isFirst) {
      from = to = Math.max(0, page.moments.length - AT_ONCE);
      earlier.hidden = !from;
      earlier.textContent = `Show ${count(from, "earlier step")}`;
    }
    const now = JSON.stringify(working(page.run));
    if (to === page.moments.length && now === waitingFor) return;
    list.append(...cards(to));
    [to, waitingFor] = [page.moments.length, now];
    fill(pending, progress(page));
    if (isFirst ? from || page.run.status !== "finished" : isAtEnd) {
      requestAnimationFrame(() => (element.scrollTop = element.scrollHeight));
    }
  }

  return { element, update };
}

export const progress = (page) => working(page.run).map(([who, text]) =>
  h("p.pending", null, who && page.avatar(who), h("span.loading", null, text)));

function working({ status, is_loading, open_turns, boss }) {
  if (status !== "running") return [];
  if (is_loading) return [[null, "Loading the models and reading the documents…"]];
  if (!open_turns.length) return [[boss.name, `${boss.name} is working out the next step…`]];
  return open_turns.map(({ member, task }) => [member, `${member} is working on: ${task}`]);
}

function card(moment, page) {
  const { kind, title, text, points, proof } = moment;
  const { prose, sentence } = page.claims;
  if (kind === "turn") return turn(moment, page);
  if (kind === "phase") return h("h2.phase", null, spaced(title), h("small", null, text.map(sentence)));
  const label = LABELS[kind]?.(moment) ?? title;
  return h("article.moment", { "data-kind": kind },
    h("header.spread", null,
      h("h3", null, label),
      proof.length && h("button.small", { onclick: () => page.evidence.showProof(label, proof) }, "Proof")),
    moment.ruling && h("p.notice", { "data-status": "disputed" }, h("strong", null, "The rules disagree. "), `They recommend ${moment.ruling}.`),
    prose(text),
    points.length && h(kind === "conclusion" ? "ol" : "ul", null, points.map((p) => h("li", null, p.map(sentence)))));
}

function turn({ by, title, text, reply }, page) {
  const { prose } = page.claims;
  const role = page.run.members.find((member) => member.name === by)?.title;
  const part = (name, ...content) => [h("dt", null, name), h("dd", null, content)];
  return h("article.moment", { "data-kind": "turn" },
    h("header.speaker", null,
      page.avatar(by),
      h("h3", null, by, " ", h("small", null, role !== by.toLowerCase() && role)),
      h("small", null, `Turn ${reply.turn}`)),
    h("p.task", null, title),
    h("dl", null,
      part("My Beliefs", prose([reply.belief]), colleagues(reply)),
      part("Response", prose(text)),
      part("Future Work", reply.future_work.length
        ? reply.future_work.map((work) => h("p", null, work))
        : h("p.faint", null, "None."))));
}

export const colleagues = (reply) =>
  Object.entries(reply.colleagues).map(([name, view]) => h("p.faint", null, `About ${name}: ${view}`));
