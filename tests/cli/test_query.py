import datetime
import json
from pathlib import Path

import pytest

from oonp import Graph
from oonp.graph.model import ParserRecord
from oonp.io.graphs import write_graphs
from tests.support import find_offsets, make_graph


def make_sale_graph(graph_id, text="Ana sold 12 grams.", **keys):
    objects = {"P": ("Person", ["Ana"], {}), "I": ("Item", [], {"quantity": {"quote": "12 grams"}})}
    link = {"source": "P", "type": "sold", "target": "I", "confidence": 0.6, **find_offsets(text, "sold")}
    data = make_graph(text, objects, [link], graph_id).to_dict()
    data["objects"][1]["properties"]["quantity"] |= {"value": 12, "unit": "g"}
    return Graph.from_dict(data | keys)


@pytest.fixture
def query(cli):
    """Run SQL over the directory `weeks`, and return the rows as lists."""
    write_graphs([make_sale_graph("a", date="2024-03-05")], Path("weeks/1.jsonl"))

    def run_query(sql, *options, path="weeks"):
        result = cli("query", path, sql, "--format", "json", *options)
        assert result.status == 0, result.err
        return [list(row.values()) for row in json.loads(result.out)]

    return run_query


def test_columns_are_typed_and_links_have_confidence_and_source_text(query):
    assert query("SELECT quantity + 1, quantity_unit, quantity_text FROM Item") == [[13, "g", "12 grams"]]
    assert query("SELECT confidence, text FROM links") == [[0.6, "sold"]]
    assert query("SELECT date + 1 FROM documents") == [["2024-03-06"]]
    assert query("SELECT count(*) FROM links", "--min-confidence", 0.7) == [[0]]


@pytest.mark.parametrize(
    ("values", "date", "time"),
    [
        (["21:15", "Friday", "2024-03-05"], datetime.date(2024, 3, 5), datetime.time(21, 15)),
        (["2024-03-05T02:30"], datetime.date(2024, 3, 5), datetime.time(2, 30)),
        (["2024-03-05", "2024-03-06T08:00"], datetime.date(2024, 3, 5), None),
        (["00:00:30"], None, datetime.time(0, 0, 30)),
        (["2024-02-30", "25:00", "2024-03", "20240305", "9:15"], None, None),
    ],
)
def test_iso_values_give_a_typed_date_and_time(query, values, date, time):
    graph = make_graph(" ".join(values), {"E": ("Event", [], {"time": [{"quote": value} for value in values]})})
    write_graphs([graph], Path("weeks/1.jsonl"))
    sql = "SELECT time, time_date, typeof(time_date), time_time, typeof(time_time) FROM Event"
    expected = [values, date and str(date), "DATE", time and str(time), "TIME"]
    assert query(sql, "--ontology", "police_report") == [expected]


def test_overlapping_files_count_a_report_once_and_keep_colliding_ids_apart(query):
    second_week = [make_sale_graph("a"), make_sale_graph("copy"), make_sale_graph("a", "Then Ana sold 12 grams.")]
    write_graphs(second_week, Path("weeks/2.jsonl"))
    sql = (
        "SELECT document, duplicate_of, sum(quantity) FROM documents JOIN Item USING (document) GROUP BY ALL ORDER BY 1"
    )
    assert query(sql) == [["a", None, 12], ["a#2", None, 12], ["copy", "a", 12]]
    assert query("SELECT sum(quantity) FROM Item", "--skip-duplicates") == [[24]]


def test_the_fields_of_a_bundled_model_have_columns_without_values(query):
    graph = Graph(id="a", text="", parsed_by=ParserRecord(model="police_report", sha256=""))
    write_graphs([graph], Path("weeks/1.jsonl"))
    assert query("SELECT count(*), sum(value), max(value_currency) FROM Item") == [[0, None, None]]


def test_an_exported_database_gives_the_same_answer(cli, query):
    assert cli("export", "weeks", "--to", "duckdb", "-o", "out").status == 0
    assert query("FROM Item", path="out/graphs.duckdb") == query("FROM Item") != []
    assert "queried as it is" in cli("query", "out/graphs.duckdb", "FROM Item", "--min-confidence", 0.5).err


def test_output_formats_keep_text_inert(cli, query):
    sql = "SELECT '=1+1' AS a, '[red]' || chr(27) AS a, 1.50 AS n, ['x'] AS l, 'nan'::DOUBLE AS f"
    assert query(sql) == [["=1+1", "[red]\x1b", 1.5, ["x"], None]]
    assert cli("query", "weeks", sql, "--format", "csv").out == 'a,a_2,n,l,f\n\'=1+1,[red]\x1b,1.50,"[""x""]",nan\n'
    assert cli("query", "weeks", sql).out.split()[-5:] == ["=1+1", r"[red]\x1b", "1.50", '["x"]', "nan"]


def test_a_truncated_table_is_reported(cli, query):
    assert "only the first 1,000 rows" in cli("query", "weeks", "FROM range(1001)").err
    assert len(query("FROM range(3000)")) == 3000


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("", "the SQL is empty"),
        ("SELEC 1", "syntax error"),
        ("FROM Persons", 'Did you mean "Person"?'),
        ("DROP TABLE Item", "read-only"),
        ("COPY Item TO 'weeks/1.jsonl'", "disabled"),
        ("INSTALL spatial FROM './repository'", "Permission Error"),
        ("SET autoinstall_known_extensions = true", "locked"),
    ],
)
def test_invalid_or_disallowed_sql_gives_one_line(cli, query, sql, message):
    result = cli("query", "weeks", sql)
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert message in result.err


def test_extensions_are_not_installed_or_loaded_automatically(query):
    sql = "SELECT current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"
    assert query(sql) == [[False, False]]
