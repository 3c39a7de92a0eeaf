"""Measures cross-document matching on synthetic reports about people with common names.

Usage: python benchmarks/matching.py ONTOLOGY [GRAPH_COUNT ...]
"""

import datetime
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator

import oonp

GIVEN_NAMES = {
    "male": ["James", "John", "Robert", "Michael", "William", "David", "Richard", "Joseph", "Thomas", "Charles"],
    "female": ["Mary", "Patricia", "Jennifer", "Linda", "Elizabeth", "Barbara", "Susan", "Jessica", "Sarah", "Karen"],
}
FAMILY_NAMES = [
    *("Smith", "Johnson", "Williams", "Brown", "Jones", "Garcia", "Miller", "Davis", "Rodriguez", "Martinez"),
    *("Hernandez", "Lopez", "Gonzalez", "Wilson", "Anderson", "Thomas", "Taylor", "Moore", "Jackson", "Martin"),
]
NAME_FORMATS = ["{0} {1}. {2}", "{0} {1}. {2}", "{0} {2}", "{3}, {0} {1}"]
REPORTS_PER_PERSON = 2


def generate_graphs(graph_count: int) -> Iterator[oonp.Graph]:
    """Yield one-person graphs over ten years, whose ids start with the index of the person."""
    rng = random.Random(0)
    for person in range(graph_count // REPORTS_PER_PERSON):
        gender = rng.choice(list(GIVEN_NAMES))
        family_name, birth_year = rng.choice(FAMILY_NAMES), rng.randrange(1940, 2000)
        parts = rng.choice(GIVEN_NAMES[gender]), rng.choice("ABCDEFGHJKLMNPRSTW"), family_name, family_name.upper()
        for report in range(REPORTS_PER_PERSON):
            name, year = rng.choice(NAME_FORMATS).format(*parts), rng.randrange(2015, 2025)
            properties = {"name": {"value": name, "start": 0, "end": len(name)}, "gender": {"value": gender}}
            if rng.random() < 0.8:
                properties["age"] = {"value": year - birth_year - rng.randrange(2)}
            objects = [{"id": "P1", "class": "Person", "properties": properties}]
            data = {"id": f"{person}-{report}", "text": name, "date": datetime.date(year, 6, 1), "objects": objects}
            yield oonp.Graph.from_dict(data)


def main(ontology_name: str, *graph_counts: str) -> None:
    ontology = oonp.load_ontology(ontology_name)
    oonp.recurring([], ontology)  # imports the libraries
    for graph_count in map(int, graph_counts or ("1000", "10000", "100000")):
        lines, underspecified_people = [], set()
        for graph in generate_graphs(graph_count):
            lines.append(graph.to_json())
            if len(graph.text.split()) < 3 or not graph.objects[0].get_facts("age"):
                underspecified_people.add(graph.id.split("-")[0])
        start = time.process_time()
        for line in lines:
            oonp.Graph.model_validate_json(line)
        read_seconds = time.process_time() - start
        table = oonp.recurring(map(oonp.Graph.model_validate_json, lines), ontology)
        seconds = time.process_time() - start - read_seconds
        counts = Counter(zip(table["group"], table["document"].str.split("-").str[0], strict=True))
        grouped_people = {person for (_, person), count in counts.items() if count == REPORTS_PER_PERSON}
        person_count = graph_count // REPORTS_PER_PERSON
        recall = len(grouped_people) / person_count
        specified_recall = len(grouped_people - underspecified_people) / (person_count - len(underspecified_people))
        print(
            f"{graph_count:>9,} graphs: {seconds:5.1f} s, {seconds / read_seconds:4.1f} times the time to read them, "
            f"{recall:.1%} of people grouped, {specified_recall:.1%} of those with an age and initial in both reports"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
