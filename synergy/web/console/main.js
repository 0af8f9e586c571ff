// Pages by their address, the theme, and signing in.
import { analyzePage } from "./analyze.js";
import { call } from "./api.js";
import { auditPage } from "./audit.js";
import { comparisonsPage } from "./comparisons.js";
import { empty, field, fill, form, h, load, markVisit, remembered } from "./dom.js";
import { reviewPage } from "./review.js";
import { runPage } from "./run.js";
import { runsPage } from "./runs.js";
import { startPage } from "./start.js";

const main = document.querySelector("#main");
const PAGES = new Map([
  ["", ["Runs", runsPage]],
  ["new", ["New run", startPage]],
  ["analyze", ["Analyse", analyzePage]],
  ["audit", ["Audit", auditPage]],
  ["review", ["Rulebook", reviewPage]],
  ["comparisons", ["Comparisons", comparisonsPage]],
  ["runs", ["Run", runPage]],
]);
let shown, leaving;

function enter(address, title) {
  leaving?.abort();
  [shown, leaving] = [address, new AbortController()];
  document.title = `${title} · Synergy`;
  const page = h("div.page");
  fill(main, page);
  return page;
}

async function route(event) {
  const [name = "", id = ""] = location.hash.split("/").slice(1);
  if (shown === `${name}/${id}`) return; // Another tab of the same run.
  const place = history.state?.place;
  const [title, render] = PAGES.get(name) ?? ["Not found", async () => empty("There is no such page")];
  const page = enter(`${name}/${id}`, title);
  const { signal } = leaving;
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  if (event) main.focus();
  await load(page, title.toLowerCase(), () => render(signal, id));
  if (place && !signal.aborted) {
    main.scrollTop = place.top;
    [...page.querySelectorAll("a")].find((link) => link.hash === place.link)?.focus({ preventScroll: true });
  }
}

/** As a link is followed, so that Back returns to it. */
function markPlace({ target }) {
  const link = target.closest("a")?.hash;
  if (link) markVisit({ place: { top: main.scrollTop, link } });
}

function signIn() {
  if (shown === "sign-in") return;
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  async function send() {
    await call("sign-in", {}, { authorization: `Bearer ${token.value.trim()}` }).catch((error) => {
      throw error.status === 401 ? new Error("That is not the server's token.") : error;
    });
    route();
  }
  fill(enter("sign-in", "Sign in"), form("card.narrow", send,
    h("h1", null, "Sign in"),
    field("Token", token, "The value of SYNERGY_TOKEN that the server was started with."),
    h("button.primary", null, "Sign in")));
  token.focus();
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const toggle = document.querySelector("#theme");

function theme(name) {
  name ??= remembered("local", "theme") ?? (dark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = name;
  toggle.title = toggle.ariaLabel = `Switch to the ${name === "dark" ? "light" : "dark"} theme`;
  dispatchEvent(new Event("theme"));
}

toggle.onclick = () => {
  const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  remembered("local", "theme", other);
  theme(other);
};
dark.onchange = () => theme();
document.querySelector("#skip").onclick = () => main.focus();
addEventListener("click", markPlace);
addEventListener("hashchange", route);
addEventListener("signed-out", signIn);
theme();
route();
