// The knowledge graph, drawn by Cytoscape. The list beside it serves the keyboard.
import { call } from "./api.js";
import { MEANING } from "./claims.js";
import { count, empty, failed, fill, h, loading, named } from "./dom.js";

const STEP = 100;

export function graphView(page) {
  const canvas = h("div.canvas", { role: "img", "aria-label": "The graph. Its claims are also in the list." });
  const [list, cover, tally] = [h("ul.listed", { "aria-label": "Claims" }), h("div.cover"), h("small", { role: "status" })];
  const words = h("input", { type: "search", maxlength: 500, placeholder: "Find claims", "aria-label": "Find claims", oninput: () => soon(250) });
  const all = h("button", { hidden: true, onclick: () => centre(null) }, "Show all");
  const more = h("button", { hidden: true, onclick: () => ((limit += STEP), refresh()) }, "More");
  const zoom = (label, sign, by) => h("button", {
    "aria-label": label,
    onclick: () => cy?.zoom({ level: cy.zoom() * by, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } }),
  }, sign);
  const element = h("section.view.graph", null,
    h("div.actions", null, words, all, more, tally),
    h("div.panes", null,
      h("div.frame", null, canvas, cover,
        h("div.actions.zoom", null, zoom("Zoom in", "+", 1.4), zoom("Zoom out", "−", 1 / 1.4), h("button", { onclick: fit }, "Fit"))),
      list),
    h("p.legend", null,
      Object.keys(MEANING).map((status) => h("span.dot", { "data-status": status }, status)),
      h("span", null, "◆ member"), h("span", null, "■ source"), h("span", null, "▲ name"),
      h("span", null, "Double-click a node for its neighbours.")));
  let cy, timer, asked = 0, drawn, around = null, limit = STEP;

  function fit() {
    cy?.fit(undefined, 24);
    if (cy?.zoom() > 1.3) cy.zoom(1.3).center();
  }

  function centre(id) {
    around = id;
    all.hidden = !id;
    refresh();
  }

  function soon(delay) {
    timer ??= setTimeout(() => ((timer = null), page.signal.aborted || refresh()), delay);
  }

  async function refresh() {
    const turn = ++asked;
    if (!cy) fill(cover, loading("the graph"));
    try {
      const query = new URLSearchParams({ words: words.value, limit, ...(around && { around }) });
      const [drawing, library] = await Promise.all([
        call(`${page.path}/graph?${query}`),
        import("./vendor/cytoscape-3.35.1.js"),
      ]);
      if (turn !== asked || page.signal.aborted || element.hidden) return;
      cy ??= start(library.default);
      show(drawing);
    } catch (error) {
      fill(cover, failed(error, refresh));
    }
  }

  function start(cytoscape) {
    const graph = cytoscape({ container: canvas, style: style(canvas), minZoom: 0.1, maxZoom: 3 });
    graph.on("onetap", "node[kind = 'claim']", ({ target }) => page.evidence.showClaim(target.id()));
    graph.on("dbltap", "node", ({ target }) => centre(target.id()));
    graph.on("mouseover", "node", ({ target }) => light(target.id()));
    graph.on("mouseout", "node", () => light(null));
    addEventListener("theme", () => graph.style(style(canvas)), { signal: page.signal });
    page.signal.addEventListener("abort", () => graph.destroy());
    return graph;
  }

  function light(id) {
    cy.elements().removeClass("lit dim");
    if (id) cy.elements().not(cy.$id(id).addClass("lit").closedNeighborhood()).addClass("dim");
  }

  function show({ nodes, edges, claims: total }) {
    const claims = nodes.filter((node) => node.kind === "claim");
    fill(cover, !total && empty(words.value ? "No claim has these words" : "No claims yet"));
    tally.textContent = claims.length < total ? `${claims.length} of ${count(total, "claim")}` : count(total, "claim");
    more.hidden = claims.length === total || limit >= 5000;
    if (drawn === JSON.stringify([nodes, edges])) return;
    drawn = JSON.stringify([nodes, edges]);
    fill(list, claims.map(({ id, text, by }) =>
      h("li", { onmouseenter: () => light(id), onmouseleave: () => light(null), onfocusin: () => light(id), onfocusout: () => light(null) },
        page.claims.sentence({ text, claim: id }), " ",
        h("small", null, named(by), " "),
        h("button.link", { onclick: () => (centre(id), all.focus()) }, "neighbours"))));
    const places = new Map(cy.nodes().map((node) => [node.id(), { ...node.position() }]));
    const isNew = nodes.some(({ id }) => !places.has(id)) || places.size !== nodes.length;
    cy.elements().remove();
    cy.add([
      ...nodes.map((node, n) => ({
        data: { ...node, label: label(node), few: claims.length <= 15 },
        position: places.get(node.id) ?? { x: 30 * Math.sqrt(n) * Math.cos(2.4 * n), y: 30 * Math.sqrt(n) * Math.sin(2.4 * n) },
      })),
      ...edges.map(({ kind, tail, head }) => ({ data: { kind, source: tail, target: head } })),
    ]);
    if (!isNew) return;
    const room = claims.length <= 15 ? 130 : 40;
    cy.resize().layout({ name: "cose", animate: false, fit: false, numIter: 400, idealEdgeLength: room, nodeRepulsion: 150 * room }).run();
    fit();
  }

  return { element, update: (isChanged) => isChanged && (cy ? soon(700) : refresh()) };
}

function label({ kind, text }) {
  const shown = kind === "member" ? named(text) : text;
  return shown.length > 70 ? `${shown.slice(0, 68)}…` : shown;
}

function style(element) {
  // A canvas needs plain colours, and only a real property resolves light-dark().
  const colour = (name) => {
    element.style.color = `var(--${name})`;
    return getComputedStyle(element).color;
  };
  const rules = {
    node: {
      width: 16, height: 16, "background-color": colour("faint"), color: colour("text"), "font-size": 12,
      "text-wrap": "wrap", "text-max-width": 140, "text-valign": "bottom", "text-margin-y": 4,
      "text-outline-color": colour("surface"), "text-outline-width": 2,
    },
    edge: {
      width: 1, "line-color": colour("edge"), "curve-style": "straight",
      "target-arrow-color": colour("edge"), "target-arrow-shape": "triangle", "arrow-scale": 0.6,
    },
    ...Object.fromEntries(Object.keys(MEANING).map((status) =>
      [`node[status = '${status}']`, { "background-color": colour(status) }])),
    "node[kind = 'member']": {
      shape: "diamond", width: 30, height: 30, "background-color": colour("text"),
      label: "data(label)", "font-size": 18, "font-weight": "bold", "z-index": 2,
    },
    "node[kind = 'source']": { shape: "rectangle", width: 12, height: 12 },
    "node[kind = 'entity']": { shape: "triangle", label: "data(label)" },
    "node[?few], node.lit": { label: "data(label)", "z-index": 3 },
    "node[status = 'disputed']": { width: 24, height: 24, label: "data(label)", "z-index": 3 },
    "edge[kind = 'follows_from']": { "line-color": colour("derived"), "target-arrow-color": colour("derived") },
    "edge[kind = 'disputes']": { width: 3, "line-color": colour("disputed"), "line-style": "dashed", "target-arrow-shape": "none" },
    ".dim": { opacity: 0.15 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
