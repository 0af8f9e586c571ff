"""Lists under a line that ends in a colon. Left alone, a rule's conditions would read as facts."""

import re

from synergy.text.sentences import sentences

_ITEM = re.compile(r"(\s*)(?:[-*+•]|\(?(?:\d{1,2}|[a-z])[.)])(?:\s+(.*)|$)")
_CASES = re.compile(
    r"\bin (?:any of )?(?:these|the following) (?:cases|situations|circumstances):$"
)
_CONDITION = re.compile(r"\b(?:if|when|unless)\b", re.I)
_SCOPE = re.compile(
    r"^(?:for|to|in|on|at|during|after|before|under|with|without|while)\b"
    r"|\b(?:not|no|cannot|never|only|except|exceptions?|(?:apply|applies) to)\b",
    re.I,
)
_THING_WORDS = 4


def with_lead_ins(text: str) -> str:
    """Each list is made into whole sentences. The lines around it keep their numbers."""
    lines = text.splitlines()
    for n, line in enumerate(lines):
        stated = line.rstrip(" *_")
        if re.fullmatch(r"\s*[-*] (?:If|When) [^,.:]*", stated):
            stated += ":"
        if not stated.endswith(":") or stated.lstrip().startswith("#") or not sentences(stated):
            continue
        items, end = _items(lines, n)
        lead = sentences(stated)[-1]
        if made := _completed(lead.lstrip("*_"), list(items.values())) if items else []:
            lines[n + 1 : end] = [""] * (end - n - 1)
            opening = stated.removesuffix(lead)
            if len(made) == 1:
                lines[n] = opening + made[0]
                continue
            lines[n] = opening if sentences(opening) else ""
            for place, sentence in zip(items, made, strict=True):
                lines[place] = f"- {sentence}"
    return "\n".join(lines)


def _items(lines: list[str], lead: int) -> tuple[dict[int, str], int]:
    """Each item by its first line, and the line after the last."""
    parent, items, depth, end = _ITEM.match(lines[lead]), dict[int, str](), 0, lead + 1
    for n, line in enumerate(lines[lead + 1 :], lead + 1):
        if not line.strip():
            continue
        indent, marked = len(line) - len(line.lstrip()), _ITEM.match(line)
        if not items:
            depth = indent
        if marked and indent == depth and (not parent or indent > len(parent[1])):
            items[n] = marked[2] or ""
        elif items and (indent > depth or (n == end and not marked and line.lstrip()[0].islower())):
            # Brackets keep a list within a list from being read as part of the outer one.
            items[max(items)] += f" ({marked[2]})" if marked else f" {line.strip()}"
        else:
            break
        end = n + 1
    return {n: _lowered(item.strip()) for n, item in items.items() if item.strip()}, end


def _completed(lead: str, items: list[str]) -> list[str]:
    """One sentence for the list, one for each item, or none if the items stand by themselves."""
    lead = _CASES.sub("if any of the following apply:", lead)
    lead = re.sub(r"^(?:If|When) ((?:any|all) of [^,]*), (.*):$", r"\2 if \1:", lead)
    bare = [re.sub(r"[.,;]*(?: and)?$", "", item) for item in items]
    listed = ", ".join(item.rstrip(".,;") for item in items)
    whole = [f"{lead} " + re.sub(r"[,;]? (and|or),(?= )", r", \1", listed) + "."]
    are_short = all(len(item.split()) <= _THING_WORDS and item[-1] != "." for item in items[:-1])
    are_choices = lead.endswith(("either:", " of:")) or any(i.endswith(" or") for i in items)
    if _CONDITION.match(lead) and not are_choices:
        return [f"{lead[:-1]}, {item}." for item in bare]
    if _CONDITION.search(lead) or are_choices:
        return whole
    if "the following" in lead.lower() and are_short and items[1:]:
        return whole
    if re.search(r"\b(?:must|may|can|cannot|not)(?: \w+)?:$", lead):
        return [f"{lead[:-1]} {item[:1].lower()}{item[1:]}." for item in bare]
    # With its colon it has no reading, so it stays as text and does not hold for everyone.
    return [f"{lead} {item}." for item in bare] if _SCOPE.search(lead) else []


def _lowered(item: str) -> str:
    return re.sub(r"^(The|An?|It|Its|They|Their|Has|Have|Is|Are)\b", lambda m: m[0].lower(), item)
