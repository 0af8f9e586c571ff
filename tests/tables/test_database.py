from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from experiments import save, trial
from hypothesis import given
from hypothesis import strategies as st

from synergy.errors import QueryError
from synergy.tables import loading
from synergy.tables.database import Database, File
from synergy.tables.results import calculate


def database(*paths):
    return Database([File(Path(path), Path(path).name) for path in paths])


@pytest.fixture
def db(write):
    write("secret.csv", "word\nswordfish\n")
    return database(save(trial({"old": 0.1, "new": 0.2}, n=300)))


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE test",
        "DELETE FROM test",
        "SELECT 1; DROP TABLE test",
        "CREATE TABLE t AS SELECT 1",
        "COPY test TO 'out.csv'",
        "EXPORT DATABASE 'out'",
        "ATTACH 'out.db'",
        "SET enable_external_access = true",
        "INSTALL httpfs",
        "EXPLAIN ANALYZE DELETE FROM test",
        "SELECT * FROM 'secret.csv'",
        "SELECT * FROM read_csv('secret.csv')",
        "SELECT (SELECT content FROM read_text('secret.csv'))",
        "SELECT * FROM glob('*')",
        "SELECT * FROM duckdb_settings()",
        "SELECT * FROM query('SELECT 1')",
        "SELECT * FROM enable_logging(storage='file', storage_path='out')",
        "SELEKT",
        "",
    ],
)
def test_sql_can_write_nothing_and_read_no_file(db, query):
    with pytest.raises(QueryError) as refused:
        db.select(query)
    assert "swordfish" not in str(refused.value) and not list(Path().glob("out*"))
    assert db.select("SELECT count(*) FROM test").rows == ((600,),)


def test_a_runaway_query_is_stopped_and_the_next_one_works(db):
    with pytest.raises(QueryError, match="stopped after"):
        db.select("SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1", seconds=0.3)
    found = db.select("SELECT * FROM test a, test b")
    assert (len(found.rows), found.cut) == (200, True)


def test_stopping_one_query_leaves_another_alone(db):
    runaway = "SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1"
    with ThreadPoolExecutor() as pool:
        stopped = pool.submit(db.select, runaway, 0.2)
        while not stopped.done():
            assert db.select("SELECT count(*) FROM test").rows == ((600,),)
    assert isinstance(stopped.exception(), QueryError)


@pytest.mark.parametrize(
    "condition",
    ["1) UNION SELECT * FROM read_csv('secret.csv'", "true); DROP TABLE test; --", "false"],
)
def test_a_condition_is_held_to_the_same(db, condition):
    with pytest.raises(QueryError):
        db.within(db.tables[0], condition)


def spelled(n):
    return {
        "id": n,
        "arm": ["Old", "new", "old ", "new"][n % 4],
        "paid": ["TRUE", "false", "N/A"][n % 3],
        "spent": f"{n % 977 / 4}" if n % 50 else "-",
        "price": f"${n * 7 % 3000:,}.50",
        "day": f"2026-03-{n % 28 + 1:02}",
        "seen": f"{n % 28 + 1}/3/2026",
        "code": f"0{n % 7}",
    }


@pytest.mark.parametrize(
    ("delimiter", "head", "tail", "is_plain"),
    [
        (",", "", "", True),
        ("\t", "", "\n\n", True),
        (",", "Export of March\n\n", "", True),
        (",", "", "Total,,,1000,,,,\n", False),
        (";", "", "", True),
    ],
)
def test_duckdb_reads_a_large_file_as_the_careful_reader_does(
    monkeypatch, delimiter, head, tail, is_plain
):
    file = save([spelled(n) for n in range(1, 6000)], delimiter=delimiter)
    file.write_text(head + file.read_text() + tail)
    read, careful = [], loading.reading.read
    monkeypatch.setattr(loading.reading, "read", lambda path: read.append(path) or careful(path))
    fast = database(file)
    assert (not read) == is_plain
    monkeypatch.setattr(loading, "_LARGE", 10**9)
    slow, everything = database(file), "SELECT * FROM test ORDER BY id"
    assert fast.tables == slow.tables and fast.rows(everything) == slow.rows(everything)
    types = [column.type for column in fast.tables[0].columns]
    assert types == ["BIGINT", "VARCHAR", "BOOLEAN", "DOUBLE", "DOUBLE", "DATE", "DATE", "VARCHAR"]
    assert fast.tables[0].column("arm").distinct == 2 and fast.tables[0].rows == 5999


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_large_file_reads_the_same_in_any_encoding(encoding):
    rows = "".join(f"{n},{'Café' if n == 15_000 else 'Tea'},{n % 7}\n" for n in range(1, 30_000))
    Path("test.csv").write_text(f"id,drink,cups\n{rows}", encoding)
    query = "SELECT drink, count(*) FROM test GROUP BY 1 ORDER BY 1"
    assert database(Path("test.csv")).rows(query) == [("Café", 1), ("Tea", 29_998)]


def test_a_word_deep_in_a_large_column_of_numbers_is_named():
    rows = [spelled(n) for n in range(1, 6000)]
    rows[3000]["spent"] = "refunded"
    assert 'Line 3002 has "refunded"' in database(save(rows)).tables[0].column("spent").doubt


@given(st.integers(-999, 999), st.integers(1, 999), st.integers(0, 3))
def test_sums(a, b, power):
    assert calculate(f"({a} - {b}) / {b} * 2 ** {power}") == pytest.approx((a - b) / b * 2**power)


@pytest.mark.parametrize(
    "sum", ["1/0", "9**9**9", "open('x')", "__import__('os')", "a", "1 +", "'a'"]
)
def test_a_sum_is_only_a_sum(sum):
    with pytest.raises(QueryError):
        calculate(sum)
