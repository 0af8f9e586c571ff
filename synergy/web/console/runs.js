// The list of runs.
import { call } from "./api.js";
import { badge, count, empty, fill, h, tokens, when } from "./dom.js";

const PAGE = 30;

export async function runsPage(signal) {
  const [body, problem] = [h("div"), h("p.problem", { role: "status" })];
  let [limit, before] = [PAGE, ""];

  async function refresh() {
    const listing = await call(`runs?limit=${limit}`);
    problem.textContent = "";
    if (before === JSON.stringify(listing)) return;
    before = JSON.stringify(listing);
    const focused = body.contains(document.activeElement) && document.activeElement.hash;
    fill(body, list(listing, listing.total > limit && limit < 1000 && more));
    [...body.querySelectorAll("a")].find((link) => link.hash === focused)?.focus();
  }

  const again = () => refresh().catch((error) => (problem.textContent = error.message));
  const more = () => ((limit = Math.min(limit + PAGE, 1000)), again());
  await refresh();
  const timer = setInterval(() => {
    if (signal.aborted) clearInterval(timer);
    else if (!document.hidden) again();
  }, 3000);
  return [h("h1", null, "Runs"), problem, body];
}

function list({ runs, unreadable, total }, more) {
  if (!total) {
    return empty("No runs yet",
      h("p", null, "Give a team a problem and your documents, and watch it work."),
      h("a.button.primary", { href: "#/new" }, "Start a run"));
  }
  return [
    h("ul.rows", null, runs.map(row)),
    unreadable.length && h("p.problem", null, `These runs are damaged: ${unreadable.join(", ")}.`),
    more && h("button", { onclick: more }, "Show older runs"),
  ];
}

function row(run) {
  const outcome = run.waiting?.text ?? (run.choice ? `Decision: ${run.choice}` : run.stop_reason);
  return h("li", null, h("a", { href: `#/runs/${run.id}` },
    h("span.what", null,
      h("strong", null, run.title),
      h("small", null, [run.scenario, run.id, when(run.started_at)].filter(Boolean).join(" · "))),
    h("span.outcome", null, outcome),
    h("small.cost", null, count(run.turns, "turn"), " · ", count(tokens(run.usage), "token")),
    badge(run.status)));
}
