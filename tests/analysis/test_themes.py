import csv
import random
from pathlib import Path

import pytest

import synergy
from synergy.analysis.kit import themes as kit
from synergy.errors import InputError
from synergy.tables.database import Database, File

LATE = [
    "The parcel arrived a week late.",
    "Delivery took far longer than promised.",
    "My package was delayed twice by the courier.",
    "Shipping is slow and the parcel came late.",
    "I am still waiting for my delivery.",
]
REFUND = [
    "My refund has still not been paid.",
    "They refused to refund me.",
    "It took two months to get a refund.",
    "I never got my money back after the return.",
]
ODD = [
    "The logo reminds me of a duck.",
    "Is there a branch in Lisbon?",
    "My cat sleeps in the wardrobe.",
    "The newsletter has typos in it.",
    "You should sell tents.",
    "The zip on the jacket is brass.",
]
FILLER = ["Great shop!", "Love it.", "Thanks a lot.", "Five stars.", "Terrible.", "Really good."]


def table(rows, header=("comment",), audience=()):
    with Path("said.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return Database([File(Path("said.csv"), "said.csv", audience)])


def found(db):
    return [f for f in kit.all_themes(db.tables[0], db) if f.kind == "theme"]


def reviews(seed=0):
    draw = random.Random(seed)
    rows = [(f"{text} {draw.choice(FILLER)}", draw.choice([1, 2])) for text in LATE]
    rows += [(text, 4) for text in (*REFUND[1:], *ODD)]
    rows += [(f"{REFUND[0]} And the delivery was late.", 1)]
    rows += [(" ".join(draw.sample(FILLER, 3)), draw.choice([4, 5])) for _ in range(25)]
    draw.shuffle(rows)
    return rows


@pytest.mark.parametrize("seed", range(3))
def test_themes_are_counted_quoted_and_given_again_by_their_queries(seed):
    db = table(reviews(seed), ("comment", "rating"), audience=("sales",))
    late, refund, rest = kit.all_themes(db.tables[0], db)
    assert (late.value, refund.value, rest.value, late.n) == (6, 4, 31, 40)
    assert "efund" in refund.group and late.audience == ("sales",)
    for theme in late, refund:
        rows = db.select(theme.query).rows
        assert len(rows) == theme.value and len(theme.quotes) == 3
        assert all(any(quote in text for text, _ in rows) for quote in theme.quotes)
        assert theme.outcome.theirs == pytest.approx(sum(stars for _, stars in rows) / len(rows))
    assert late.outcome.is_sure and not refund.outcome.is_sure
    assert len(db.select(rest.query).rows) == 31


def test_a_few_who_give_the_commonest_rating_are_not_said_to_differ():
    others = [(f"{a} {b}", 1 if n % 3 else 5) for n, a in enumerate(FILLER) for b in FILLER]
    (late,) = found(table([*((text, 1) for text in LATE), *others], ("comment", "rating")))
    assert late.outcome.theirs == 1 and "may be chance" in late.text


def test_the_brand_is_no_theme_even_if_few_give_it_a_capital():
    said = [
        f"At {'Zalora' if n % 3 == 0 else 'zalora'} {text.lower()}" for n, text in enumerate(ODD)
    ]
    said = [*said, "Shame on zalora.", "I am done with Zalora!", "Come on, zalora.", *LATE]
    assert [f.value for f in found(table([(text,) for text in said]))] == [5]


def test_text_with_nothing_in_common_has_no_themes():
    assert (
        found(
            table(
                [
                    (f"{a} {b}",)
                    for a, b in zip([*ODD, *LATE[:2], *REFUND[:2]], FILLER * 2, strict=False)
                ]
            )
        )
        == []
    )


def test_a_signature_and_an_address_are_no_themes():
    rows = [
        (f"{text} Sent from my iPhone.", f"{n} Mill Lane North Leeds") for n, text in enumerate(ODD)
    ]
    assert found(table(rows, ("comment", "address"))) == []


def test_praise_of_a_thing_is_not_counted_with_the_complaints_about_it():
    praise = [
        "Excellent delivery, I love it!",
        "The delivery was wonderful.",
        "Superb, fast delivery!",
    ]
    late, *others = found(table([(text,) for text in (*LATE, *praise * 3, *ODD)]))
    assert late.value == 5 and [(f.label, f.value) for f in others] == [(kit.PRAISE, 9)]


@pytest.mark.parametrize(("name", "counts"), [("customer_id", [4]), ("product_id", [5, 4])])
def test_one_person_who_writes_often_counts_once(name, counts):
    rows = [("X1", text) for text in LATE]
    rows += [(f"X{n}", text) for n, text in enumerate([*REFUND, *ODD], 2)]
    assert [f.value for f in found(table(rows, (name, "comment")))] == counts


def test_beyond_the_limit_a_sample_is_read_and_said_to_be_one(monkeypatch):
    monkeypatch.setattr(kit, "MOST_PEOPLE", 30)
    db = table([(f"{a} {b}",) for a in (*LATE, *ODD) for b in FILLER])
    first, *_, rest = kit.all_themes(db.tables[0], db)
    assert "of 30 sampled" in first.text and "a random sample of all 66" in rest.text
    assert len(db.select(first.query).rows) == first.value


def test_a_tool_can_ask_for_the_themes_of_some_rows():
    db = table(reviews(), ("comment", "rating"))
    late, _ = kit.asked(db, "", "", "rating < 3")
    assert late.text.startswith("Only where rating < 3: ") and late.n == 6
    assert len(db.select(late.query).rows) == late.value
    with pytest.raises(InputError, match="Name a table"):
        kit.asked(db, "", "remark", "")


@pytest.mark.parametrize(("name", "has_themes"), [("description", False), ("comment", True)])
def test_a_goal_on_a_figure_leaves_a_wide_table_s_descriptions_alone(name, has_themes):
    chance, header = random.Random(2), [name, "churned", *(f"size_{n}" for n in "abcdefghij")]
    texts = (LATE + REFUND) * 2 + ODD
    rows = [(text, chance.choice(["yes", "no"]), *chance.sample(range(99), 10)) for text in texts]
    table([(f"{row[0]} It is order {n}.", *row[1:]) for n, row in enumerate(rows)], header)
    findings = synergy.analyze("said.csv", goal="What drives churn?").findings
    assert any(finding.kind == "theme" for finding in findings) == has_themes


def test_a_handful_of_ids_over_very_many_texts_are_not_its_authors():
    texts = [f"{text} It is order {n}." for n, text in enumerate((LATE + REFUND + ODD) * 9)]
    db = table([(f"c{n % 3}", text) for n, text in enumerate(texts)], ("customer_id", "comment"))
    assert found(db)[0].n == len(texts)


def test_those_who_deny_a_problem_are_not_counted_or_quoted_as_having_it():
    denials = [
        "I have no complaints about the delivery.",
        "Slow shipping has never been an issue for me.",
        "I don't mind waiting for the parcel.",
    ]
    (late,) = found(table([(text,) for text in (*LATE, *denials, *ODD)]))
    assert late.value == 5 and set(late.quotes) <= set(LATE)


def test_the_memo_leads_with_the_themes():
    table(reviews(), ("comment", "rating"))
    memo = synergy.analyze("said.csv").memo
    assert memo.headline.startswith("What 40 comments raise most")
    assert "| 6 (15%) |" in memo.text and "In no theme: 31 of 40 comments" in memo.text


QUESTIONS = [
    "To begin with, how do you usually pay for the things that you order from us online?",
    "Tell me about the payment page.",
    "And which payment card do you use?",
]


def talk(n):
    answers = [f"Well. {LATE[n]} {LATE[n - 1]}", ODD[n], REFUND[n] if n < 3 else "Not really, no."]
    return list(zip(QUESTIONS, answers, strict=True))


def turns(n, asker="Sam Hill", form="{}: {}\n"):
    name = ["Ana", "Bo", "Cy", "Di", "Ed"][n]
    return [form.format(*turn) for q, a in talk(n) for turn in ((asker, q), (name, a))]


def captions(n):
    cues = (
        f"00:0{k}.000 --> 00:0{k + 1}.000\n{t}\n" for k, t in enumerate(turns(n, form="<v {}>{}"))
    )
    return "WEBVTT\n\n" + "\n".join(cues)


def notes(n, mark="#"):
    return f"{mark} Interview {n}\n\nRole: Buyer\n\n" + "".join(f"- {a}\n" for _, a in talk(n))


FORMS = {
    "txt": lambda n: "".join(turns(n)),
    "md": lambda n: "Date: 3 May\n\n" + "".join(turns(n, "Interviewer", "**{}:** {}\n\n")),
    "qa.txt": lambda n: "".join(f"Q: {q}\nA: {a}\n" for q, a in talk(n)),
    "timed.txt": lambda n: "".join(turns(n, form="{}  01:15\n{}\n\n")),
    "vtt": captions,
    "notes.md": notes,
}


def counts(findings):
    return [(f.value, f.n) for f in findings if f.kind == "theme"]


@pytest.mark.parametrize("form", FORMS)
def test_interviews_count_people_and_leave_out_the_questions(write, form):
    for n in range(5):
        write(f"study/p{n}.{form}", FORMS[form](n))
    write("study/README.md", " ".join(REFUND))
    done = synergy.analyze("study")
    assert counts(done.findings) == [(5, 5), (3, 5)]
    assert "3 of 5 people" in done.findings[1].text


def test_one_file_may_hold_every_interview(write):
    path = write("round.md", "# Findings\n\n" + "\n".join(notes(n, "##") for n in range(5)))
    assert counts(synergy.analyze(path).findings) == [(5, 5), (3, 5)]


def test_one_interview_is_too_few(write):
    with pytest.raises(InputError, match="or more interviews"):
        synergy.analyze(write("ana.txt", FORMS["txt"](0)))


def test_a_transcript_in_a_table_counts_its_speakers():
    rows = [turn.strip().split(": ") for n in range(5) for turn in turns(n)]
    assert counts(found(table(rows, ("Speaker", "Text")))) == [(5, 5), (3, 5)]


def test_a_run_starts_from_the_themes_of_its_interviews_and_not_of_other_documents(
    write, start, team_file
):
    for n in range(5):
        write(f"docs/p{n}.txt", FORMS["txt"](n))
        write(f"docs/policy{n}.md", f"# Policy {n}\n\n{REFUND[n % 4]}")
    result = start(scenario=team_file({}), docs=["docs"]).wait()
    assert counts(result.findings) == [(5, 5), (3, 5)]
