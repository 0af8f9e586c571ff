// Sentences that open their evidence, and show their status as it changes.
import { h, named } from "./dom.js";

export const MEANING = {
  given: "A person stated it.",
  supported: "A source says it.",
  derived: "It follows from other claims.",
  assumed: "No source says it. It is the speaker's own judgement.",
  contradicted: "A source says otherwise.",
  disputed: "It conflicts with another claim.",
  retracted: "It has been withdrawn.",
};

/** Rules count as given, and so do the computed figures in runs of earlier versions. */
export function origin({ status, by, turn, sources }) {
  const isOf = (...kinds) => sources.length > 0 && sources.every(({ kind }) => kinds.includes(kind));
  const isStated = status === "given" || (status === "supported" && by === "the analysis");
  if (isStated && isOf("table", "tool")) return "Code computed it.";
  if (isStated && isOf("rule")) return "It is one of the rules.";
  if (isStated && isOf("document", "web")) return MEANING.supported;
  return `${named(by)}${turn ? `, turn ${turn}` : ""}. ${MEANING[status]}`;
}

/** Words that open something. A button would not wrap as part of a paragraph. */
export function opener(text, open, tag = "span.opens", properties = {}) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open();
  };
  const onclick = () => getSelection().isCollapsed && open();
  return h(tag, { role: "button", tabindex: 0, onclick, onkeydown, ...properties }, text);
}

export class Claims {
  statuses = new Map();

  constructor(open) {
    this.open = open;
  }

  update(changes, root) {
    let isRevised = false;
    for (const [id, status] of Object.entries(changes)) {
      isRevised ||= this.statuses.has(id) && this.statuses.get(id) !== status;
      this.statuses.set(id, status);
    }
    if (isRevised) root.querySelectorAll(".claim").forEach((element) => this.#mark(element));
  }

  sentence = ({ text, claim }) =>
    claim ? this.#mark(opener(text, () => this.open(claim), "span.claim", { "data-id": claim })) : text;

  prose = (words) => words.length > 0 && h("p.prose", null, words.map(this.sentence));

  #mark(element) {
    element.title = element.dataset.status = this.statuses.get(element.dataset.id) ?? "";
    return element;
  }
}

export const legend = () => h("p.legend", null,
  Object.entries(MEANING).map(([status, title]) => h("span.sample", { "data-status": status, title }, status)));
