// The list of runs.
import { call } from "./api.js";
import { badge, count, empty, fill, h, markVisit, when } from "./dom.js";

const PAGE = 30;
const MOST = 1000;

export async function runsPage(signal) {
  const [body, problem, tally] = [h("div"), h("p.problem", { role: "alert" }), h("small", { role: "status" })];
  let { limit = PAGE, words = "" } = history.state?.list ?? {};
  let [before, asked, typing] = ["", 0];
  const search = h("input", { type: "search", maxlength: 500, value: words, placeholder: "Search runs", "aria-label": "Search runs", oninput });

  async function refresh() {
    const turn = ++asked;
    const listing = await call(`runs?${new URLSearchParams({ limit, words })}`);
    problem.textContent = "";
    if (turn !== asked || before === JSON.stringify([listing, words])) return;
    before = JSON.stringify([listing, words]);
    const focused = body.contains(document.activeElement) && document.activeElement;
    const shown = body.querySelectorAll("a").length;
    tally.textContent = listing.total ? count(listing.total, "run") : "";
    fill(body, list(listing, words, listing.total > limit && limit < MOST && (() => show(words, Math.min(limit + PAGE, MOST)))));
    const links = [...body.querySelectorAll("a")];
    if (focused) (links.find((link) => link.hash === focused.hash) ?? links[shown])?.focus({ preventScroll: true });
  }

  const again = () => refresh().catch((error) => (problem.textContent = error.message));

  function show(...wanted) {
    if (signal.aborted) return;
    [words, limit] = wanted;
    markVisit({ list: { words, limit } });
    again();
  }

  function oninput() {
    clearTimeout(typing);
    typing = setTimeout(show, 150, search.value.trim(), PAGE);
  }

  await refresh();
  const timer = setInterval(() => {
    if (signal.aborted) clearInterval(timer);
    else if (!document.hidden) again();
  }, 3000);
  return [h("header.listing", null, h("h1", null, "Runs"), tally, search), problem, body];
}

function list({ runs, unreadable, total }, words, more) {
  if (!total && words) return empty("No run has those words", h("p", null, "Names, briefs, teams and ids are searched."));
  if (!total) {
    return empty("No runs yet",
      h("p", null, "Ask a question, drop your files, and get a memo that you can check."),
      h("a.button.primary", { href: "#/new" }, "Start a run"));
  }
  return [
    h("ul.rows.runs", null, runs.map(row)),
    unreadable.length && h("p.problem", null, `These runs are damaged: ${unreadable.join(", ")}.`),
    more && h("button", { onclick: more }, "Show older runs"),
  ];
}

function row(run) {
  const outcome = run.waiting?.text ?? run.headline ?? run.stop_reason;
  return h("li", null, h("a", { href: `#/runs/${run.id}` },
    h("span.what", null,
      h("strong", null, run.name || run.title),
      outcome !== run.title && h("span.outcome", null, outcome)),
    h("small.cost", null, [run.scenario, when(run.started_at)].filter(Boolean).join(" · ")),
    badge(run.status)));
}
