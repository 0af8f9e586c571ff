"""The wordings of a question about beliefs."""

import re
from dataclasses import dataclass

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import EventLog

_ABOUT = r"(?:,? (?:about|on|of|regarding) (?P<topic>.+))?"
_THAT = r"(?: (?:that )?(?!about |of )(?P<said>.+))?"
_BELIEVE = r"(?:believes?|thinks?|feels?)"
_WHAT = r"(?:what|how) (?:does|did) MEMBER (?:now |still )?"
_FORMS = {
    "view": rf"{_WHAT}{_BELIEVE} (?:that )?OTHER (?:{_BELIEVE}|intends?|wants?)",
    "believes": rf"{_WHAT}(?:{_BELIEVE}|say)",
    "believes/stance": r"what(?: is|'s| are) MEMBER's? (?:view|stance|opinion|position|belief)s?",
    "favours": r"(?:what|which(?: \w+)?) (?:does|did) MEMBER (?:favou?r|prefer|choose|pick)",
    "changed": r"(?:has|did|when did) MEMBER changed? (?:his|her|its|their) mind",
    "knows": r"what (?:does|did|has) MEMBER (?:know|heard?|seen?|been told)",
    "knows/whether": rf"(?:does|did|has) MEMBER (?:know|heard?|been told){_THAT}",
    "intends": rf"{_WHAT}(?:intend|plan|propose|want)(?: to do)?(?: next)?",
    "disagree": r"who (?:disagrees|disagreed)(?: with MEMBER)?",
    "disagree/pair": r"(?:what |where )?(?:do|did) MEMBER and OTHER disagree(?: about| on)?",
    "unheard": r"who (?:has|had|does|did)(?: not|n't) (?:yet )?(?:heard?|been told|know)" + _THAT,
    "unshared": r"who (?:has|holds) (?:any )?(?:unshared|private) (?:evidence|facts)"
    r"|(?:who|what) has not (?:yet )?(?:been )?shared(?: (?:its |their )?evidence)?",
    "mistaken": r"who (?:has|holds) (?:an? |any )?(?:outdated|wrong|mistaken)"
    r"(?: or (?:outdated|wrong))? (?:belief|view)s?(?: about a colleague)?",
}
_STRANGER = re.compile(r"[Ww]hat does ([A-Z]\w+) (?:believe|think)\b.*")


@dataclass(frozen=True)
class Reading:
    form: str
    member: str = ""
    other: str = ""
    topic: str = ""


def read(question: str, history: History) -> Reading | None:
    if not history.last(ev.Started) or not history.members:
        return None
    names, asked = _names(history), question.replace("’", "'").strip().rstrip("?. ")
    anyone = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    groups = {"MEMBER": f"(?P<member>{anyone})", "OTHER": f"(?P<other>{anyone})"}
    for form, pattern in _FORMS.items():
        whole = re.sub("MEMBER|OTHER", lambda word: groups[word[0]], pattern)
        if match := re.fullmatch(f"(?:{whole}){_ABOUT}", asked, re.I):
            parts, form = match.groupdict(""), form.partition("/")[0]
            member, other = (names.get(parts.get(n, "").lower(), "") for n in ("member", "other"))
            topic = parts.get("said") or parts["topic"]
            if form == "believes" and topic.lower() in names:
                return Reading("view", member, names[topic.lower()])
            return Reading(form, member, other, topic)
    # A name that the claims have may be a customer's, and the graph can answer that.
    match = None if history.docs else _STRANGER.fullmatch(asked)
    if match and not any(match[1] in claim.text for claim in history.claims.values()):
        return Reading("stranger", match[1])
    return None


def _names(history: EventLog) -> dict[str, str]:
    """A member goes by its name, its key or, if nobody shares it, its title."""
    roles = history.scenario.roles
    titles = [role.title.lower() for role in roles.values()]
    found = {"the boss": history.boss}
    for (key, role), title in zip(roles.items(), titles, strict=True):
        for alias in (key.lower().replace("_", " "), *[title] * (titles.count(title) == 1)):
            found |= dict.fromkeys((alias, f"the {alias}"), role.name)
    return found | {role.name.lower(): role.name for role in roles.values()}
