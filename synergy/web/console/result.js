// A run's first view: the memo as it stands, what people have changed, and the files.
import { call } from "./api.js";
import { count, failed, fill, form, h, loading, named, when } from "./dom.js";
import { size } from "./files.js";
import { memoParts } from "./memo.js";
import { progress } from "./timeline.js";

const WHILE_RUNNING = 1000;

export function resultView(page) {
  const [working, article] = [h("div.working", { role: "status" }), h("article.memo", null, loading("the memo"))];
  const element = h("section.view.paper", { tabindex: -1 }, working, article);
  const open = { claim: page.claims.sentence, sources: page.evidence.showSources, proof: page.evidence.showProof };
  let position, drawn, busyWith, wake, isBusy = false;

  async function refresh() {
    isBusy = true;
    const { run } = page;
    position = page.position;
    try {
      draw(await Promise.all([call(`${page.path}/memo`), call(`${page.path}/files`)]), run);
    } catch (error) {
      drawn = null;
      fill(article, error.status === 409 ? h("p.state", null, error.message) : failed(error, refresh));
    }
    if (page.run.status === "running") await new Promise((done) => ((wake = done), setTimeout(done, WHILE_RUNNING)));
    isBusy = false;
    if (!element.hidden && !page.signal.aborted) update();
  }

  function draw([memo, files], run) {
    const key = JSON.stringify([memo, files, run.changes, run.status, run.rules_disagree, run.choice]);
    if (key === drawn) return;
    drawn = key;
    const { headline, body } = memoParts(memo, open);
    const hadFocus = article.contains(document.activeElement);
    const isBare = run.status !== "finished" && memo.headline === memo.title && !memo.output.length;
    fill(article,
      h("p.printed", null, run.name || run.title, " · ", when(run.started_at)),
      !isBare && headline,
      !isBare && headline && h("p.tip", null, "Select any sentence or figure to see what it rests on."),
      disagreement(page, memo.proof),
      changes(run, page),
      body,
      files.length && h("section.given", null, h("h2", null, "Files"), h("ul.files", null, files.map(file))));
    if (hadFocus) element.focus({ preventScroll: true });
  }

  function update() {
    const now = JSON.stringify([page.run.status, page.run.is_loading, page.run.open_turns]);
    if (now !== busyWith) fill(working, progress(page));
    busyWith = now;
    if (page.run.status !== "running") wake?.();
    if (!isBusy && position !== page.position && !page.isHalfChanged?.()) refresh();
  }

  return { element, update };
}

function disagreement({ run, evidence }, proof) {
  if (!run.rules_disagree || run.proposed) return null;
  const said = `They recommend ${run.ruling}`;
  return h("p.notice", { "data-status": "disputed" },
    h("strong", null, "The rules disagree. "),
    `${said}, and the decision is ${run.choice}. `,
    proof.length && h("button.link", { onclick: () => evidence.showProof(`${said}.`, proof) }, "See why"));
}

export const oldAndNew = (old, fresh, [before, after] = ["Was", "Now"]) => h("div.old-new", null,
  old.length && h("div", null, h("small", null, before), old.map((text) => h("p.old", null, text))),
  fresh.length && h("div", null, h("small", null, after), fresh.map((text) => h("p", null, text))));

// The server words each replacement as its "Old" lines, a table's among them, and then a "New" line.
export const replacements = (text) => [...text.matchAll(/^(Old: “[^]*?”)\nNew: “([^]*?)”$/gm)].map(([, olds, fresh]) =>
  oldAndNew(
    [...olds.matchAll(/^Old(, from a table)?: “([^]*?)”$/gm)].map(([, table, old]) => (table ? `From a table: ${old}` : old)),
    [fresh], ["Old", "New"]));

function changes(run, page) {
  const [last, ...earlier] = run.changes.filter((change) => !change.is_undone).reverse();
  const isUndone = run.changes.at(-1)?.is_undone;
  if (!last) return isUndone && h("p.faint", { role: "status" }, run.changes.at(-1).text);
  const undo = form("undo", () => page.change("undo", { change: last.id }), h("button", null, "Undo"));
  return h("section.changes", { "aria-label": "What changed" },
    h("header.spread", null, h("h3", null, "What changed"), run.status !== "running" && undo),
    change(last, run),
    earlier.length && h("details", null,
      h("summary", null, count(earlier.length, "earlier change")), earlier.map((one) => change(one, run))));
}

function change({ by, old, new: fresh, effects, is_tested, text }, { status }) {
  if (!old.length && !fresh.length) return h("p", null, text);
  const owed = status === "running" ? "What rests on it is being tested again." : "Not all that rests on it has been tested again. Resume the run.";
  const labels = old.length && fresh.length ? undefined : [`Withdrawn by ${named(by)}`, `Added by ${named(by)}`];
  return h("div.change", null,
    oldAndNew(old, fresh, labels),
    effects.length ? h("ul", null, effects.map((effect) => h("li", null, effect))) : is_tested && h("p", null, "No result changed."),
    !is_tested && h("p.owed", null, owed));
}

const file = ({ name, bytes, is_replaced }) =>
  h("li", null, name, " ", h("small", null, is_replaced ? "replaced" : bytes && size(bytes)));
