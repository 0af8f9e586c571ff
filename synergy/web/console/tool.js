// What the pages that need no run share: a form that keeps what it holds, and its latest result.
import { call } from "./api.js";
import { fill, form, h, remembered } from "./dom.js";

/** `make(limits)` gives the page's words, its `fields`, `send()` and `show(result, signal)`. */
export function toolPage(name, make) {
  let page;
  return async (signal) => {
    page ??= build(name, make(await call("limits")));
    return page(signal);
  };
}

/** The form itself is kept, since no storage holds its files. */
function build(name, { title, about, action, busy, fields, ondrop, send, show }) {
  const [status, outcome] = [h("span.loading", { role: "status" }), h("div.result", { tabindex: -1, role: "region", "aria-label": "The result" })];
  let result = remembered("session", name), visit, shown;

  function draw() {
    shown?.abort();
    shown = new AbortController();
    fill(outcome, result && show(result, AbortSignal.any([visit, shown.signal])));
  }

  async function submit() {
    // An earlier result must not pass for that of these files.
    remembered("session", name, (result = null));
    draw();
    status.textContent = busy;
    result = await send().finally(() => (status.textContent = ""));
    remembered("session", name, result);
    draw();
    outcome.focus({ preventScroll: true });
    outcome.scrollIntoView({ block: "start" });
  }

  const element = form("asked", submit,
    h("div", null, h("h1", null, title), h("p.faint", null, about)),
    fields,
    h("div.actions", null, h("button.primary", null, action), status));
  if (ondrop) element.addEventListener("drop", ondrop);
  return (signal) => {
    visit = signal;
    draw();
    return h("div.tool", null, element, outcome);
  };
}

export const notes = (texts) => texts.map((text) => h("p.notice", null, text));

export const quotation = (text, place) => h("figure.quoted", null, h("blockquote", null, text), place && h("figcaption", null, place));

/** A line that unfolds to what it rests on. */
export const unfolding = (tone, label, text, ...within) =>
  h("details.unfolds", { "data-status": tone },
    h("summary", null, label && h("span.badge", null, label), h("span", null, text)), within);
