import csv
import datetime
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import networkx as nx
import openpyxl
import pandas as pd
import pytest
import rdflib

import oonp
from oonp.io.graphs import write_graphs
from tests.support import make_graph

FORMATS = ["csv", "xlsx", "parquet", "duckdb", "graphml", "node-link", "neo4j", "jsonld"]
COURT_ONTOLOGY = """
name: court
classes:
  Event:
    implicit: true
    properties:
      amount: {type: money}
      place: {type: text, cardinality: many}
    links: {thief: {to: Person}, stolen: {to: Item}}
  Person: {identity: name, properties: {name: {type: text, derive: first_mention}}}
  Item: {properties: {value: {type: money}}}
"""
TEXT = (
    "=1+1\x01 Ana and 张某 took a phone (2，208.30元) and a ring (a fortune) at the inn, 22000余元 in all. Later £1.2m."
)


def make_theft_graph(graph_id, text, meta):
    objects = {
        "E1": ("Event", [], {"amount": {"quote": "22000余元"}, "place": [{"quote": "inn"}]}),
        "E2": ("Event", [], {"amount": {"quote": "£1.2m"}}),
        "P1": ("Person", ["Ana"], {"name": {"quote": "Ana"}}),
        "P2": ("Person", ["张某"], {"name": {"quote": "张某"}}),
        "I1": ("Item", ["phone"], {"value": {"quote": "2，208.30元"}}),
        "I2": ("Item", ["ring"], {"value": {"quote": "a fortune"}}),
    }
    links = ["E1 thief P1", "E1 thief P2", "E1 stolen I1", "E1 stolen I2", "E2 stolen I1"]
    data = make_graph(text, objects, links, graph_id).to_dict() | {"meta": meta}
    first_event, second_event, _, _, phone, _ = (obj["properties"] for obj in data["objects"])
    first_event["amount"] |= {"value": 22000, "currency": "CNY", "approximate": True}
    second_event["amount"] |= {"value": 1_200_000, "currency": "GBP"}
    phone["value"] |= {"value": 2208.3, "currency": "CNY"}
    return oonp.Graph.from_dict(data)


@pytest.fixture
def graphs(tmp_path):
    graphs = [make_theft_graph("=2+2", TEXT, {"note": "@SUM(A1)"}), make_theft_graph("../007", f"{TEXT} ", {"note": 5})]
    write_graphs(graphs, tmp_path / "g.jsonl")
    return graphs


def run_export(cli, *options):
    result = cli("export", "g.jsonl", "-o", "out", *options)
    assert result.status == 0, result.err
    return result


def write_meta(*metas):
    graphs = [oonp.Graph(id=str(index), text=str(index), meta=meta) for index, meta in enumerate(metas)]
    write_graphs(graphs, Path("g.jsonl"))


def list_outputs():
    return sorted(path.name for path in Path("out").glob("[!.]*"))


def read_sheet(name):
    header, *rows = openpyxl.load_workbook("out/graphs.xlsx")[name].iter_rows()
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def test_every_table_format_has_the_same_tables(cli, graphs):
    for format_name in ("csv", "xlsx", "parquet", "duckdb"):
        run_export(cli, "--to", format_name)
    frames = oonp.to_frames(graphs)
    row_counts = {"documents": 2, "links": 10, "mentions": 8, "Event": 4, "Person": 4, "Item": 4}
    with duckdb.connect("out/graphs.duckdb") as connection:
        database_tables = {name: connection.table(name).df() for name in row_counts}
    for tables in (
        frames,
        database_tables,
        {name: pd.read_csv(f"out/{name}.csv") for name in row_counts},
        pd.read_excel("out/graphs.xlsx", sheet_name=None),
        {name: pd.read_parquet(f"out/{name}.parquet") for name in row_counts},
    ):
        assert {name: len(table) for name, table in tables.items()} == row_counts
        assert all(list(table) == list(frames[name]) for name, table in tables.items())
        assert tables["Item"]["value"].sum() == pytest.approx(2 * 2208.3)
        assert list(tables["Item"]["value_text"][:2]) == ["2，208.30元", "a fortune"]
        events = tables["Event"][["amount", "amount_currency", "amount_approximate"]]
        assert events[:2].to_numpy().tolist() == [[22000, "CNY", True], [1_200_000, "GBP", False]]
    assert "already exists" in cli("export", "g.jsonl", "-o", "out").err


