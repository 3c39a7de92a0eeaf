"""Sets the normalized values of a graph's facts."""

from oonp.graph.model import Graph
from oonp.ontology import Ontology
from oonp.ontology.dates import DateOrder, check_date_order
from oonp.ontology.values import normalize_value


def normalize_values(graph: Graph, ontology: Ontology, date_order: DateOrder | None = None) -> None:
    """Set, in place, the `value`, `currency`, `approximate` and `unit` of every fact that has offsets.

    Args:
        graph: A graph whose classes and properties are in `ontology`. Its `date` resolves relative dates.
        ontology: Gives the type of each property and the language.
        date_order: The order of the parts of an ambiguous numeric date such as `03/04/2023`.
    """
    check_date_order(date_order)
    for obj in graph.objects:
        fields = ontology.classes[obj.cls].properties
        for name, fact in obj.list_facts():
            if fact.start is None or fact.end is None:
                continue
            normalized = normalize_value(
                fields[name].type,
                graph.text,
                ontology.language,
                offsets=(fact.start, fact.end),
                report_date=graph.date,
                date_order=date_order,
            )
            # Comparing is several times as fast as pydantic's attribute assignment.
            if normalized != (fact.value, fact.currency, fact.approximate, fact.unit):
                fact.value, fact.currency, fact.approximate, fact.unit = normalized
