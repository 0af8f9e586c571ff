import csv
import io
import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import synergy
from synergy.comparison.answers import read_answer, same
from synergy.comparison.suites import load_suite


def load(name, **options):
    return load_suite(name, **{"limit": None, "sample": None, "seed": 0, "depth": None} | options)


def jsonl(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Go", "Go"),
        ("**wait**.", "Wait"),
        ("B", "Wait"),
        ("(b) Wait", "Wait"),
        ('```json\n{"answer": "Go slowly"}\n```', "Go slowly"),
        ("We could wait.\n**Answer:** Go slowly, because it rains.", "Go slowly"),
        ("Answer: Go\nOn second thought, the answer is: Wait.", None),
        ("It rains. Therefore, the correct answer is Wait.", "Wait"),
        ("If it were dry, the answer is Go.\nBut it rains.", None),
        ("I cannot tell whether the answer is Go.", None),
        ("Answer: Go, or maybe Wait", None),
        ("Final answer:\nC. Go slowly", "Go slowly"),
        ("A) Wait", None),
        ("Answer: Go or Wait", None),
        ("Answer: Go, Wait", None),
        ("The answer is not Go.", None),
        ("A plan is needed.", None),
        ("Go\nor maybe not", None),
        ("D", None),
        ("Answer: - Wait since it rains.", "Wait"),
        ("It rains, so the answer is \\boxed{Wait}.", "Wait"),
        ("", None),
    ],
)
def test_an_answer_is_read_only_where_it_is_plain(reply, answer):
    assert read_answer(reply, ["Go", "Wait", "Go slowly"]) == answer