def test_text_stays_text_in_a_spreadsheet(cli, graphs):
    graphs[1].text += "x" * 40_000
    graphs[1].meta["note"] = "<r>a & b</r>"
    write_graphs(graphs, Path("g.jsonl"))
    run_export(cli, "--to", "csv")
    run_export(cli, "--to", "xlsx")
    assert list(pd.read_csv("out/documents.csv").iloc[0].dropna()) == ["'=2+2", f"'{TEXT}", "'@SUM(A1)"]
    first, second = read_sheet("documents")
    assert (first["document"].value, first["document"].data_type, first["text"].data_type) == ("=2+2", "s", "s")
    text = "".join(second[name].value for name in ("text", "text (2)", "text (3)"))
    assert (text, second["meta.note"].value) == (graphs[1].text.replace("\x01", "␁"), "<r>a & b</r>")


@pytest.mark.parametrize("number", [10**15 + 1, 20240305123456789, -20240305123456789, 10**30 + 1])
@pytest.mark.parametrize("neighbor", [None, 1, 0.5])
def test_a_long_integer_keeps_its_digits(cli, number, neighbor):
    write_meta({"key": number}, {"key": neighbor})
    for format_name in ("xlsx", "csv", "parquet"):
        run_export(cli, "--to", format_name)
    assert read_sheet("documents")[0]["meta.key"].value == str(number)
    assert pd.read_csv("out/documents.csv", dtype=str)["meta.key"][0] == str(number)
    assert int(duckdb.sql("SELECT \"meta.key\" FROM 'out/documents.parquet'").fetchall()[0][0]) == number


def test_dates_and_times_are_typed_in_excel_and_frames(cli):
    values = ["2024-03-05", "21:15"]
    graph = make_graph(" ".join(values), {"E": ("Event", [], {"time": [{"quote": value} for value in values]})})
    write_graphs([graph], Path("g.jsonl"))
    run_export(cli, "--to", "xlsx")
    expected = datetime.datetime(2024, 3, 5), datetime.time(21, 15)
    (row,) = read_sheet("Event")
    assert (row["time_date"].value, row["time_time"].value) == expected
    assert tuple(oonp.to_frames([graph])["Event"].loc[0, ["time_date", "time_time"]]) == expected


def test_rows_gives_one_row_for_each_object(cli, graphs):
    run_export(cli, "--rows", "Event")
    rows = pd.read_csv("out/Event.csv")
    assert len(rows) == 4
    lists = [json.loads(rows[column][0]) for column in ("thief", "stolen", "place")]
    assert lists == [["Ana", "张某"], ["phone", "ring"], ["inn"]]
    assert (rows["meta.note"][3], rows["amount_text"][0]) == ("5", "22000余元")


def test_rows_of_a_link_count_each_amount_once(cli, graphs):
    run_export(cli, "--rows", "Event.stolen")
    for rows in (pd.read_csv("out/Event.stolen.csv"), oonp.to_rows(graphs, "Event.stolen")):
        pairs = list(zip(rows["Event.id"], rows["mention"], strict=True))
        assert pairs == [("E1", "phone"), ("E1", "ring"), ("E2", "phone")] * 2
        assert (rows["value"].sum(), rows["Event.amount"].sum()) == pytest.approx((2 * 2208.3, 2 * 1_222_000))
    assert "did you mean 'stolen'?" in cli("export", "g.jsonl", "--rows", "Event.stole", "-o", "out").err


def test_rows_can_be_repeated_and_combined_with_recurring(cli, graphs):
    Path("court.yaml").write_text(COURT_ONTOLOGY)
    run_export(cli, "--rows", "Event", "--rows", "Event.thief", "--recurring", "--ontology", "court.yaml")
    row_counts = {name: len(pd.read_csv(f"out/{name}")) for name in list_outputs()}
    assert row_counts == {"Event.csv": 4, "Event.thief.csv": 4, "recurring.csv": 2}


@pytest.mark.parametrize(
    ("format_name", "pattern"), [("csv", "{}.csv"), ("parquet", "{}.parquet"), ("neo4j", "nodes_{}.csv")]
)
def test_overwrite_removes_only_the_unmodified_tables_of_an_earlier_export(cli, graphs, format_name, pattern):
    run_export(cli, "--to", format_name)
    run_export(cli, "--to", "xlsx")
    stale, edited, copied = (Path("out", pattern.format(name)) for name in ("Item", "Person", "Copy"))
    stale.copy(copied)
    edited.write_text("the user's changes")
    write_meta({})
    assert stale.name in run_export(cli, "--to", format_name, "--overwrite").err
    assert not stale.exists()
    assert {edited.name, copied.name, "graphs.xlsx"} <= set(list_outputs())


