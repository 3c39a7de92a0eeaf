"""Streams node-link JSON and JSON-LD."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from oonp.graph import Graph
from oonp.io.exports.directory import FileWriters
from oonp.io.exports.json_encoding import encode_json, write_json_members
from oonp.io.exports.networks.node_ids import format_node_id
from oonp.io.exports.spool import Spool

_JSON_LD_CONTEXT = {"@vocab": "urn:oonp:term:", "oonp": "urn:oonp:"}


def plan_node_link_files(graphs: Iterable[Graph]) -> FileWriters:
    """Return a writer of one file in networkx's node-link format, whose nodes and edges keep their JSON entries."""
    return {"graphs.json": partial(_write_node_link, graphs)}


def plan_json_ld_files(graphs: Iterable[Graph]) -> FileWriters:
    """Return a writer of one JSON-LD file. Values and links are plain triples, so ended links are left out."""
    return {"graphs.jsonld": partial(_write_json_ld, graphs)}


def _write_node_link(graphs: Iterable[Graph], path: Path) -> None:
    nodes, edges = Spool[str](), Spool[str]()

    def spool_graph(graph: Graph) -> str:
        """Spool the nodes and edges of `graph`, and return its member of the `documents` object."""
        document = graph.model_dump(exclude_none=True, exclude={"trace"})
        for obj in document.pop("objects"):
            nodes.append(encode_json(obj | {"document": graph.id, "id": format_node_id(graph.id, obj["id"])}))
        for index, link in enumerate(document.pop("links")):
            node_ids = {end: format_node_id(graph.id, link[end]) for end in ("source", "target")}
            edges.append(encode_json(link | node_ids | {"key": index}))
        return f"{encode_json(graph.id)}: {encode_json(document)}"

    with path.open("w", encoding="utf-8") as stream:
        stream.write('{"directed": true, "multigraph": true, "graph": {"documents": ')
        write_json_members(stream, "{", map(spool_graph, graphs), "}}")
        write_json_members(stream, ', "nodes": [', nodes, "]")
        write_json_members(stream, ', "edges": [', edges, "]}")


def _write_json_ld(graphs: Iterable[Graph], path: Path) -> None:
    nodes = chain.from_iterable(map(_iter_json_ld_nodes, graphs))
    with path.open("w", encoding="utf-8") as stream:
        write_json_members(
            stream, f'{{"@context": {encode_json(_JSON_LD_CONTEXT)}, "@graph": [', map(encode_json, nodes), "]}"
        )


def _iter_json_ld_nodes(graph: Graph) -> Iterator[dict[str, Any]]:
    document_uri = _format_uri(graph.id)
    entries = graph.model_dump(include={"id", "text", "date", "duplicate_of"})
    entries["meta"] = encode_json(graph.meta) if graph.meta else None
    yield {"@id": document_uri, "@type": "oonp:Document"} | _prefix_keys(entries)
    nodes: dict[str, dict[str, Any]] = {}
    for obj in graph.objects:
        entries = {
            "document": {"@id": document_uri},
            "mention": [_prefix_keys(mention.model_dump(exclude={"fragments"})) for mention in obj.mentions],
            "fact": [_prefix_keys({"property": name} | fact.model_dump()) for name, fact in obj.list_facts()],
            "confidence": obj.confidence,
        }
        nodes[obj.id] = {
            "@id": _format_uri(graph.id, obj.id),
            "@type": quote(obj.cls, safe=""),
            **_prefix_keys(entries),
            **{quote(name, safe=""): [fact.value for fact in obj.get_facts(name)] for name in obj.properties},
        }
    for link in graph.links:
        if link.until is None:
            targets = nodes[link.source].setdefault(quote(link.type, safe=""), [])
            targets.append({"@id": _format_uri(graph.id, link.target)})
    yield from nodes.values()


def _format_uri(document_id: str, object_id: str | None = None) -> str:
    return f"urn:oonp:{format_node_id(document_id, object_id)}"


def _prefix_keys(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {f"oonp:{key}": value for key, value in entries.items() if value is not None}
