"""The allow-list for Cypher that this project did not write.

A read-only mode is not enough: both engines can read files in it, and ladybug can write them.
"""

import re

from synergy.errors import InputError

MAX_LENGTH = 2000
MAX_HOPS = 6

_CLAUSES = frozenset("MATCH OPTIONAL WHERE WITH RETURN UNWIND ORDER SKIP LIMIT UNION".split())
_KEYWORDS = _CLAUSES | frozenset(
    """AS BY ASC DESC ASCENDING DESCENDING DISTINCT AND OR XOR NOT IN IS NULL TRUE FALSE STARTS ENDS
    CONTAINS CASE WHEN THEN ELSE END ALL""".split()
)
_FUNCTIONS = frozenset(
    """COUNT SUM AVG MIN MAX COLLECT SIZE LENGTH COALESCE TOLOWER TOUPPER LOWER UPPER TRIM SUBSTRING
    LEFT RIGHT ABS ROUND LABEL LABELS TYPE KEYS ANY NONE""".split()
)
# Not even as the name of a variable, where a parser might read one as a clause after all.
_RESERVED = frozenset(
    """CREATE MERGE SET DELETE DETACH REMOVE DROP ALTER INSERT LOAD COPY EXPORT IMPORT CALL YIELD
    FOREACH BEGIN COMMIT ROLLBACK CHECKPOINT ATTACH INSTALL UNINSTALL UPDATE USE USING SHOW
    TERMINATE GRANT DENY REVOKE EXPLAIN PROFILE CYPHER FINISH""".split()
)
_TOKEN = re.compile(
    r"""\s*('(?:[^'\\\0]|\\['\\])*'|"(?:[^"\\\0]|\\["\\])*"|[A-Za-z_]\w*|\d+(?:\.\d+)?(?!\w)
    |\.\.|<>|<=|>=|/(?![/*])|[-+*%=<>()\[\]{},.:])""",
    re.VERBOSE | re.ASCII,
)


def checked(cypher: str) -> str:
    """One statement that only reads."""
    return _rewritten(cypher, scoped=False)


def scoped(cypher: str) -> str:
    """The same, with every node that it matches held to the parameter $scope."""
    return _rewritten(cypher, scoped=True)


def _rewritten(cypher: str, scoped: bool) -> str:
    text = cypher.strip().removesuffix(";").rstrip()
    found = _tokens(text)
    words = ["", *(token[1].upper() for token in found), ""]
    if words[1] not in ("MATCH", "OPTIONAL", "WITH", "RETURN", "UNWIND"):
        raise _refusal("It must start with MATCH")
    declared = {
        word
        for before, word, after in zip(words, words[1:], words[2:], strict=False)
        if before in ("(", "[", "AS") or after == "="
    }
    clause, opened, additions = "", list[str](), dict[int, str]()
    start = 0  # Of the last bracket that could begin a pattern.
    for n, (token, before, word, after) in enumerate(
        zip(found, words, words[1:], words[2:], strict=False), 1
    ):
        if word == "(" and "".join(words[max(n - 2, 0) : n]) not in ("--", "->", "]-"):
            start = n
        is_linked = word == ")" and re.match(r"<?-[-\[]", "".join(words[n + 1 : n + 4]))
        if is_linked and clause != "MATCH" and not _is_variable(words[start + 1 : start + 3]):
            raise _refusal("Outside MATCH, a pattern must start at a variable, as in (c)-->()")
        if word in _RESERVED or (word == "{" and before in ("EXISTS", "COUNT", "COLLECT")):
            raise _refusal(f"{before if word == '{' else word} is not allowed")
        if word.isidentifier():
            is_label = before in (".", ":") or after == ":"
            known = word in _KEYWORDS or (
                word in _FUNCTIONS and before != "."
                if after == "("
                else is_label or word in declared
            )
            if not known or (word in _CLAUSES and opened and clause == "MATCH"):
                raise _refusal(f"{token[1]} is not allowed here")
            is_clause = word in _CLAUSES and not opened and before not in (".", ":")
            if (word == "MATCH" and not is_clause) or (is_clause and after == "="):
                raise _refusal(f"{token[1]} is not allowed here")
            clause = word if is_clause else clause
        elif word == "*" and opened[-1:] == ["["] and clause in ("MATCH", "WHERE"):
            hops = re.match(r"\*\s*(?:\d*\s*\.\.\s*)?(\d+)\s*\]", text[token.start(1) :])
            if not hops or int(hops[1]) > MAX_HOPS:
                raise _refusal(f"A path needs a limit of at most {MAX_HOPS} steps, as in *1..3")
        elif word in ("(", "[", "{"):
            if clause == "MATCH" and word == "(" and opened:
                raise _refusal("A pattern cannot hold another")
            if clause == "MATCH" and word == "{" and opened == ["("]:
                additions[token.end(1)] = "synergy_run: $scope" + ", " * (after != "}")
            opened.append(word)
        elif word in (")", "]", "}") and opened:
            opened.pop()
            if clause == "MATCH" and word == ")" and before != "}":
                additions[token.start(1)] = " {synergy_run: $scope}"
    for place in sorted(additions, reverse=True) if scoped else ():
        text = text[:place] + additions[place] + text[place:]
    return text


def _is_variable(node: list[str]) -> bool:
    """It was bound in a MATCH, so all that it leads to is in the run."""
    return node[0].isidentifier() and node[1] == ")"


def _tokens(text: str) -> list[re.Match[str]]:
    if not 0 < len(text) <= MAX_LENGTH:
        raise _refusal(f"It needs 1 to {MAX_LENGTH:,} characters")
    found: list[re.Match[str]] = []
    while (done := found[-1].end() if found else 0) < len(text):
        if not (token := _TOKEN.match(text, done)):
            raise _refusal(f"{text[done:].strip()[:12]!r} is not allowed")
        found.append(token)
    return found


def _refusal(reason: str) -> InputError:
    return InputError(f"The query was refused. {reason}. Write one statement that only reads.")
