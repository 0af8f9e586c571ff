// Building elements. Strings only ever become text nodes, so no text can turn into markup.

export function h(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...kept(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...kept(children));
const kept = (children) => children.flat(Infinity).filter(Boolean);

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const tokens = (usage) => usage.prompt_tokens + usage.completion_tokens;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (name) => capital(name.replaceAll("-", " "));
export const named = (who) => (who === "user" ? "You" : who);
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const badge = (status) => h("span.badge", { "data-status": status }, status);

export function avatar(name, names) {
  const element = h("span.avatar", { "aria-hidden": "true" }, [...named(name)][0]?.toUpperCase());
  element.style.setProperty("--hue", 225 + 67 * (names.indexOf(name) + 1));
  return element;
}

export const loading = (what) => h("p.state.loading", { role: "status" }, `Loading ${what}…`);
export const empty = (title, ...more) => h("div.state", null, h("h2", null, title), more);

export function failed(error, retry) {
  return h("div.state.failed", { role: "alert" },
    h("h2", null, error.status === 404 ? "Not found" : "That did not work"),
    h("p", null, error.message),
    retry && h("button", { onclick: retry }, "Try again"));
}

const latest = new WeakMap();

/** Fills the element with what `render` gives. A later call for that element wins. */
export async function load(element, what, render) {
  const turn = {};
  latest.set(element, turn);
  fill(element, loading(what));
  const content = await render().catch((error) => failed(error, () => load(element, what, render)));
  if (latest.get(element) === turn) fill(element, content);
}

export function field(label, input, hint) {
  input.id ||= `field-${++fields}`;
  if (hint) input.setAttribute("aria-describedby", `${input.id}-hint`);
  return h("div.field", null,
    h("label", { for: input.id }, label),
    input,
    hint && h("small", { id: `${input.id}-hint` }, hint));
}
let fields = 0;

/** A form that is sent once at a time, and keeps what was typed if that fails. */
export function form(tag, send, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const element = h(`form.${tag}`, { onsubmit }, children, problem);
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    problem.textContent = "";
    try {
      await send(event.submitter?.value);
    } catch (error) {
      problem.textContent = error.message;
      problem.scrollIntoView({ block: "nearest" });
    }
    element.ariaBusy = "false";
  }
  return element;
}

/** Storage can be turned off or full. The console then merely forgets. */
export function remembered(kind, key, value) {
  try {
    const storage = window[`${kind}Storage`];
    if (value !== undefined) storage.setItem(`synergy:${key}`, JSON.stringify(value));
    return JSON.parse(storage.getItem(`synergy:${key}`));
  } catch {
    return null;
  }
}

/** Drops what this tab remembers under each key that has this part. */
export function forget(part) {
  try {
    for (const key of Object.keys(sessionStorage)) if (key.includes(part)) sessionStorage.removeItem(key);
  } catch {
    // There is no storage, and so nothing to drop.
  }
}

/** What this entry of the browser's history keeps, for Back and for a reload. */
export const markVisit = (state) => history.replaceState({ ...history.state, ...state }, "");

/** An input whose text outlasts a reload. Each tab has its own. Change it with `write`. */
export function draft(key, input) {
  input.value = remembered("session", `draft:${key}`) ?? input.value;
  input.addEventListener("input", () => remembered("session", `draft:${key}`, input.value));
  return input;
}

export function write(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Each row is a list of cells. On a phone it scrolls by itself, or with `stacks` each row is a block. */
export function table(label, head, rows, { stacks = false } = {}) {
  const cell = (content, n) => h("td", { "data-label": head[n] }, content === 0 ? "0" : content);
  return h(stacks ? "div.stacks" : "div.scroll", { tabindex: !stacks && 0, role: "group", "aria-label": label },
    h("table", null,
      h("thead", null, h("tr", null, head.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", null, rows.map((row) => h("tr", null, row.map(cell))))));
}

/** A button that unfolds links and buttons. */
export function menu(label, ...items) {
  const summary = h("summary.button", null, label);
  const element = h("details.menu", {
    onkeydown: (event) => event.key === "Escape" && close(),
    onfocusout: (event) => event.relatedTarget && !element.contains(event.relatedTarget) && (element.open = false),
  }, summary, h("div", { onclick: close }, items));
  function close() {
    element.open = false;
    if (element.contains(document.activeElement)) summary.focus();
  }
  return element;
}

addEventListener("click", ({ target }) => {
  for (const open of document.querySelectorAll(".menu[open]")) open.open = open.contains(target);
});

/** Asks before `send` is called. The focus starts on a field or on Cancel, and never on the action. */
export function dialog(title, action, send, ...children) {
  const cancel = h("button", { type: "button", onclick: () => element.close() }, "Cancel");
  const element = h("dialog.ask", { "aria-label": title, onclose: () => element.remove() },
    form("card", async () => (await send(), element.close()),
      h("h2", null, title), children, h("div.actions", null, cancel, action)));
  document.querySelector(".page").append(element);
  element.showModal();
}
