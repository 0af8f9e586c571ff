// A run's page: its heading, its views, and the chat beside them.
import { call, follow, runPath } from "./api.js";
import { beliefsView } from "./beliefs.js";
import { chatPanel } from "./chat.js";
import { Claims } from "./claims.js";
import { controls } from "./controls.js";
import { avatar, badge, count, fill, h, spaced, tokens } from "./dom.js";
import { evidencePanel } from "./evidence.js";
import { graphView } from "./graph.js";
import { runActions } from "./manage.js";
import { resultView } from "./result.js";
import { timelineView } from "./timeline.js";

export async function runPage(signal, id) {
  const path = runPath(id);
  const [first, uploads] = await Promise.all([call(`${path}/timeline`), call("limits")]);
  const names = first.run.members.map((member) => member.name);
  const page = { id, path, signal, uploads, run: first.run, moments: [] };
  page.avatar = (name) => avatar(name, names);
  page.claims = new Claims((claim) => page.evidence.showClaim(claim));
  page.evidence = evidencePanel(page);
  page.toTheTop = () => views.get("memo").element.scrollTo(0, 0);
  page.change = change;
  page.chat = chatPanel(page);

  const views = new Map([
    ["memo", resultView(page)],
    ["turns", timelineView(page)],
    ["beliefs", beliefsView(page)],
    ["graph", graphView(page)],
  ]);
  const tabs = [...views.keys(), "chat"].map((name) =>
    h(`a.to-${name}`, { href: `#/runs/${id}/${name}` }, spaced(name)));
  const [title, facts, phases] = [h("h1"), h("p.facts"), h("ol.phases", { "aria-label": "Phases" })];
  const status = h("span", { role: "status" });
  const lost = h("p.banner", { role: "alert" });
  const { stop, request, update: updateControls } = controls(page);
  const element = h("div.run", null,
    h("div.work", null,
      h("header", null,
        h("div.spread", null, title, h("div.actions", null, stop, runActions(page))),
        h("div.standing", null, status, facts, phases),
        h("nav.tabs", { "aria-label": "Views" }, tabs)),
      lost,
      [...views.values()].map((view) => view.element),
      request),
    page.chat.element,
    page.evidence.element);
  let view;

  /** A change is many events, and no view should draw what lies between them. */
  async function change(route, body) {
    const before = page.run.changes.at(-1)?.id;
    page.isHalfChanged = () => page.run.changes.at(-1)?.id === before || !page.run.changes.at(-1).is_tested;
    try {
      return await call(`${path}/${route}`, body);
    } finally {
      page.isHalfChanged = null;
      view.update(false);
    }
  }

  function showTab() {
    const wanted = location.hash.split("/")[3];
    const name = views.has(wanted) ? wanted : "memo";
    element.dataset.tab = wanted === "chat" ? "chat" : name;
    for (const [key, other] of views) other.element.hidden = key !== name;
    for (const tab of tabs) tab.ariaCurrent = tab.hash.endsWith(`/${element.dataset.tab}`) ? "page" : null;
    view = views.get(name);
    view.update(true);
    page.chat.update();
  }

  function apply({ position, run, moments, claims }) {
    [page.position, page.run] = [position, run];
    for (const moment of moments) page.moments.push(moment);
    page.claims.update(claims, element);
    title.textContent = title.title = run.name || run.title;
    document.title = `${run.status === "waiting" ? "Waiting: " : ""}${title.title} · Synergy`;
    if (status.textContent !== run.status) fill(status, badge(run.status));
    facts.textContent = summary(run);
    fill(phases, run.status !== "finished" && run.phases.map((phase) => step(phase, run)));
    updateControls();
    page.chat.update();
    page.evidence.update(claims);
    view?.update(Object.keys(claims).length > 0);
  }

  if (signal.aborted) return null;
  apply(first);
  showTab();
  addEventListener("hashchange", showTab, { signal });
  follow(id, first.position, signal, apply, (error) => {
    const advice = error?.status === 404 ? " It may have been removed." : " This page will catch up when it is back.";
    lost.textContent = error ? error.message + advice : "";
  });
  return element;
}

function summary({ scenario, model, turns, usage, conflicts }) {
  const cached = usage.cached_calls && `${count(usage.cached_calls, "call")} from the cache`;
  const disputes = conflicts && count(conflicts, "open dispute");
  const cost = usage.cost && `$${usage.cost.toFixed(usage.cost < 0.1 ? 4 : 2)}`;
  return [scenario, model, count(turns, "turn"), count(tokens(usage), "token"), cost, cached, disputes]
    .filter(Boolean).join(" · ");
}

function step(phase, { phases, stage }) {
  const ahead = phases.indexOf(phase) - phases.indexOf(stage?.phase);
  const cycle = !ahead && stage.cycle > 1 && `, cycle ${stage.cycle}`;
  return h(ahead < 0 ? "li.done" : "li", { "aria-current": !ahead && "step" }, spaced(phase), cycle);
}
