"""What words mean, as far as the logic must know. The encoders judge, and a doubt is a no."""

from synergy.models.embedder import similarity
from synergy.models.entailer import entailment

_OF_A_DOCUMENT = ("policy", "rules", "facts", "overview", "general", "handbook", "background")
_A_TIME = "This is about a particular time."
_SCOPES = {
    "This names a group of people, a plan, a place or a time.": -2.5,
    "This is not in force now.": -2.5,
    _A_TIME: -2.5,
    "This is about a particular place.": 0,
}
_ON_OTHER_TEXT = (
    "This rule does not apply.",
    "There is an exception.",
    "The statement above is wrong.",
    "This policy is no longer valid.",
    "This section is about one group.",
)
_OVERRULINGS = (
    "A rule does not always apply.",
    "There is an exception to the rules.",
    "Something said earlier is wrong or no longer valid.",
    "The policy is limited, suspended or ended.",
    "A part of the document is about a particular group or place.",
)


def is_kind_of(compound: str, head: str) -> bool:
    """A trial user is a user. A lapsed customer is none, nor is a deputy manager a manager."""
    compound, head = compound.replace("_", " "), head.replace("_", " ")
    others = (f"no longer a {head}, or not really one", f"not yet a {head}", f"below a {head}")
    return entailment(f"It is a {compound}.", f"It is a {head}.") > 2 and all(
        entailment(f"X is a {compound}.", f"X is {other}.") < 0.5 for other in others
    )


def is_deed(phrase: str) -> bool:
    """Who "signed the lease" has done so for good. Who "worked in Leeds" may have left."""
    done, lasting = "did it, submitted, finished", "was, had, lived, worked"
    is_nearer = similarity(phrase, done) > similarity(phrase, lasting) + 0.05
    return is_nearer and entailment(f"Kim {phrase}.", "Kim completed an action.") > 0


def are_opposites(one: str, other: str) -> bool:
    """Each rules out the other, as "cheap" and "expensive" do."""
    return all(
        entailment(f"It is the {a} one.", f"It is not the {b} one.") > 3.5
        for a, b in ((one, other), (other, one))
    )


def is_norm(rule: str) -> bool:
    """It says what is due, and so may be broken. "Squares have four sides" cannot be."""
    return entailment(rule, "Someone is entitled to or subject to something.") > -1


def sets_a_condition(sentence: str) -> bool:
    """As "A receipt is required" does, of whatever was said before it."""
    return entailment(sentence, "There is a condition to meet.") > 2


def is_of_all(sentence: str) -> bool:
    """Some may have done what "customers" did, but not what "every customer" did."""
    return entailment(sentence, "This is about all of them.") > 0


def names_a_time(sentence: str) -> bool:
    return entailment(sentence, _A_TIME) > _SCOPES[_A_TIME]


def names_a_document(heading: str) -> bool:
    """As "Overview" does, where "Laptops" names a subject."""
    return any(similarity(heading, name) >= 0.6 for name in _OF_A_DOCUMENT)


def names_a_scope(heading: str) -> bool:
    """It says to whom, where or when a text applies, as "Refund policy" does not."""
    return any(
        entailment(said, scope) > least
        for said in (heading, f"Heading: {heading}")
        for scope, least in _SCOPES.items()
    )


def overrules(sentence: str, *, plainly: bool) -> bool:
    """It sets other text aside without naming it: "None of this applies in August"."""
    near = max(similarity(sentence, other) for other in _ON_OTHER_TEXT)
    nearest, least = (0.29, -1.5) if plainly else (0.25, -2.5)
    return near >= nearest and any(entailment(sentence, said) > least for said in _OVERRULINGS)
