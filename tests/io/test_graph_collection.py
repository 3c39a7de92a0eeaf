from unittest import TestCase

import pytest

from oonp import Graph, OonpError
from oonp.io.graph_collection import read_graph_collection
from oonp.io.graphs import write_graphs


def write_reports(path, *reports):
    write_graphs([Graph(id=report_id, text=text) for report_id, text in reports], path)
    return path


def read_reports(*paths):
    return [(graph.id, graph.text) for graph in read_graph_collection(paths)]


def test_a_directory_is_read_recursively_without_hidden_or_other_files(tmp_path):
    write_reports(tmp_path / "a.jsonl", ("1", "one"))
    write_reports(tmp_path / "b" / "part-000000.jsonl", ("2", "two"))
    write_reports(tmp_path / "b" / "extra.jsonl.gz", ("3", "three"))
    write_reports(tmp_path / ".partial-c.jsonl", ("4", "four"))
    (tmp_path / "notes.txt").write_text("not a graph")
    assert read_reports(tmp_path) == [("1", "one"), ("2", "two"), ("3", "three")]


def test_a_repeated_report_is_read_once_and_colliding_ids_are_renamed(tmp_path):
    first = write_reports(tmp_path / "1.jsonl", ("a", "one"), ("b", "two"), ("b#2", "three"))
    second = write_reports(tmp_path / "2.jsonl", ("a", "one"), ("b", "four"), ("b", "four"))
    with TestCase().assertLogs("oonp", "WARNING") as logs:
        assert read_reports(first, second) == [("a", "one"), ("b", "two"), ("b#2", "three"), ("b#3", "four")]
    assert "is now 'b#3'" in logs.output[0]


def test_a_directory_without_graphs_or_with_unparsed_documents_is_refused(tmp_path):
    with pytest.raises(OonpError, match="contains no"):
        read_reports(tmp_path)
    (tmp_path / "documents.jsonl").write_text('{"id": "a", "text": "one"}')
    with pytest.raises(OonpError, match="no `objects` key"):
        read_reports(tmp_path)


def test_min_confidence_removes_parts_and_leaves_no_dangling_link(tmp_path):
    tags = [{"value": "kept", "confidence": 0.5}, {"value": "removed", "confidence": 0.4}]
    objects = [
        {"id": "A", "class": "C", "confidence": 0.9, "properties": {"tags": tags, "kind": tags[1]}},
        {"id": "B", "class": "C", "confidence": 0.4},
        {"id": "labelled", "class": "C"},
    ]
    links = [
        {"source": "A", "type": "dangling", "target": "B", "confidence": 0.9},
        {"source": "A", "type": "removed", "target": "labelled", "confidence": 0.1},
        {"source": "A", "type": "kept", "target": "labelled"},
    ]
    path = tmp_path / "graphs.jsonl"
    write_graphs([Graph.from_dict({"id": "a", "text": "", "objects": objects, "links": links})], path)
    (graph,) = read_graph_collection([path], min_confidence=0.5)
    assert [obj.id for obj in graph.objects] == ["A", "labelled"]
    assert graph.to_dict()["objects"][0]["properties"] == {"tags": tags[:1]}
    assert [link.type for link in graph.links] == ["kept"]
    with pytest.raises(OonpError, match="min_confidence is 80"):
        list(read_graph_collection([path], min_confidence=80))
