// A memo's charts, drawn to the page's width and in its colours. The server gives every figure.
import { opener } from "./claims.js";
import { h } from "./dom.js";

const MOST_LABELS = 5;

export function chart(drawn, showSources) {
  const [low, high] = [drawn.ticks[0][0], drawn.ticks.at(-1)[0]];
  const share = (value) => (100 * (value - low)) / (high - low);
  const open = (text, n) => showSources(text, drawn.sources[1] && n >= 0 ? [drawn.sources[n]] : drawn.sources);
  return h("figure.chart", null,
    h("figcaption", null, opener(drawn.title, () => open(drawn.title))),
    (drawn.form === "line" ? line : rows)(drawn, share, open));
}

/** The page's policy allows no style attribute, but it allows this. */
function placed(tag, styles, ...children) {
  const element = h(tag, null, children);
  for (const [side, percent] of Object.entries(styles)) element.style[side] = `${percent}%`;
  return element;
}

function rows({ rows, ticks, form }, share, open) {
  const between = (tag, ends) => placed(tag, { left: share(Math.min(...ends)), right: 100 - share(Math.max(...ends)) });
  const guides = () => ticks.map(([at]) => placed(at ? "i.guide" : "i.guide.zero", { left: share(at) }));
  return h("div.plot", { "data-form": form },
    rows.map((row, n) => h(row.is_faint ? "div.row.pale" : "div.row", null,
      h("span.label", null, row.name, " ", h("strong", null, opener(row.figure, () => open(`${row.name}: ${row.figure}`, n)))),
      h("span.track", { onclick: () => open(`${row.name}: ${row.figure}`, n) },
        guides(),
        form === "bars" && between("i.length", [0, row.value]),
        row.interval && between("i.interval", row.interval),
        form === "dots" && placed("i.point", { left: share(row.value) })))),
    h("div.row", { "aria-hidden": "true" },
      h("span.axis", null, ticks.map(([at, text]) => placed("small", { left: share(at) }, text)))));
}

function line({ title, rows, ticks, curves, marked }, share, open) {
  const x = (n) => (100 * n) / (rows.length - 1);
  const path = (name, points) => svg("polyline", { class: name, points: points.map(([across, up]) => `${across},${100 - up}`).join(" ") });
  const through = (name, values) => path(name, values.slice(0, rows.length).map((value, n) => [x(n), share(value)]));
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  drawing.append(
    ...ticks.map(([at]) => path("guide", [[0, share(at)], [100, share(at)]])),
    ...rows.flatMap(({ name }, n) => (marked.includes(name) ? path("mark", [[x(n), 0], [x(n), 100]]) : [])),
    ...curves.map(({ values }) => through("curve", values)),
    through("main", rows.map(({ value }) => value)));
  const step = Math.ceil(rows.length / MOST_LABELS);
  const said = rows.map(({ name, figure }) => `${name}: ${figure}`).join(", ");
  return h("div.course", { role: "img", "aria-label": said, onclick: () => open(title) },
    h("div.scale", null, ticks.map(([at, text]) => placed("small", { bottom: share(at) }, text))),
    drawing,
    h("span.axis", null, rows.map(({ name }, n) => n % step === 0 && placed("small", { left: x(n) }, name))),
    marked.length && h("small.marked", null, `It changes at ${marked.join(" and ")}.`));
}

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}
