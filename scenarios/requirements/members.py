"""The requirements team. Drafts travel as messages, so the three validators work at once."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, Field

from synergy import ModelError
from synergy.bdi import Agent, term

VALIDATORS = ("correctness", "satisfiability", "redundancy")
PASSED = "passed"

INSTRUCTIONS = """You rewrite a sentence as atomic requirements. Each says one thing, with "must", \
in the sentence's own words.

Sentence: The pump stops within 2 seconds.
{"requirements": ["The pump must stop within 2 seconds."]}
Sentence: The printer scans pages and emails the result.
{"requirements": ["The printer must scan pages.", "The printer must email the result."]}
Sentence: The app does not store passwords.
{"requirements": ["The app must not store passwords."]}
Sentence: Every room has a desk and a lamp.
{"requirements": ["Every room must have a desk.", "Every room must have a lamp."]}"""

manager = Agent("manager")
generator = Agent("generator")
correctness = Agent("correctness")
# Both keep the drafts that they have passed by sentence, so that a second try replaces the first.
redundancy = Agent("redundancy", {"_passed": {}})
satisfiability = Agent("satisfiability", {"_passed": {}, "_new": []})
consensus = Agent("consensus")


def beliefs(me: Agent, name: str) -> list[Any]:
    return [value for key, value in me.beliefs.items() if key.startswith(f"{name}(")]


@manager.plan("specify")
def specify(me: Agent) -> None:
    """Turn the specification into atomic requirements."""
    me.beliefs = {key: value for key, value in me.beliefs.items() if "(" not in key}
    me.beliefs |= {"_retried": [], "_waiting": dict.fromkeys(me.beliefs["given"])}
    me.send("generator", "achieve", term("draft", me.beliefs["given"]))


@manager.plan("accept")
def accept(me: Agent, id: str, sentence: str, text: str) -> None:
    me.beliefs["_waiting"].pop(sentence, None)
    me.beliefs[term("requirement", id)] = text


@manager.plan("reject")
def reject(me: Agent, id: str, sentence: str, validator: str, reason: str) -> None:
    if validator == "correctness" and sentence not in me.beliefs["_retried"]:
        me.beliefs["_retried"].append(sentence)
        me.send("generator", "achieve", term("redraft", sentence, reason))
        return
    me.beliefs["_waiting"].pop(sentence, None)
    if validator != "redundancy":
        me.beliefs[term("open", id)] = reason


@manager.plan("list_accepted")
def list_accepted(me: Agent) -> list[str]:
    """List the accepted requirements."""
    return beliefs(me, "requirement")


@manager.plan("list_open")
def list_open(me: Agent) -> list[str]:
    """Say which points are still open."""
    waiting = me.beliefs.get("_waiting", me.beliefs["given"])
    points = [*beliefs(me, "open"), *(f"No draft has a verdict for “{s}”" for s in waiting)]
    me.beliefs["choice"] = "revise" if points else "ready"
    return [*points, "The specification has open points." if points else "No point is open."]


class Drafts(BaseModel):
    requirements: Annotated[list[str], Field(min_length=1, max_length=4)]


class SplitDrafts(BaseModel):
    requirements: Annotated[list[str], Field(min_length=2, max_length=4)]


@generator.plan("draft")
async def draft(me: Agent, sentences: list[str]) -> None:
    for sentence in dict.fromkeys(sentences):
        await redraft(me, sentence, "")


@generator.plan("redraft")
async def redraft(me: Agent, sentence: str, fault: str) -> None:
    shape = SplitDrafts if fault and is_compound(sentence) else Drafts
    try:
        prompt = f"Sentence: {sentence}\n{fault}".strip()
        reply = await me.desk.fill(prompt, shape, system=INSTRUCTIONS)
    except ModelError:
        return  # The other sentences go on, and the manager will list this one as open.
    drafts = []
    for text in dict.fromkeys(f"{text.strip().rstrip('.')}." for text in reply.requirements):
        id = f"r{len(beliefs(me, 'draft')) + 1}"
        me.beliefs[term("draft", id)] = text
        drafts.append([id, text])
    for validator in VALIDATORS:
        me.send(validator, "achieve", term("review", sentence, drafts))
    me.send("consensus", "achieve", term("decide", sentence, drafts))


def is_compound(text: str) -> bool:
    return bool(re.search(r";|\band\b", re.sub(r"between \S+ and", "", text)))


def as_met(requirement: str) -> str:
    """What is true once it is met. The checks on sources and on logic read statements of fact."""

    def stated(found: re.Match[str]) -> str:
        if found["verb"] == "be":
            return f"is{found['no'] or ''}"
        if found["no"]:
            return f"does not {found['verb']}"
        verb = re.sub(r"(?<=[^aeiou])y$", "ie", found["verb"].replace("have", "ha"))
        return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")

    return re.sub(r"\b(?:must|shall)(?P<no> not)? (?P<verb>\w+)", stated, requirement, count=1)


def words(text: str) -> set[str]:
    """Roughly, the stems of those that carry the meaning."""
    minor = "a an the and also both must shall should will is are do does be it its they their"
    found = set(re.findall(r"\w+", as_met(text).lower())) - set(minor.split())
    return {re.sub(r"(ies|es|s|y|e)$", "", word.replace("have", "has")) for word in found}


def judge(me: Agent, id: str, fault: str | None) -> str | None:
    me.beliefs[term("verdict", id)] = fault or PASSED
    me.send("consensus", "tell", term("verdict", me.name, id, fault or PASSED))
    return fault


@correctness.plan("review")
async def check_against_source(me: Agent, sentence: str, drafts: list[list[str]]) -> list[str]:
    fault = None
    if words(sentence).difference(*(words(text) for _, text in drafts)):
        fault = f"The drafts leave out a part of “{sentence}”"
    for _, text in drafts:
        checked = [*await me.desk.check(text), *await me.desk.check(as_met(text))]
        if not re.search(r"\b(must|shall)\b", text):
            fault = f"This does not say what must hold: “{text}”"
        elif is_compound(text):
            fault = f"This says more than one thing: “{text}”"
        elif all(claim.status == "assumed" for claim in checked):
            fault = f"The specification does not say “{text}”"
    for id, _ in drafts:  # They stand or fall together, so that the sentence stays covered.
        judge(me, id, fault)
    return [fault] if fault else []


def passed(me: Agent) -> list[str]:
    return [text for texts in me.beliefs["_passed"].values() for text in texts]


@redundancy.plan("review")
def look_for_repeats(me: Agent, sentence: str, drafts: list[list[str]]) -> list[str]:
    faults, me.beliefs["_passed"][sentence] = [], []
    for id, text in drafts:
        same = any(words(old) == words(text) for old in passed(me))
        if fault := judge(me, id, f"An earlier draft already says “{text}”" if same else None):
            faults.append(fault)
        else:
            me.beliefs["_passed"][sentence].append(text)
    return faults


@satisfiability.plan("review")
def collect(me: Agent, sentence: str, drafts: list[list[str]]) -> None:
    me.beliefs["_passed"][sentence] = []
    me.beliefs["_new"] += ([sentence, *draft] for draft in drafts)


@satisfiability.plan(when=lambda me: me.beliefs["_new"])
async def solve_together(me: Agent) -> list[str]:
    new, me.beliefs["_new"], said = me.beliefs["_new"], [], []
    texts = {as_met(text): text for text in (*passed(me), *(text for _, _, text in new))}
    solved = await me.desk.solve(list(texts))
    for sentence, id, text in new:
        known = {*map(as_met, passed(me)), as_met(text)}
        clash = next((c for c in solved.conflicts if as_met(text) in c and known >= set(c)), None)
        quoted = " and ".join(f"“{texts[part].rstrip('.')}”" for part in clash or ())
        if fault := judge(me, id, clash and f"By the solver, these cannot all be met: {quoted}."):
            said.append(fault)
            continue
        me.beliefs["_passed"][sentence].append(text)
        if as_met(text) not in solved.logic:
            said.append(f"This has no form in logic, so the solver has not checked it: “{text}”")
    return said


def has_all_verdicts(me: Agent, sentence: str, drafts: list[list[str]]) -> bool:
    return all(term("verdict", v, id) in me.beliefs for v in VALIDATORS for id, _ in drafts)


@consensus.plan("decide", when=has_all_verdicts)
def decide(me: Agent, sentence: str, drafts: list[list[str]]) -> None:
    for id, text in drafts:
        verdicts = {v: me.beliefs[term("verdict", v, id)] for v in VALIDATORS}
        against = next((v for v in VALIDATORS if verdicts[v] != PASSED), None)
        if not against:
            me.send("manager", "achieve", term("accept", id, sentence, text))
        elif against != "correctness" or id == drafts[0][0]:
            me.send("manager", "achieve", term("reject", id, sentence, against, verdicts[against]))
