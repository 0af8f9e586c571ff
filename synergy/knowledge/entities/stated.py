"""The relations that need no model: those in a claim's logic, and those of a finding."""

import re
from collections.abc import Iterator
from contextlib import suppress

from synergy.errors import LogicError
from synergy.journal.relations import Entity, Related, Relation, State
from synergy.logic.notation import parse
from synergy.logic.programs import PREFIX, statements_of
from synergy.logic.statements import Literal
from synergy.records import Claim, content_id
from synergy.records.findings import Finding

_TERM = r'(?:\w+|"[^"]*")'


def folded(name: str) -> str:
    """Only case, spacing and "the" are ignored, so Adam is not Adams."""
    return " ".join(name.casefold().replace("_", " ").split()).removeprefix("the ")


def is_link(literal: Literal) -> bool:
    """It relates two things."""
    return len(literal.args) == 2 and not (literal.comparison or literal.is_order)


def of_logic(claim: Claim, recorded: str) -> Related:
    entities, relations = list[Entity](), list[Relation]()
    for literal in filter(is_link, _facts(claim)):
        one, other = (_named(name, claim) for name in literal.args)
        state: State = "denied" if literal.negated else "holds"
        if claim.kind == "proposal":
            if literal.negated:
                continue
            state = "planned"
        entities += (one, other)
        relations.append(_relation(one, literal.predicate, other, claim, recorded, state))
    return Related(entities=tuple(entities), relations=tuple(relations), audience=claim.audience)


def of_finding(finding: Finding, claim: Claim, recorded: str) -> Related:
    """A difference that chance could give is no relation."""

    def entity(name: str, kind: str) -> Entity:
        id = content_id(finding.table, kind, name)
        return Entity(id=id, name=name, kind=kind, about=f"A {kind} in {finding.table}.")

    table = entity(finding.table, "table")
    if finding.kind == "theme":
        ends, type = (table, entity(finding.group or finding.label, "theme")), "has_theme"
    elif finding.direction and finding.kind != "quality" and not finding.view_of:
        subject = (
            entity(finding.by, "column") if finding.kind == "association" and finding.by else table
        )
        if finding.group:
            subject = entity(finding.group, finding.by or "group")
        is_column = subject.kind == "column"
        type = f"{'goes_with' if is_column else 'has'}_{finding.direction}"
        ends = (subject, entity(finding.measure, "measure"))
    else:
        return Related()
    relation = _relation(ends[0], type, ends[1], claim, recorded, "holds")
    return Related(entities=ends, relations=(relation,), audience=claim.audience)


def logic_id(name: str) -> str:
    """Within a run, the logic takes one name for one thing."""
    return content_id("logic", folded(name))


def _facts(claim: Claim) -> Iterator[Literal]:
    statements = list(statements_of(claim.logic))
    for line in claim.logic:
        # Of a .lp file, only a bare fact about plain names.
        if found := re.fullmatch(rf"{PREFIX}(-?\w+\({_TERM}, ?{_TERM}\))\.", line):
            with suppress(LogicError):
                statements += parse(found[1])
    return (literal for part in statements if part.is_fact for literal in part.conclusions)


def _named(name: str, claim: Claim) -> Entity:
    """Spelled as its claim spells it."""
    spaced = name.replace("_", " ")
    found = re.search(rf"\b{re.escape(spaced)}\b", claim.text, re.IGNORECASE)
    return Entity(id=logic_id(name), name=found[0] if found else spaced, about=claim.text[:200])


def _relation(
    one: Entity, type: str, other: Entity, claim: Claim, recorded: str, state: State
) -> Relation:
    return Relation(
        subject=one.id,
        type=type,
        object=other.id,
        state=state,
        quote=claim.text,
        claim=claim.id,
        recorded=recorded,
    )
