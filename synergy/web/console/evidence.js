// The panel that shows what a claim rests on: its passages, or its proof as a tree.
import { call } from "./api.js";
import { origin } from "./claims.js";
import { badge, h, load, named } from "./dom.js";
import { queryAndRows } from "./rows.js";

export function evidencePanel(page) {
  const body = h("div.body");
  const back = h("button.quiet", { onclick: () => (trail.pop(), render()) }, "← Back");
  const title = h("h2", { tabindex: -1, id: "evidence-title" }, "Evidence");
  const element = h("dialog.evidence", { "aria-labelledby": title.id },
    h("header.spread", null, title, h("div.actions", null, back, h("button", { onclick: close }, "Close"))),
    body);
  let trail = [], opener;

  function show(entry) {
    if (!element.contains(document.activeElement)) [trail, opener] = [[], document.activeElement];
    trail.push(entry);
    // On a phone it covers the page, so the keyboard must not reach what is behind it.
    if (!element.open) matchMedia("(max-width: 900px)").matches ? element.showModal() : element.show();
    render();
  }

  function render() {
    back.hidden = trail.length < 2;
    load(body, "the evidence", trail.at(-1).render);
    title.focus();
  }

  function close() {
    element.close();
    opener?.focus();
  }

  addEventListener("keydown", (event) => event.key === "Escape" && element.open && close(), { signal: page.signal });
  return {
    element,
    showClaim: (id) => show({ id, render: async () => claim(await call(`${page.path}/claims/${id}`), page, close) }),
    showSources: (label, sources) => show({
      render: async () => [!sources.some(({ text }) => text === label) && h("p.lead", null, label), sources.map((source) => cited(source, page))],
    }),
    showProof: (label, steps) => show({ render: async () => [h("p.lead", null, label), tree(steps, page)] }),
    update(changed) {
      if (element.open && changed[trail.at(-1).id]) load(body, "the evidence", trail.at(-1).render);
    },
  };
}

function claim(found, page, close) {
  const section = (name, items) => items.length > 0 && [h("h3", null, name), items];
  const said = ({ id, text, by }) =>
    h("p", null, page.claims.sentence({ text, claim: id }), " ", h("small", null, named(by)));
  const rivals = found.conflicts.flatMap(({ claims }) => claims.filter(({ id }) => id !== found.id));
  const isOpen = found.status !== "retracted" && page.run.members.length;
  return [
    h("p.lead", null, found.text),
    h("p.facts", null, badge(found.status), " ", origin(found)),
    section("In conflict with", rivals.map(said)),
    found.proof.length && [h("h3", null, "Proof"), tree(found.proof, page)],
    section(found.status === "assumed" ? "Nearest sources, which do not say it" : "Sources", found.sources.map((source) => cited(source, page))),
    section("The evidence that came with it", found.grounds.map(said)),
    found.logic && h("details", null, h("summary", null, "As logic"), h("pre", null, found.logic)),
    found.notes.map((note) => h("p.faint", null, note)),
    isOpen && h("button", { onclick: () => (close(), page.chat.begin(found.text)) }, "Correct it in the chat"),
  ];
}

const cited = (source, page) => [passage(source), queryAndRows(source, page.path)];

function passage({ kind, source, text, date }) {
  return h("figure", null,
    h("blockquote", null, text),
    h("figcaption", null, h("span.kind", null, kind), " ", source, date && ` (${date})`));
}

/** Conclusions first. A step that is used twice is unfolded once. */
function tree(steps, page) {
  const used = new Set(steps.flatMap((step) => step.premises));
  const unfolded = new Set();

  function branch(place) {
    const step = steps[place];
    const isNew = !unfolded.has(place);
    unfolded.add(place);
    const hasLogic = step.logic && step.logic.replace(/\.$/, "") !== step.text.replace(/\.$/, "");
    return h("li", null,
      h("div", null,
        page.claims.sentence(step),
        h("small", null, " ", step.by === "user" ? "given" : step.by || (isNew ? "solver" : "as above")),
        hasLogic && h("code", null, step.logic)),
      isNew && step.premises.length && h("ul", null, step.premises.map(branch)));
  }

  return h("ul.tree", null, [...steps.keys()].filter((place) => !used.has(place)).reverse().map(branch));
}
