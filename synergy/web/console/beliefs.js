// Each member's beliefs, turn by turn.
import { count, empty, fill, h, spaced } from "./dom.js";
import { colleagues } from "./timeline.js";

export function beliefsView(page) {
  const [members, list] = [h("div.chips", { role: "group", "aria-label": "Member" }), h("div")];
  const element = h("section.view", null, members, list);
  let chosen, drawn;
  const turnsOf = (name) => page.moments.filter((moment) => moment.reply && moment.by === name);
  const buttons = page.run.members.map(({ name }) =>
    [name, h("button", { onclick: () => ((chosen = name), update()) })]);
  fill(members, buttons.map(([, button]) => button));

  function update() {
    const shown = chosen ?? page.moments.find((moment) => moment.reply)?.by;
    if (drawn === `${shown} ${page.moments.length}`) return;
    drawn = `${shown} ${page.moments.length}`;
    for (const [name, button] of buttons) {
      button.ariaPressed = name === shown;
      fill(button, page.avatar(name), name, h("small", null, count(turnsOf(name).length, "turn")));
    }
    const turns = turnsOf(shown);
    const replaced = new Map(turns.map(({ reply }) => [reply.replaces?.claim, reply.turn]));
    fill(list, turns.length
      ? h("ol.history", null, turns.map((turn) => belief(turn, replaced, page)))
      : empty("No beliefs yet", h("p", null, `${shown ?? "A member"} will state some in its first turn.`)));
  }

  return { element, update };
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
