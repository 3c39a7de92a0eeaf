"""The symbolic half of the object memory: the graph under construction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import networkx as nx

from oonp.graph import Action, Document, Fact, Graph, Link, Mention, Object
from oonp.graph.normalization import normalize_values
from oonp.graph.symmetry import orient_symmetric_links
from oonp.ontology import Field, ObjectClass, Ontology
from oonp.ontology.dates import DateOrder
from oonp.text.spans import Span


@dataclass(slots=True, eq=False)
class ObjectState:
    """An object under construction: its output record, and what the reader needs to make further decisions."""

    id: str
    cls: ObjectClass
    record: Object
    ordinal: int
    """Its index among the objects of its class."""
    probability: float = 1.0
    """The policy's uncalibrated probability that it exists."""
    spans: list[Span] = field(default_factory=list)
    """Its mentions or, for an implicit object, the clause that opened it."""
    embedding_index: int = 0
    """Where a neural policy stores its current embedding."""


class ObjectMemory:
    """A graph that changes only through `apply`, so that replaying `trace` rebuilds it."""

    def __init__(self, document: Document, ontology: Ontology) -> None:
        self.document = document
        self.ontology = ontology
        self.graph = nx.MultiDiGraph()
        """Each node has an `ObjectState` as `state`. Each edge is keyed by its type, and has a `Link` as `link`."""
        self._reset()

    def __getitem__(self, object_id: str) -> ObjectState:
        return self.graph.nodes[object_id]["state"]

    def __contains__(self, object_id: str) -> bool:
        return object_id in self.graph

    def __iter__(self) -> Iterator[ObjectState]:
        """Iterate over a snapshot of the objects, in order of creation."""
        return iter([attributes["state"] for attributes in self.graph.nodes.values()])

    def get_next_id(self, class_name: str) -> str:
        """Return the id for the next object of the class."""
        initial = class_name[0].upper()
        return f"{initial}{self._initial_counts[initial] + 1}"

    def list_targets(self, source: str, field: Field) -> list[str]:
        """Return the ids of the objects that `field` currently links `source` to."""
        targets = [target for target, types in self.graph.succ[source].items() if field.name in types]
        if field.symmetric:
            sources = (other for other, types in self.graph.pred[source].items() if field.name in types)
            targets += [other for other in sources if self[other].cls.fields.get(field.name) is field]
        return targets

    def find_link(self, source: str, field: Field, target: str) -> Link | None:
        """Return the current link of `field` between two objects, in either direction if it is symmetric."""
        edge = self.graph.get_edge_data(source, target, field.name)
        if not edge and field.symmetric:
            edge = self.graph.get_edge_data(target, source, field.name)
        return edge["link"] if edge else None

    def list_incident_links(self, object_id: str) -> list[Link]:
        """Return the current links that start or end at an object."""
        edges = [*self.graph.out_edges(object_id, data="link"), *self.graph.in_edges(object_id, data="link")]
        return [link for _, _, link in edges]

    def list_links(self) -> list[Link]:
        """Return the ended links between existing objects, then the current links."""
        ended = [link for link in self._ended_links if link.source in self and link.target in self]
        return [*ended, *(link for _, _, link in self.graph.edges(data="link"))]

    def apply(self, action: Action) -> None:
        """Apply `action` without checking the constraints, and append it to `trace`."""
        match action:
            case Action("new", object_id, value=str(name)):
                record = Object(id=object_id, cls=name, confidence=action.confidence)
                state = ObjectState(object_id, self.ontology.classes[name], record, self.class_counts[name])
                self.graph.add_node(object_id, state=state)
                self.class_counts[name] += 1
                self._initial_counts[name[0].upper()] += 1
                self._add_mention(action)
            case Action("assign"):
                self._add_mention(action)
            case Action("update", object_id, str(name)):
                self._update_property(action, self[object_id], name)
            case Action("link", source, str(name), str(target), start, end, confidence):
                link = Link(source=source, type=name, target=target, start=start, end=end, confidence=confidence)
                self.graph.add_edge(source, target, name, link=link)
            case Action("unlink", source, str(name), str(target)):
                link = self.graph.edges[source, target, name]["link"]
                self.graph.remove_edge(source, target, name)
                self._ended_links.append(link.model_copy(update={"until": action.end}))
            case Action("merge", object_id, value=str(merge_target)):
                mentions = self[merge_target].record.mentions
                mentions += self[object_id].record.mentions
                mentions.sort(key=lambda mention: (mention.start, mention.end))
                self.graph.remove_node(object_id)
            case Action("remove", object_id):
                self.graph.remove_node(object_id)
            case _:
                raise ValueError(f"incomplete action: {action}")
        self.trace.append(action)

    def revert(self, actions: Iterable[Action]) -> None:
        """Rebuild the graph without the update, link and unlink `actions`. Decoding must have finished."""
        trace, reverted = self.trace, set(map(id, actions))
        self._reset()
        for action in trace:
            ends_absent_link = action.verb == "unlink" and not self.graph.has_edge(
                action.object, action.value, action.field
            )
            if id(action) not in reverted and not ends_absent_link:
                self.apply(action)

    def to_graph(self, *, with_trace: bool = False, date_order: DateOrder | None = None) -> Graph:
        """Return the finished graph, with values normalized under `date_order`."""
        graph = Graph(
            id=self.document.id,
            text=self.document.text,
            date=self.document.date,
            meta=self.document.meta,
            objects=[state.record for state in self],
            links=self.list_links(),
            trace=self.trace if with_trace else None,
        )
        normalize_values(graph, self.ontology, date_order)
        return orient_symmetric_links(graph, self.ontology)

    def _reset(self) -> None:
        self.graph.clear()
        self.trace: list[Action] = []
        self.class_counts: Counter[str] = Counter()
        self._initial_counts: Counter[str] = Counter()
        self._ended_links: list[Link] = []

    def _add_mention(self, action: Action) -> None:
        if action.start is not None and action.end is not None:
            text = self.document.text[action.start : action.end]
            self[action.object].record.mentions.append(Mention(text=text, start=action.start, end=action.end))

    def _update_property(self, action: Action, state: ObjectState, name: str) -> None:
        value = self.document.text[action.start : action.end] if action.value is None else action.value
        fact = Fact(value=value, start=action.start, end=action.end, confidence=action.confidence)
        if state.cls.fields[name].many:
            state.record.properties[name] = sorted([*state.record.get_facts(name), fact], key=lambda f: f.start or 0)
        else:
            state.record.properties[name] = fact


def replay_trace(document: Document, trace: Iterable[Action], ontology: Ontology) -> Graph:
    """Return the graph that applying the actions of `trace` to `document` builds."""
    memory = ObjectMemory(document, ontology)
    for action in trace:
        memory.apply(action)
    return memory.to_graph()
