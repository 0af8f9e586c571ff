"""A rulebook's own faults, and where it differs from another. clingo finds a case for each."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, product
from typing import Literal

from synergy.records import Record
from synergy.rulebook import written
from synergy.rulebook.book import Book, Clause
from synergy.rulebook.circuit import NO
from synergy.rulebook.formulas import Amount, Name, parts
from synergy.rulebook.grounding import Grounding
from synergy.rulebook.instances import Binding, Ground, Instance, Thing
from synergy.rulebook.proofs import Proof
from synergy.rulebook.words import listed, sentence, stated

_SAMPLES = 300


class Fault(Record):
    """Something wrong in a rulebook, with a case that shows it.

    Args:
        kind: `gap` if no rule settles the case, `overlap` if two give it different values, and
            `contradiction` if they cannot both be right wherever one of them applies.
        text: The case, and what the rules say of it.
        rules: The ids of those rules.
        quotes: Their passages.
    """

    kind: Literal["gap", "overlap", "contradiction"]
    text: str
    rules: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()


def faults(rulebook: written.Rulebook) -> list[Fault]:
    book = Book(rulebook + _samples(rulebook))
    found = [*_among_facts(rulebook)]
    for (term, mode), clauses in book.about.items():
        if any(clause.subject and not clause.is_fact for clause, _ in clauses):
            kinds = book.vocabulary.terms[term].kinds
            named = {
                arg.name
                for c, use in clauses
                if not c.is_fact
                for arg in use.args
                if isinstance(arg, Name)
            }
            for things in _sample_things(book, kinds, named):
                found += _on(Ground(term, mode, things), book)
    return list({(f.kind == "gap", f.rules): f for f in reversed(found)}.values())[::-1]


def differences(one: written.Rulebook, other: written.Rulebook) -> list[str]:
    """Cases that one of them settles and the other does not.

    They have one vocabulary. `one` is "the rulebook" in the words.
    """
    samples = _samples(one)
    first, second = Book(one + samples), Book(other + samples)
    found = [
        *_beyond(second, first, "a second translation says", "the rulebook"),
        *_beyond(first, second, "the rulebook says", "a second translation"),
    ]
    return list(dict.fromkeys(found))


def _samples(rulebook: written.Rulebook) -> written.Rulebook:
    """Two things of each open kind, about which nothing is known."""
    closed = {kind.kind for kind in rulebook.kinds if kind.only}
    things = (
        written.Thing(thing=f"?{n}{kind}", kind=kind, called=f"{lead} {kind}".replace("_", " "))
        for kind in dict.fromkeys(kind.kind for kind in rulebook.kinds if kind.kind not in closed)
        for n, lead in enumerate(("the", "the other"))
    )
    return written.Rulebook(things=tuple(things))


def _sample_things(
    book: Book, kinds: Sequence[str], named: Collection[str] = ()
) -> Iterator[tuple[Thing, ...]]:
    """Of an open kind, one that nothing is known of, and any of `named`."""
    vocabulary = book.vocabulary
    names = [
        vocabulary.kinds[kind]
        if kind in vocabulary.closed
        else [
            f"?{kinds[:n].count(kind) % 2}{kind}",
            *(x for x in vocabulary.kinds[kind] if x in named),
        ]
        for n, kind in enumerate(kinds)
    ]
    for chosen in islice(product(*names), _SAMPLES):
        yield tuple(Thing(name, vocabulary.called[name]) for name in chosen)


def _among_facts(rulebook: written.Rulebook) -> Iterator[Fault]:
    grounding = Grounding(Book(rulebook))
    grounding.widen()
    theory = grounding.theory
    for _ in range(_SAMPLES):
        if not (clash := grounding.circuit.core([], theory)):
            return
        theory = [node for node in theory if node not in clash]
        proof = Proof(grounding, is_contradicted=True)
        proof.add(tuple(instance for instance in grounding.instances if instance.holds in clash))
        steps = " ".join([step.text for step in proof.steps if step.by is None][-2:])
        used = [instance for instance in proof.used if instance.applies != NO]
        yield _fault("contradiction", f"What is stated cannot all hold. {steps}".strip(), used)


def _on(ground: Ground, book: Book) -> Iterator[Fault]:
    grounding = Grounding(book)
    circuit, term = grounding.circuit, book.vocabulary.terms[ground.term]
    found = grounding.rules_on(ground, book)
    every = [i for i in found if i.clause and not i.clause.is_fact]
    clashes = [
        (a, b, circuit.all([a.applies, b.applies, grounding.at_odds(a, b)]))
        for a, b in combinations(every, 2)
    ]
    rules = [i for i in every if i.clause and i.clause.sets is not None and not i.clause.is_implied]
    gap = circuit.all(-i.applies for i in found if i.clause and i.clause.sets is not None)
    grounding.finish()
    theory = grounding.theory + _sensible(grounding)
    possible = circuit.possible(theory, [gap, *(node for _, _, node in clashes)])
    for a, b, node in (clash for clash in clashes if clash[2] in possible):
        alone = [circuit.all([x.applies, -y.applies]) for x, y in ((a, b), (b, a))]
        is_partial = not term.is_yes_or_no and len(circuit.possible(theory, alone)) == 2
        one, other = (_says(i, grounding) for i in (a, b))
        case = _example(grounding, theory, node, circuit.all([a.applies, b.applies]))
        text = f"{case}one rule says that {one}, and another that {other}"
        yield _fault("overlap" if is_partial else "contradiction", text, [a, b])
    signs = {instance.clause.sets for instance in rules if instance.clause}
    if rules and gap in possible and (not term.is_yes_or_no or len(signs) == 2):
        subject = "whether " * term.is_yes_or_no + stated(term, ground.names, ground.mode)
        yield _fault(
            "gap", f"{_example(grounding, theory, gap, gap)}no rule gives {subject}", rules
        )


def _beyond(book: Book, other: Book, says: str, rival: str) -> Iterator[str]:
    """For each clause of the book, a case in which the other lets it fail."""
    for clause in (clause for clause in book.clauses if not clause.is_implied):
        letters = [variable.letter for variable in clause.variables]
        for things in _sample_things(book, [variable.kind for variable in clause.variables]):
            grounding = Grounding(other)
            instance = _applied(clause, dict(zip(letters, things, strict=True)), book, grounding)
            if not instance:
                continue
            fails = -grounding.truth(clause.conclusion, instance.binding).node
            broken = grounding.circuit.all([instance.applies, fails])
            shown = [instance.applies]
            if clause.subject:
                ground = next(grounding.grounds(clause.subject, instance.binding))[1]
                shown += (-theirs.applies for theirs in grounding.rules_on(ground, other))
            grounding.finish()
            if broken != NO:
                grounding.widen()
            theory = grounding.theory + _sensible(grounding)
            if broken != NO and grounding.circuit.model([*theory, broken], []) is not None:
                case = _example(grounding, theory, broken, *shown)
                text = f"{case}{says} that {_says(instance, grounding)}, and {rival} does not"
                yield sentence(text)
                break


def _applied(clause: Clause, binding: Binding, book: Book, grounding: Grounding) -> Instance | None:
    if not clause.subject:
        return grounding.instance(clause, binding)
    ground = next(grounding.grounds(clause.subject, binding))[1]
    grounding.leave_contested(found := grounding.rules_on(ground, book))
    return next((i for i in found if i.clause is clause), None)


def _sensible(grounding: Grounding) -> list[int]:
    """No case has a negative amount, unless the rules speak of one."""
    said = (part for own in grounding.book.statements.values() for s in own for part in parts(s))
    if any(isinstance(part, Amount) and part.value < 0 for part in said):
        return []
    return grounding.unknowns.not_negative()


def _example(grounding: Grounding, theory: list[int], node: int, *shown: int) -> str:
    """The start of a sentence, with just the facts that settle `shown` in a world of the node."""
    circuit = grounding.circuit
    literals = [sign * leaf for leaf in circuit.leaves(shown) for sign in (1, -1)]
    world = circuit.model([*theory, node], [*literals, *shown, *(-n for n in shown)]) or []
    settled = circuit.all(n if n in world else -n for n in shown)
    facts = circuit.core([-settled], [literal for literal in literals if literal in world]) or []
    said = grounding.unknowns.described(facts, as_example=True)
    return f"where {listed(said)}, " if said else ""


def _says(instance: Instance, grounding: Grounding) -> str:
    assert instance.clause
    return grounding.words(instance.binding)(instance.clause.conclusion)


def _fault(
    kind: Literal["gap", "overlap", "contradiction"], text: str, instances: Sequence[Instance]
) -> Fault:
    rules = {i.clause.rule.id: i.clause.rule for i in instances if i.clause}
    quotes = dict.fromkeys(quote.text for rule in rules.values() for quote in rule.quotes)
    return Fault(kind=kind, text=sentence(text), rules=tuple(sorted(rules)), quotes=tuple(quotes))