def test_short_answers_match_in_value_not_in_spelling():
    assert read_answer("Answer: 9\nThis answer is based on the policy.", []) == "9"
    assert same("1,200.0", "1200") and same("The Hague.", "hague")
    assert not same("-5", "5") and not same("C++", "C#") and not same("1.5", "15")


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("s.csv", "question,options,answer\nCafé?,Yes|No,B\n", "utf-8-sig"),
        (
            "s.CSV",
            "Q3 suite\r\n\r\nQuestion; Options; Answer\r\nCafé?;Yes | No;no\r\n;;\r\n",
            "cp1252",
        ),
        ("s.txt", "question\toptions\tanswer\nCafé?\tA) Yes|B) No\tB\n", "utf-16"),
        ("s.jsonl", '\n{"question": "Café?", "options": ["Yes", "No"], "answer": "No"}', "utf-16"),
        (
            "s.json",
            '[{"question": "Café?",\n"options": ["A) Yes", "B) No"], "answer": "B"}]',
            "utf-8",
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_item(write, name, text, encoding):
    (item,) = load(write(name, text, encoding)).items
    assert (item.task.question, item.task.options, item.answer) == ("Café?", ("Yes", "No"), "No")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "s.jsonl",
            '{"question": "a", "answer": 0}\n\n{"question": "b"}',
            ":3: the item has no 'answer'",
        ),
        (
            "s.jsonl",
            '{"question": "a"\n{"question": "b", "answer": 1}',
            ":1: this is not valid JSON",
        ),
        ("s.jsonl", '{"question": "a", "answer": 1, "answer": 2}', ":1: .*appears twice"),
        ("s.json", '[\n{"question": "a", "answer": 1},\n7]', ":3: expected an object"),
        ("s.json", '[\n{"question": "a", "answer": 1},\n', ":3: this is not valid JSON"),
        ("s.json", "[" * 100_000, ":1: this JSON cannot be read"),
        ("s.json", '{"hidden_information": []}', ":1: this HiddenBench task has no"),
        ("s.json", "[]", " holds no items"),
        ("s.csv", 'question,options,answer\n"a\nb",x|y,x\nc,x|y,z\n', ":4: the answer 'z' is not"),
        ("s.csv", "question,options,answer\na,x||y,B\n", ":2: an option is empty"),
        ("s.csv", "question,options,answer\na,x|X,A\n", ":2: two options are the same"),
        ("s.csv", "question,answer\na, or b,c\n", ":2: more cells than columns"),
        ("s.csv", 'question,answer\n"a,b\nc,d\n', ":2: check this row's quotes"),
        ("s.csv", "id,question,answer\n1,a,b\n1,c,d\n", ":3: the id '1' is already on line 2"),
        ("s.csv", "question,answer,contxt\na,b,c\n", ":2: 'contxt' is not read. Call it 'context'"),
        ("s.csv", "question,answer,choices\na,b,b|c\n", ":2: 'choices' is not read"),
        ("s.csv", "prompt,label\na,b\n", ":1: no header row"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_item_is_named_by_line_before_any_call(write, server, name, text, said):
    with pytest.raises(synergy.InputError, match=re.escape(name) + said):
        synergy.compare(suite=write(name, text), limit=1)
    assert server.calls == []


LETTERS = st.characters(codec="utf-8", exclude_characters="\0\r")


@given(texts=st.lists(st.text(LETTERS).map(lambda text: f"Q{text}?"), min_size=1, max_size=4))
def test_any_text_survives_both_formats(tmp_path_factory, texts):
    rows = [{"question": text, "answer": "x"} for text in texts]
    table = io.StringIO()
    csv.writer(table).writerows([["question", "answer"], *(row.values() for row in rows)])
    for name, content in (("s.jsonl", jsonl(*rows)), ("s.csv", table.getvalue())):
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(content.encode())
        assert [item.task.question for item in load(path).items] == texts


def test_limit_takes_the_first_and_sample_draws_by_seed(write):
    path = write("s.jsonl", jsonl(*({"id": n, "question": "q", "answer": 1} for n in range(50))))

    def ids(**options):
        return [item.id for item in load(path, **options).items]

    assert ids(limit=3) == ["0", "1", "2"]
    assert ids(sample=5, seed=1) == ids(sample=9, seed=1)[:5] != ids(sample=5, seed=2)
    assert load(path, sample=99).notes == ("s.jsonl has only 50 items.",)


def test_skipped_items_are_neither_taken_nor_drawn(write):
    path = write("s.jsonl", jsonl(*({"id": n, "question": "q", "answer": 1} for n in range(9))))
    assert [item.id for item in load(path, skip=6, limit=2).items] == ["6", "7"]
    assert {item.id for item in load(path, skip=6, sample=9).items} == {"6", "7", "8"}
    assert load("policies", skip=2, limit=3).items == load("policies", limit=5).items[2:]
    for skip, message in ((9, "leaves none"), (-1, "0 or more")):
        with pytest.raises(synergy.InputError, match=message):
            load(path, skip=skip)


def test_other_fields_are_reported(write):
    path = write("s.jsonl", jsonl({"question": "q", "answer": 1, "topic": "c"}))
    assert load(path).notes == ("No system is shown these fields: topic.",)


def as_logic(sentence):
    def literal(phrase, subject="X"):
        if count := re.fullmatch(r"has (more than )?(\d+) (\w+)", phrase):
            return f"{count[3]}({subject}) {'>' if count[1] else '='} {count[2]}"
        return f"{'not ' * (' not ' in phrase)}{phrase.split()[-1]}({subject})"

    phrases = re.findall(r"\bis (?:not |an )?\w+|has (?:more than )?\d+ \w+", sentence)
    if len(phrases) == 1:
        return literal(phrases[0], sentence.split()[0].lower())
    return " -> ".join(map(literal, phrases[::-1] if " if " in sentence else phrases))


@pytest.mark.parametrize("depth", [1, 8])
def test_clingo_agrees_with_the_policy_generator_at_its_depth(depth):
    from synergy.logic.notation import parse, parse_query
    from synergy.logic.proof import prove
    from synergy.logic.sandbox import Sandbox

    items, sandbox = load("policies", limit=40, depth=depth).items, Sandbox()
    for item in items:
        stated = [parse(as_logic(s)) for s in item.task.context[:-1].split(". ")]
        customer, goal = item.task.question.split("?")[0].lower().split()[-2:]
        outcome = prove(stated, parse_query(f"{goal}({customer})"), sandbox)
        assert outcome.verdict == {"Yes": "true", "No": "false", "Unknown": "unknown"}[item.answer]
        applied = [step for step in outcome.steps if step.origins]
        assert len(applied) == (0 if item.answer == "Unknown" else depth + 1)
    sandbox.close()
    assert len(Counter(item.answer for item in items)) == 3


def test_a_generated_decision_needs_every_role():
    items = load("decisions", limit=60).items
    for item in items:
        bounds = map(int, re.findall(r"at least (\d+)%", item.task.context))
        ruled_out = [
            [o for o in item.task.options for f in facts if o in f and int(f.split("%")[0]) < bound]
            for bound, facts in zip(bounds, item.task.private.values(), strict=True)
        ]
        assert sorted([item.answer, *(option for (option,) in ruled_out)]) == sorted(
            item.task.options
        )
        assert item.answer not in item.task.context
    assert {item.task.options.index(item.answer) for item in items} == {0, 1, 2, 3}


@pytest.mark.parametrize("name", ["policies", "decisions"])
def test_generators_follow_their_seed(name):
    assert load(name, seed=1) == load(name, seed=1)
    assert load(name, seed=1).sha256 != load(name, seed=2).sha256


@pytest.mark.parametrize(
    ("reply", "expected", "status"),
    [
        ("Answer: 9 days", "9", True),
        ("Answer: nine, because the policy says so.", "9", True),
        ("Answer: .5", "0.5", True),
        ("30 %", "30%", True),
        ("1200", "$1,200", True),
        ("Answer: Paris (the capital)", "paris", True),
        ("Answer: 9, or maybe 10", "9", False),
        ("Answer: not 9", "9", False),
        ("Answer: 9 weeks", "9 days", False),
        ("Answer: 9%", "9", False),
        ("I cannot tell.", "9", None),
        ("It depends on the kind of refund.", "9", None),
    ],
)
def test_a_free_answer_is_right_wrong_or_unreadable(reply, expected, status):
    answer = read_answer(reply, ())
    assert (answer and same(answer, expected)) is status


def test_options_may_stand_in_lettered_columns(write):
    suite = write("s.csv", "question,A,B,C,answer\nCapital of France?,Rome,Paris,,B\n")
    (item,) = load(suite).items
    assert (item.task.options, item.answer) == (("Rome", "Paris"), "Paris")