def test_overwrite_keeps_other_tables_of_the_same_graphs(cli, graphs):
    run_export(cli, "--rows", "Event.thief", "--overwrite")
    run_export(cli, "--rows", "Event.stolen", "--overwrite")
    assert list_outputs() == ["Event.stolen.csv", "Event.thief.csv"]


@pytest.mark.parametrize(
    ("format_name", "max_file_size"), [("xlsx", 1000), ("xlsx", 7000), ("duckdb", 7000), ("graphml", 1000)]
)
def test_a_write_error_gives_one_line_and_keeps_the_earlier_export(cli, graphs, format_name, max_file_size):
    run_export(cli, "--to", format_name)
    (path,) = Path("out").iterdir()
    content = path.read_bytes()
    script = f"""
import resource, oonp.cli, oonp.io.exports.export, xlsxwriter
resource.setrlimit(resource.RLIMIT_FSIZE, ({max_file_size}, {max_file_size}))
oonp.cli.main("export g.jsonl -o out --overwrite --to {format_name}".split())
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1), process.stderr
    assert "File too large" in process.stderr
    assert (list(Path("out").iterdir()), path.read_bytes()) == ([path], content)


def test_networks_read_back(cli, graphs):
    for format_name in ("graphml", "node-link", "jsonld"):
        run_export(cli, "--to", format_name)
    from_json = nx.node_link_graph(json.loads(Path("out/graphs.json").read_text("utf-8")), edges="edges")
    from_xml = nx.read_graphml("out/graphs.graphml")
    assert sorted(from_json.edges(data="type")) == sorted(from_xml.edges(data="type"))
    assert list(from_xml.edges(data="label")) == list(from_xml.edges(data="type"))
    assert (len(from_xml), from_xml.number_of_edges()) == (12, 10)
    assert from_json.graph["documents"]["=2+2"]["text"] == TEXT
    phone_id = "doc/..%2F007/I1"
    assert from_xml.nodes[phone_id]["value"] == from_json.nodes[phone_id]["properties"]["value"]["value"] == 2208.3
    query = "PREFIX t: <urn:oonp:term:> SELECT ?name WHERE { ?event a t:Event; t:amount 22000; t:thief/t:name ?name }"
    names = sorted(str(name) for (name,) in rdflib.Graph().parse("out/graphs.jsonld").query(query))
    assert names == ["Ana", "Ana", "张某", "张某"]


def test_neo4j_files_have_distinct_ids_and_no_dangling_relationship(cli, graphs):
    run_export(cli, "--to", "neo4j")
    nodes = pd.concat(map(pd.read_csv, Path("out").glob("nodes_*.csv")))
    relationships = pd.read_csv("out/relationships.csv")
    assert nodes[":ID"].nunique() == len(nodes) == 14
    assert {*relationships[":START_ID"], *relationships[":END_ID"]} == set(nodes[":ID"])
    assert relationships[":TYPE"].value_counts().to_dict() == {"IN": 12, "stolen": 6, "thief": 4}
    assert "value:double" in nodes


def test_meta_keys_stay_distinct_as_neo4j_headers_and_sql_columns(cli):
    keys = ["Date (reported)", "Date (occurred)", "a:b", "a_b", "A_B", "c{d}", "e[]", '"f"\n', ""]
    write_meta({key: f"value {index}" for index, key in enumerate(keys)})
    run_export(cli, "--to", "neo4j")
    with Path("out/nodes_documents.csv").open(encoding="utf-8-sig", newline="") as stream:
        (node,) = csv.DictReader(stream)
    (row,) = json.loads(cli("query", "g.jsonl", "FROM documents", "--format", "json").out)
    for cells in (node, row):
        values = [value for name, value in cells.items() if name.startswith("meta.")]
        assert values == [f"value {index}" for index in range(len(keys))]
    assert set("".join(name for name in node if name.startswith("meta."))).isdisjoint(":(){}[]\n")


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("class_names", [None, ["../links", "links", "Links", "documents", 'a"b.c']])
def test_empty_input_and_unsafe_class_names_export_inside_the_directory(cli, tmp_path, format_name, class_names):
    graphs = [make_graph("", {name: (name, [], {"id": "x"}) for name in class_names})] if class_names else []
    write_graphs(graphs, Path("g.jsonl"))
    run_export(cli, "--to", format_name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["g.jsonl", "out"]
