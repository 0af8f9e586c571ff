// Each member's beliefs, turn by turn.
import { count, empty, fill, h, spaced } from "./dom.js";
import { colleagues, LABELS } from "./timeline.js";

const JUDGEMENTS = ["summary", "ruling", "decision", "conclusion"];

export function beliefsView(page) {
  const [members, list] = [h("div.chips", { role: "group", "aria-label": "Member" }), h("div")];
  const element = h("section.view", null, members, list);
  let chosen, drawn;
  const { boss } = page.run;
  // The boss takes no turns. What it holds is in its summaries, rulings and decisions.
  const turnsOf = (name) => page.moments.filter(({ by, reply, kind }) => by === name && (reply || JUDGEMENTS.includes(kind)));
  const buttons = [boss, ...page.run.members].filter(Boolean).map(({ name }) =>
    [name, h("button", { onclick: () => ((chosen = name), update()) })]);
  fill(members, buttons.map(([, button]) => button));

  function update() {
    const shown = chosen ?? page.moments.find((moment) => moment.reply)?.by;
    if (drawn === `${shown} ${page.moments.length}`) return;
    drawn = `${shown} ${page.moments.length}`;
    for (const [name, button] of buttons) {
      button.ariaPressed = name === shown;
      fill(button, page.avatar(name), name, h("small", null, name === boss?.name ? "leads" : count(turnsOf(name).length, "turn")));
    }
    const turns = turnsOf(shown);
    const replaced = new Map(turns.map(({ reply }) => [reply?.replaces?.claim, reply?.turn]));
    fill(list, turns.length
      ? h("ol.history", null, turns.map((turn) => (turn.reply ? belief(turn, replaced, page) : judgement(turn, page))))
      : empty("No beliefs yet", h("p", null, `${shown ?? "A member"} has stated none so far.`)));
  }

  return { element, update };
}

function judgement(moment, { claims }) {
  return h("li", null,
    h("small", null, LABELS[moment.kind](moment)),
    claims.prose(moment.text),
    moment.points.length && h("ol", null, moment.points.map((point) => h("li", null, point.map(claims.sentence)))));
}

function belief({ title, reply }, replaced, page) {
  const { prose, sentence } = page.claims;
  const changes = (label, terms) => terms.length > 0 &&
    h("details", { open: terms.length < 8 },
      h("summary", null, `${label} ${count(terms.length, "belief")}`),
      h("ul", null, terms.map((term) => h("li", null, sentence(term)))));
  const later = replaced.get(reply.belief.claim);
  return h(later ? "li.past" : "li", null,
    h("small", null, `Turn ${reply.turn} · ${spaced(reply.phase)} · ${title}`),
    prose([reply.belief]),
    reply.choice && h("p", null, "Favours ", h("strong", null, reply.choice), "."),
    reply.replaces && h("p.faint", null, "Before, it held: ", sentence(reply.replaces)),
    later && h("p.faint", null, `It changed its mind in turn ${later}.`),
    changes("Took on", reply.gained),
    changes("Gave up", reply.dropped),
    colleagues(reply));
}
