"""Which things stand on which scale, as facts for kb/order.lp."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from synergy.logic.names import is_variable, key
from synergy.logic.statements import GROUP, OPPOSITE, OUTRANKS, RANKED, Literal


@dataclass
class Scale:
    """One way to order things, with its other names: "cheap" and "expensive"."""

    names: dict[str, str] = field(default_factory=dict)
    things: dict[str, str] = field(default_factory=dict)
    """Both by their keys."""
    places: set[int] = field(default_factory=set)
    groups: list[Literal] = field(default_factory=list)


def scales(literals: Sequence[Literal]) -> list[Scale]:
    orders = [literal for literal in literals if literal.is_order]
    by_name: dict[str, Scale] = {}
    for literal in orders:
        names = {OUTRANKS: literal.args[2:], RANKED: literal.args[1:2], OPPOSITE: literal.args}
        merged = Scale({key(name): name for name in names.get(literal.predicate, ())})
        if literal.predicate != GROUP:
            merged.things = {key(name): name for name in literal.things if not is_variable(name)}
            merged.places = {int(literal.args[2])} if literal.predicate == RANKED else set()
        for earlier in [by_name[name] for name in merged.names if name in by_name]:
            merged.names |= earlier.names
            merged.things |= earlier.things
            merged.places |= earlier.places
        by_name |= dict.fromkeys(merged.names, merged)
    found = list({id(scale): scale for scale in by_name.values()}.values())
    groups = [lit for lit in dict.fromkeys(orders) if lit.predicate == GROUP and not lit.negated]
    for scale in found:
        covering = [group for group in groups if scale.things.keys() <= set(group.keys)]
        # Of two different groups, it is not known which one is meant.
        if len({frozenset(group.keys) for group in covering}) == 1:
            scale.groups = covering
            scale.things |= {key(name): name for name in covering[0].args}
    return found


def facts(
    found: Sequence[Scale], term: Callable[[str], str], atom: Callable[[Literal], str]
) -> Iterator[str]:
    for scale in found:
        most = len(scale.things) + 2 * max(map(abs, scale.places), default=0) or 1
        for name in map(term, scale.names.values()):
            yield f"_places({name}, {most})."
            yield from (f"_on({name}, {term(thing)})." for thing in scale.things.values())
            yield from (f"_place({name}, {place})." for place in scale.places)
            for group in scale.groups:
                yield f"_covers({atom(group)}, {name}, {len(scale.things)})."
