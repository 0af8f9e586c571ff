"""A gym's policy, and the replies of a model that compiles it well."""

import json

POLICY = """\
# Gym terms

Members may cancel a class up to 2 days before it starts.
Founders get until the day itself.
Workshops cannot be cancelled unless the coach is ill.

## Fees

A member is a founder if they paid at least £300 in all.
A late arrival costs 20% of the class price.
Founders do not pay this.
We hope you enjoy it.

Ines paid £180 and £150.
She booked yoga for £25, which starts on 9 April 2031 and is no workshop.
She cancelled on 8 April 2031.
"""


def term(name, says, type="yes/no", denies="", asks=""):
    return {"term": name, "type": type, "says": says, "denies": denies, "asks": asks}


def rule(id, passages, logic, *overrides):
    own = {"id": id, "passages": passages, "logic": logic}
    return own | {"overrides": list(overrides), "strict": False}


TERMS = {
    "kinds": [{"kind": "member", "only": []}, {"kind": "class", "only": []}],
    "things": [
        {"thing": "ines", "kind": "member", "called": "Ines"},
        {"thing": "yoga", "kind": "class", "called": "yoga"},
    ],
    "terms": [
        term("cancel(member M, class C)", "cancel <C>", "action"),
        term("notice(member M)", "the notice that <M> must give", "whole days"),
        term("founder(member M)", "<M> is a founder", "yes/no", "<M> is not a founder"),
        term("paid(member M)", "the total that <M> has paid", "£"),
        term("workshop(class C)", "<C> is a workshop", asks="Is <C> a workshop?"),
        term("coach_ill(class C)", "the coach of <C> is ill", asks="Is the coach of <C> ill?"),
        term("starts(class C)", "the start of <C>", "date"),
        term("cancelled(member M, class C)", "the day on which <M> cancels <C>", "date"),
        term("price(class C)", "the price of <C>", "£"),
        term("late_fee(member M, class C)", "the late fee of <M> for <C>", "£"),
    ],
}
RULES = [
    rule("notice", [1], "notice(M) = 2 days"),
    rule(
        "cancel",
        [1],
        "starts(C) - cancelled(M, C) >= notice(M) -> may cancel(M, C); "
        "otherwise must not cancel(M, C)",
    ),
    rule("founder_notice", [2], "founder(M) -> notice(M) = 0 days", "notice"),
    rule("workshops", [3], "workshop(C) & not coach_ill(C) -> must not cancel(M, C)", "cancel"),
    rule("founder", [4], "founder(M) <-> paid(M) >= £300"),
    rule("fee", [5], "late_fee(M, C) = 20% * price(C)"),
    rule("waiver", [6], "founder(M) -> late_fee(M, C) = £0", "fee"),
    rule("paid", [8], "paid(ines) = £180 + £150"),
    rule("booked", [9], "price(yoga) = £25 & starts(yoga) = 2031-04-09 & not workshop(yoga)"),
    rule("cancelled", [10], "cancelled(ines, yoga) = 2031-04-08"),
]


def translation(rules=RULES, untranslated=()):
    return {"rules": rules, "untranslated": list(untranslated), "background": [7]}


def changed(id, logic):
    return [own | {"logic": logic} if own["id"] == id else own for own in RULES]


def case(query, *facts):
    stated = [{"passages": passages, "logic": logic} for passages, logic in facts]
    return {"things": [], "terms": [], "facts": stated, "unread": [], "query": query}


def compiler(**replies):
    """A script for the stand-in. A list of replies is given out in turn, and its last is kept."""
    replies = {"Terms": TERMS, "Rules": translation(), "SecondRules": translation()} | replies

    def script(call):
        reply = replies.get(call.shape)
        if isinstance(reply, list):
            reply = reply.pop(0) if reply[1:] else reply[0]
        return reply and json.dumps(reply)

    return script
