// Nodes and edges, drawn by Cytoscape. Labels lie over them, as many as fit without touching.
import { MEANING } from "./claims.js";
import { fill, h, named } from "./dom.js";

const MARGIN = 46;
const MOST_LABELS = 80;
const CROWD = 120;
const RANKS = ["entity", "member", "relation", "claim", "source"];

export const relationName = ({ type, state }) => (state === "holds" ? type : `${type} (${state})`);

export function graphCanvas(cytoscape, container, signal, { open, centre }) {
  const cy = cytoscape({ container, minZoom: 0.5, maxZoom: 12, boxSelectionEnabled: false });
  const layer = h("div.labels", { "aria-hidden": "true" });
  container.after(layer);
  let labels = [], frame, styledAt;

  function restyle() {
    styledAt = cy.zoom();
    // Zooming in spreads the nodes out, and hardly makes them larger.
    cy.style(style(container, (cy.nodes().length > CROWD || cy.width() < 500 ? 0.65 : 1) / styledAt ** 0.75));
  }

  function relabel() {
    frame ??= requestAnimationFrame(() => {
      frame = null;
      if (signal.aborted) return;
      if (Math.abs(Math.log(cy.zoom() / styledAt)) > 0.2) restyle();
      place(labels, cy);
    });
  }

  function light(id) {
    cy.elements().removeClass("lit dim");
    if (id) cy.elements().not(cy.$id(id).addClass("lit").closedNeighborhood()).addClass("dim");
    relabel();
  }

  /** The nodes are spread over the whole frame, whatever its shape. */
  function fit() {
    cy.resize().viewport({ zoom: 1, pan: { x: 0, y: 0 } });
    if (!cy.width()) return;
    const along = (axis, room) => {
      const all = cy.nodes().map((node) => node.position(axis));
      const [low, span] = [Math.min(...all), Math.max(...all) - Math.min(...all)];
      const used = Math.min(room - 2 * MARGIN, 6 * span);
      return (at) => (room - used) / 2 + (span && (used * (at - low)) / span);
    };
    const [x, y] = [along("x", cy.width()), along("y", cy.height())];
    const points = cy.nodes().map((node) => ({ x: x(node.position("x")), y: y(node.position("y")) }));
    spread(points, cy.width(), cy.height());
    cy.nodes().positions((_, n) => points[n]);
    restyle();
    relabel();
  }

  function draw(nodes, edges) {
    const places = new Map(cy.nodes().map((node) => [node.id(), { ...node.position() }]));
    const isNew = nodes.some(({ id }) => !places.has(id)) || places.size !== nodes.length;
    cy.elements().remove();
    cy.add([
      ...nodes.map((node, n) => ({
        data: { ...node },
        position: places.get(node.id) ?? { x: 30 * Math.sqrt(n) * Math.cos(2.4 * n), y: 30 * Math.sqrt(n) * Math.sin(2.4 * n) },
      })),
      ...edges.map(({ kind, tail, head, relation }) => ({
        data: { kind, source: tail, target: head, text: relation && relationName(relation), state: relation?.state },
      })),
    ]);
    labels = cy.elements().filter((part) => part.data("text")).map(label).sort((a, b) => a.rank - b.rank);
    fill(layer, labels.map(({ element }) => element));
    for (const one of labels) [one.w, one.h] = [one.element.offsetWidth, one.element.offsetHeight];
    if (!isNew) return relabel();
    cy.layout({
      name: "cose", animate: false, fit: false, numIter: nodes.length > 300 ? 120 : 300, componentSpacing: 60,
      idealEdgeLength: (edge) => (edge.data("kind") === "relation" ? 220 : 60),
      nodeRepulsion: (node) => (node.data("kind") === "entity" ? 400000 : 30000),
    }).run();
    fit();
  }

  cy.on("onetap", "node", ({ target }) => (target.data("kind") === "claim" ? open(target.id()) : centre(target.data())));
  cy.on("dbltap", "node", ({ target }) => centre(target.data()));
  cy.on("mouseover", "node", ({ target }) => light(target.id()));
  cy.on("mouseout", "node", () => light(null));
  cy.on("viewport position", relabel);
  const resized = new ResizeObserver(fit);
  resized.observe(container);
  addEventListener("theme", restyle, { signal });
  signal.addEventListener("abort", () => (resized.disconnect(), cy.destroy()));
  const zoom = (by) => cy.zoom({ level: cy.zoom() * by, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  return { draw, fit, light, zoom };
}

/** The layout leaves clumps. Points that are too near push each other away. */
function spread(points, width, height) {
  const room = Math.min(130, 0.8 * Math.sqrt(((width - 2 * MARGIN) * (height - 2 * MARGIN)) / points.length));
  const within = (at, most) => Math.max(MARGIN / 2, Math.min(at, most));
  for (let round = 0; round < Math.min(40, 1e7 / points.length ** 2); round++) {
    points.forEach((a, n) => {
      for (const b of points.slice(n + 1)) {
        const [dx, dy] = [b.x - a.x || 0.1, b.y - a.y || 0.1];
        const push = (room / Math.hypot(dx, dy) - 1) / 3;
        if (push > 0) [a.x, a.y, b.x, b.y] = [a.x - dx * push, a.y - dy * push, b.x + dx * push, b.y + dy * push];
      }
      [a.x, a.y] = [within(a.x, width - MARGIN / 2), within(a.y, height - MARGIN - 10)];
    });
  }
}

function label(part) {
  const { kind, text, status } = part.data();
  const element = h("span", { "data-kind": kind, "data-status": status }, kind === "member" ? named(text) : text.slice(0, 200));
  const rank = status === "disputed" ? -2 : RANKS.indexOf(kind) - (part.isNode() ? Math.min(part.degree(), 99) / 100 : 0);
  return { part, element, rank };
}

/** Each label in turn takes the first free place beside its node. If there is none, it is left out. */
function place(labels, cy) {
  const [width, height] = [cy.width(), cy.height()];
  const touch = (a, b) => a.x < b.x + b.w + 3 && b.x < a.x + a.w + 3 && a.y < b.y + b.h + 1 && b.y < a.y + a.h + 1;
  const box = (node) => {
    const [{ x, y }, size] = [node.renderedPosition(), node.renderedOuterWidth()];
    return { x: x - size / 2, y: y - size / 2, w: size, h: size };
  };
  const nodes = cy.nodes().not(".dim").map(box);
  const taken = [{ x: width - 170, y: height - 50, w: 170, h: 50 }, ...cy.nodes("[status = 'disputed']").not(".dim").map(box)];
  const isFree = (spot, others) => !others.some((other) => touch(spot, other));
  let left = MOST_LABELS;
  const lit = labels.filter(({ part }) => part.hasClass("lit"));
  for (const { part, element, rank, w, h: tall } of new Set([...lit, ...labels])) {
    const { x, y } = part.isNode() ? part.renderedPosition() : part.renderedMidpoint();
    const gap = part.isNode() ? part.renderedOuterWidth() / 2 + 4 : 0;
    const middle = Math.max(2, Math.min(x - w / 2, width - w - 2));
    const corners = part.isNode()
      ? [[middle, y + gap], [middle, y - gap - tall], [x + gap, y - tall / 2], [x - gap - w, y - tall / 2]]
      : [[middle, y - tall / 2], [middle, y], [middle, y - tall]];
    const isWanted = left > 0 && x > 0 && x < width && !part.hasClass("dim");
    const spots = (isWanted ? corners : []).map(([x, y]) => ({ x, y, w, h: tall }))
      .filter((spot) => spot.x >= 0 && spot.y >= 0 && spot.x + w <= width && spot.y + tall <= height && isFree(spot, taken));
    // A dispute, the node in focus and, in a crowd, the first few names may hide a plain node.
    const mayCover = rank < -1 || part.hasClass("lit") || (nodes.length > CROWD && left > MOST_LABELS - width / 25);
    const spot = spots.find((one) => isFree(one, nodes)) ?? (mayCover && spots[0]);
    element.classList.toggle("placed", Boolean(spot));
    if (!spot) continue;
    element.style.translate = `${spot.x}px ${spot.y}px`;
    taken.push(spot);
    left -= 1;
  }
}

function style(element, scale) {
  // A canvas needs plain colours, and only a real property resolves light-dark().
  const colour = (name) => {
    element.style.color = `var(--${name})`;
    return getComputedStyle(element).color;
  };
  const size = (pixels) => ({ width: pixels * scale, height: pixels * scale });
  const line = (name, width) => ({ width: width * scale, "line-color": colour(name), "target-arrow-color": colour(name) });
  const tone = (status) => colour(status === "contradicted" ? "disputed" : status);
  return [
    ["node", { ...size(13), "background-color": colour("faint") }],
    ["edge", { ...line("edge", 1), "curve-style": "straight", "target-arrow-shape": "triangle", "arrow-scale": 0.6 * scale }],
    ...Object.keys(MEANING).map((status) => [`node[status = '${status}']`, { "background-color": tone(status) }]),
    ["node[kind = 'member']", { ...size(24), shape: "diamond", "background-color": colour("text") }],
    ["node[kind = 'source']", { ...size(11), shape: "rectangle" }],
    ["node[kind = 'entity']", { ...size(17), shape: "triangle", "background-color": colour("text") }],
    ["node[status = 'disputed']", { ...size(22), "border-width": 12 * scale, "border-color": colour("disputed"), "border-opacity": 0.3, "z-index": 3 }],
    ["edge[kind = 'follows_from']", { ...line("derived", 1), opacity: 0.6 }],
    ["edge[kind = 'relation']", { ...line("text", 1.6), "curve-style": "bezier", "arrow-scale": scale }],
    ["edge[kind = 'relation'][state != 'holds']", { "line-style": "dotted" }],
    ["edge[kind = 'disputes']", { ...line("disputed", 3), "line-style": "dashed", "target-arrow-shape": "none" }],
    [".dim", { opacity: 0.12 }],
  ].map(([selector, style]) => ({ selector, style }));
}
