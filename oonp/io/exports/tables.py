"""Builds the tables of a stream of graphs in one pass, with the rows spooled to disk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from oonp.bundled import list_bundled_models
from oonp.errors import OonpError, suggest_name
from oonp.graph import Graph
from oonp.io.exports.columns import ClassProfile, ObjectLayout, ObjectRecord
from oonp.io.exports.spool import Spool
from oonp.io.exports.table import CellType, Column, ColumnProfile, Row, Table, cast_cell
from oonp.ontology import Ontology, load_ontology

_DOCUMENT = Column("document")
_OFFSETS = Column("start", CellType.INTEGER), Column("end", CellType.INTEGER)
_DOCUMENT_COLUMNS = _DOCUMENT, Column("text"), Column("date", CellType.DATE), Column("duplicate_of")
_MENTION_COLUMNS = _DOCUMENT, Column("object"), Column("class"), Column("text"), *_OFFSETS
_LINK_COLUMNS = (
    *(_DOCUMENT, Column("source"), Column("type"), Column("target"), *_OFFSETS),
    *(Column("until", CellType.INTEGER), Column("confidence", CellType.FLOAT), Column("text")),
)


class _Schema:
    """The profiles of all classes and `meta` keys."""

    def __init__(self, ontology: Ontology | None) -> None:
        self.classes: dict[str, ClassProfile] = defaultdict(ClassProfile)
        self._meta: dict[str, ColumnProfile] = defaultdict(ColumnProfile)
        self._undeclared_models = set() if ontology else set(list_bundled_models())
        if ontology:
            self._declare(ontology)

    def encode_objects(self, graph: Graph) -> dict[str, ObjectRecord]:
        """Observe `graph`, and return the record of each object by its id."""
        if graph.parsed_by and graph.parsed_by.model in self._undeclared_models:
            self._undeclared_models.remove(graph.parsed_by.model)
            self._declare(load_ontology(graph.parsed_by.model))
        for key, value in (graph.meta or {}).items():
            self._meta[key].observe(value)
        class_names = {obj.id: obj.cls for obj in graph.objects}
        records = {obj.id: self.classes[obj.cls].encode_object(graph, obj) for obj in graph.objects}
        for link in graph.links:
            self.classes[class_names[link.source]].link_targets[link.type][class_names[link.target]] = None
        return records

    def build_meta_columns(self) -> dict[str, Column]:
        return {key: profile.build_column(f"meta.{key}") for key, profile in self._meta.items()}

    def _declare(self, ontology: Ontology) -> None:
        for name, cls in ontology.classes.items():
            self.classes[name].declare(cls)


def _decode_meta(meta: dict[str, Any] | None, columns: dict[str, Column]) -> list[Any]:
    return [cast_cell(meta.get(key), column) if meta else None for key, column in columns.items()]


class GraphTables:
    """The tables `documents`, `links` and `mentions`, and in `classes` one for each class.

    The fields of `ontology`, or else of the bundled model that parsed the graphs, have columns even without values.
    """

    def __init__(self, graphs: Iterable[Graph], ontology: Ontology | None = None) -> None:
        schema = _Schema(ontology)
        documents, links, mentions = Spool[Row](), Spool[Row](), Spool[Row]()
        objects: dict[str, Spool[tuple[str, ObjectRecord]]] = defaultdict(Spool)
        for graph in graphs:
            records = schema.encode_objects(graph)
            documents.append((graph.id, graph.text, graph.date, graph.duplicate_of, graph.meta))
            for obj in graph.objects:
                objects[obj.cls].append((graph.id, records[obj.id]))
                for mention in obj.mentions:
                    mentions.append((graph.id, obj.id, obj.cls, mention.text, mention.start, mention.end))
            for link in graph.links:
                text = None if link.start is None else graph.text[link.start : link.end]
                offsets = link.start, link.end, link.until
                links.append((graph.id, link.source, link.type, link.target, *offsets, link.confidence, text))
        meta_columns = schema.build_meta_columns()
        self.documents = Table(
            [*_DOCUMENT_COLUMNS, *meta_columns.values()],
            lambda: ([*cells, *_decode_meta(meta, meta_columns)] for *cells, meta in documents),
        )
        self.links = Table(_LINK_COLUMNS, links.__iter__)
        self.mentions = Table(_MENTION_COLUMNS, mentions.__iter__)
        self.classes = {name: _build_class_table(profile, objects[name]) for name, profile in schema.classes.items()}

    def to_dict(self) -> dict[str, Table]:
        """Return all tables by name. A class named like one of the three fixed tables gets the suffix `_objects`."""
        fixed = {"documents": self.documents, "links": self.links, "mentions": self.mentions}
        return fixed | {f"{name}_objects" if name in fixed else name: table for name, table in self.classes.items()}


def _build_class_table(profile: ClassProfile, records: Iterable[tuple[str, ObjectRecord]]) -> Table:
    layout = ObjectLayout([profile])
    return Table(
        [_DOCUMENT, *layout.columns],
        lambda: ([document_id, *layout.decode_object(record)] for document_id, record in records),
    )


def build_row_tables(
    graphs: Iterable[Graph], subjects: Sequence[str], ontology: Ontology | None = None
) -> dict[str, Table]:
    """Return a denormalized table for each of `subjects`, by subject.

    Args:
        graphs: The graphs, which are read once.
        subjects: `Class` for one row per object, or `Class.link` for one row per link that has not ended.
        ontology: As in `GraphTables`.

    Raises:
        OonpError: If a subject's class or link type is neither in the graphs nor in the ontology.
    """
    schema = _Schema(ontology)
    builders = {subject: _LinkRows(subject) if "." in subject else _ObjectRows(subject) for subject in subjects}
    for graph in graphs:
        records = schema.encode_objects(graph)
        for builder in builders.values():
            builder.add_graph(graph, records)
    return {subject: builder.build_table(schema) for subject, builder in builders.items()}


def _get_class_profile(schema: _Schema, class_name: str) -> ClassProfile:
    if class_name not in schema.classes:
        raise OonpError(f"no object has the class {class_name!r}; {suggest_name(class_name, sorted(schema.classes))}")
    return schema.classes[class_name]


class _ObjectRows:
    """One row for each object of a class, with `meta` and the names of each link's targets."""

    def __init__(self, class_name: str) -> None:
        self._class_name = class_name
        self._spool = Spool[Row]()

    def add_graph(self, graph: Graph, records: dict[str, ObjectRecord]) -> None:
        target_names: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for link in graph.links:
            if link.until is None:
                target_id, target_name, *_ = records[link.target]
                target_names[link.source].setdefault(link.type, []).append(target_name or target_id)
        for obj in graph.objects:
            if obj.cls == self._class_name:
                self._spool.append((graph.id, graph.meta, records[obj.id], target_names[obj.id]))

    def build_table(self, schema: _Schema) -> Table:
        profile = _get_class_profile(schema, self._class_name)
        layout, meta_columns = ObjectLayout([profile]), schema.build_meta_columns()
        columns = [_DOCUMENT, *meta_columns.values(), *layout.columns]
        used_names = {column.name for column in columns}
        columns += [
            Column(f"{name}_links" if name in used_names else name, is_list=True) for name in profile.link_targets
        ]

        def iter_rows() -> Iterator[Row]:
            for document_id, meta, record, target_names in self._spool:
                link_cells = [target_names.get(link_type, []) for link_type in profile.link_targets]
                yield [document_id, *_decode_meta(meta, meta_columns), *layout.decode_object(record), *link_cells]

        return Table(columns, iter_rows)


