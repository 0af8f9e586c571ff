// The knowledge graph's view: its search and filters, and the list that serves the keyboard.
import { call } from "./api.js";
import { MEANING } from "./claims.js";
import { count, empty, failed, fill, h, loading, named } from "./dom.js";
import { graphCanvas, relationName } from "./graph-canvas.js";

const STEP = 100;
const KINDS = { claim: "● Claims", entity: "▲ Entities", source: "■ Sources", member: "◆ Members" };

export function graphView(page) {
  const canvas = h("div.canvas", { role: "img", "aria-label": "The graph. Its claims and relations are also in the list." });
  const [list, cover, tally] = [h("ul.listed", { "aria-label": "Claims and relations" }), h("div.cover"), h("small", { role: "status" })];
  const words = h("input", {
    type: "search", maxlength: 500, placeholder: "Search by meaning", "aria-label": "Search the graph",
    oninput: () => (narrow(null), soon(250)),
  });
  const nearTo = h("span");
  const all = h("button", { onclick: () => (narrow(null), refresh(), words.focus()) }, "Show all");
  const filter = h("p.notice.neighbours", { hidden: true, "data-status": "given" }, nearTo, all);
  const more = h("button", { hidden: true, onclick: () => ((limit += STEP), refresh()) }, "More");
  const kinds = Object.fromEntries(Object.keys(KINDS).map((kind) =>
    [kind, h("input", { type: "checkbox", checked: kind !== "member", onchange: () => drawing && show() })]));
  const zoom = (label, sign, by) => h("button", { "aria-label": label, onclick: () => picture?.zoom(by) }, sign);
  const element = h("section.view.graph", null,
    h("div.actions", null, words,
      h("div.kinds", { role: "group", "aria-label": "What to show" },
        Object.entries(KINDS).map(([kind, label]) => h("label", null, kinds[kind], label))),
      tally, more),
    filter,
    h("div.panes", null,
      h("div.frame", null, canvas, cover,
        h("div.actions.zoom", null, zoom("Zoom in", "+", 1.5), zoom("Zoom out", "−", 1 / 1.5), h("button", { onclick: () => picture?.fit() }, "Fit"))),
      list),
    h("p.legend", null,
      Object.keys(MEANING).map((status) => h("span.dot", { "data-status": status }, status)),
      h("span", null, "Zoom in for more labels. Double-click a node for its neighbours.")));
  let picture, timer, asked = 0, drawing, drawn, around = null, limit = STEP;

  function narrow(node) {
    around = node?.id;
    filter.hidden = !node;
    list.scrollTop = 0;
    if (node) fill(nearTo, "Only the neighbours of ", h("b", null, node.text));
  }

  function centre(node) {
    words.value = "";
    narrow(node);
    all.focus();
    refresh();
  }

  function soon(delay) {
    timer ??= setTimeout(() => ((timer = null), page.signal.aborted || refresh()), delay);
  }

  async function refresh() {
    const turn = ++asked;
    if (!picture) fill(cover, loading("the graph"));
    tally.textContent = words.value ? "Searching…" : tally.textContent;
    try {
      const query = new URLSearchParams({ words: words.value, limit, ...(around && { around }) });
      const [found, library] = await Promise.all([
        call(`${page.path}/graph?${query}`),
        import("./vendor/cytoscape-3.35.1.js"),
      ]);
      if (turn !== asked || page.signal.aborted || element.hidden) return;
      picture ??= graphCanvas(library.default, canvas, page.signal, { open: (id) => page.evidence.showClaim(id), centre });
      drawing = found;
      show();
    } catch (error) {
      if (turn === asked) fill(cover, failed(error, refresh));
    }
  }

  function show() {
    const nodes = drawing.nodes.filter(({ id, kind }) => kinds[kind].checked || id === around);
    const byId = new Map(nodes.map((node) => [node.id, node]));
    const edges = drawing.edges.filter(({ tail, head }) => byId.has(tail) && byId.has(head));
    const [claims, relations] = [nodes.filter(({ kind }) => kind === "claim"), edges.filter((edge) => edge.relation)];
    const part = (shown, total, noun) => (shown.length < total ? `${shown.length} of ` : "") + count(total, noun);
    tally.textContent = `${part(claims, drawing.claims, "claim")}, ${part(relations, drawing.relations, "relation")}`;
    more.hidden = Math.max(drawing.claims, drawing.relations) <= limit || limit >= 5000;
    const why = drawing.nodes.length ? "Nothing of these kinds" : words.value ? "Nothing is like that" : "No claims yet";
    fill(cover, !nodes.length && empty(why));
    if (drawn === JSON.stringify([nodes, edges])) return;
    drawn = JSON.stringify([nodes, edges]);
    const heading = (name, items) => items.length > 0 && [h("li.heading", null, name), items];
    const related = new Set(relations.flatMap(({ tail, head }) => [tail, head]));
    const others = nodes.filter(({ id, kind }) => kind !== "claim" && !related.has(id));
    fill(list,
      heading("Claims", claims.map(claimItem)),
      heading("Relations", relations.map((edge) => relationItem(edge, byId))),
      heading("Also drawn", others.map((node) => item(node.id, neighbours(node, node.text), " ", h("small", null, node.kind)))));
    picture.draw(nodes, edges);
  }

  function item(id, ...children) {
    const [on, off] = [() => picture.light(id), () => picture.light(null)];
    return h("li", { onmouseenter: on, onmouseleave: off, onfocusin: on, onfocusout: off }, children);
  }

  const neighbours = (node, label) => h("button.link", { title: `Show the neighbours of: ${node.text}`, onclick: () => centre(node) }, label);
  const claimItem = (node) => item(node.id,
    page.claims.sentence({ text: node.text, claim: node.id }), " ",
    h("small", null, named(node.by), node.status === "disputed" && ", disputed", " "), neighbours(node, "neighbours"));

  function relationItem({ tail, head, relation }, byId) {
    const [one, other] = [tail, head].map((id) => neighbours(byId.get(id), byId.get(id).text));
    return item(tail, one, ` ${relationName(relation)} `, other,
      h("details", null, h("summary", null, "Source: ", named(relation.source)),
        h("p", null, page.claims.sentence({ text: relation.quote, claim: relation.claim }))));
  }

  return { element, update: (isChanged) => isChanged && (picture ? soon(700) : refresh()) };
}