class _LinkRows:
    """One row for each link of a class, with `meta` and the columns of its source and its target."""

    def __init__(self, subject: str) -> None:
        self._class_name, _, self._link_type = subject.partition(".")
        self._spool = Spool[Row]()

    def add_graph(self, graph: Graph, records: dict[str, ObjectRecord]) -> None:
        class_names = {obj.id: obj.cls for obj in graph.objects}
        target_ids: dict[str, list[str]] = {obj.id: [] for obj in graph.objects if obj.cls == self._class_name}
        for link in graph.links:
            if link.type == self._link_type and link.source in target_ids and link.until is None:
                target_ids[link.source].append(link.target)
        seen_target_ids = set()
        for source_id in target_ids:
            for index, target_id in enumerate(target_ids[source_id]):
                source, target = (records[source_id], index > 0), (records[target_id], target_id in seen_target_ids)
                self._spool.append((graph.id, graph.meta, source, class_names[target_id], target))
                seen_target_ids.add(target_id)

    def build_table(self, schema: _Schema) -> Table:
        profile = _get_class_profile(schema, self._class_name)
        if self._link_type not in profile.link_targets:
            suggestion = suggest_name(self._link_type, profile.link_targets)
            raise OonpError(f"no {self._class_name} has a link {self._link_type!r}; {suggestion}")
        source_layout, meta_columns = ObjectLayout([profile]), schema.build_meta_columns()
        target_layout = ObjectLayout([schema.classes[name] for name in profile.link_targets[self._link_type]])
        source_columns = [column._replace(name=f"{self._class_name}.{column.name}") for column in source_layout.columns]

        def iter_rows() -> Iterator[Row]:
            for document_id, meta, (source, is_source_repeated), class_name, (target, is_repeated) in self._spool:
                yield [
                    document_id,
                    *_decode_meta(meta, meta_columns),
                    *source_layout.decode_object(source, is_repeated=is_source_repeated),
                    class_name,
                    *target_layout.decode_object(target, is_repeated=is_repeated),
                ]

        columns = [_DOCUMENT, *meta_columns.values(), *source_columns, Column("class"), *target_layout.columns]
        return Table(columns, iter_rows)
