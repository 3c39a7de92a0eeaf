"""Seeded random ontologies, and graphs that are valid under them."""

import json

from oonp import Graph
from oonp.graph import Fact, Link, Mention, Object
from oonp.graph.validation import find_violations, is_field_allowed
from oonp.io.labels import conform_graph
from oonp.ontology import parse_ontology

CARDINALITIES = ["one", "optional", "many"]


def generate_ontology(generator, *, with_rules=False):
    """Return an ontology. `with_rules` adds rules and mutable links, whose results the oracle cannot reproduce."""
    names = [f"Kind{index}" for index in range(generator.randint(1, 4))]
    classes = {"Base": {"abstract": True, "properties": {"shared": {"type": "boolean"}}}}
    for position, name in enumerate(names):
        implicit = generator.random() < 0.3
        properties = {
            "switch": {"type": "category", "values": ["on", "off"], "cardinality": generator.choice(CARDINALITIES)}
        }
        for index in range(generator.randint(0, 2)):
            kind = generator.choice(["text", "integer", "number", "money", "date"])
            properties[f"value{index}"] = {"type": kind, "cardinality": generator.choice(CARDINALITIES)}
        cls = classes[name] = {"implicit": implicit, "properties": properties, "links": {}}
        if implicit:
            properties["own"] = {"type": "text", "cardinality": "one"}
        elif generator.random() < 0.5:
            properties["title"] = {"type": "text", "cardinality": "one", "derive": "first_mention"}
        single_valued = [key for key, value in properties.items() if value.get("cardinality") != "many"]
        if single_valued and generator.random() < 0.3:
            cls["identity"] = generator.choice(single_valued)
        if generator.random() < 0.5:
            cls["extends"] = "Base"
        if position == len(names) - 2 and generator.random() < 0.4:
            properties["part"] = {"type": names[-1], "cardinality": generator.choice(CARDINALITIES)}
        for index in range(generator.randint(0, 3)):
            link = {"to": generator.choice(names), "cardinality": generator.choices(CARDINALITIES, [1, 3, 6])[0]}
            link["symmetric"] = link["to"] == name and generator.random() < 0.5
            if generator.random() < 0.2:
                link["when"] = {"switch": "on"}
            if with_rules and generator.random() < 0.4:
                link["operations"] = generator.choice([["overwrite"], ["append", "remove"], ["overwrite", "remove"]])
            cls["links"][f"link{index}"] = link
        if len(cls["links"]) > 1 and generator.random() < 0.5:
            cls["exclusive"] = [["link0", "link1"]]
        cls["must_be_linked"] = bool(cls["links"]) and generator.random() < 0.3
    links = sorted({link for cls in classes.values() for link in cls.get("links", ())})
    rules = []
    if with_rules and links:
        first, second, third = generator.choices(links, k=3)
        rules.append({"if": [f"?a {first} ?b", f"?b {second} ?c"], "then": f"?a {third} ?c"})
        rules.append({"if": [f"?a {first} ?b", "?a switch on"], "then": "?b switch off"})
    return parse_ontology(json.dumps({"name": "random", "language": "xx", "classes": classes, "rules": rules}))


def generate_graph(generator, ontology):
    """Return the largest valid graph among 40 random candidates."""
    candidates = (_generate_candidate(generator, ontology) for _ in range(40))
    valid = [graph for graph in candidates if not find_violations(graph, ontology)]
    return max(valid, key=lambda graph: len(graph.objects) + len(graph.links), default=Graph(id="doc", text="none"))


def _generate_candidate(generator, ontology):
    words = [f"w{letter}{other}" for letter in "abcdef" for other in "klmnopqrst"]
    text, offsets = "", []
    for word in words:
        offsets.append((len(text), len(text) + len(word)))
        text += word + generator.choices([" ", "\r\n", ". ", " 😀 "], [8, 1, 2, 1])[0]
    unused_offsets = generator.sample(offsets, len(offsets))
    objects = []
    for index in range(generator.randint(1, 5)):
        cls = ontology.classes[generator.choice(list(ontology.classes))]
        obj = Object(id=f"o{index}", cls=cls.name)
        for start, end in [] if cls.implicit else [unused_offsets.pop() for _ in range(generator.randint(1, 3))]:
            obj.mentions.append(Mention(text=text[start:end], start=start, end=end))
        for name, field in cls.properties.items():
            count = 0 if field.derived else _sample_count(generator, field)
            if field.kind == "category":
                obj.properties[name] = [Fact(value=value) for value in generator.sample(field.values, count)]
            else:
                ranges = [unused_offsets.pop() for _ in range(count)]
                obj.properties[name] = [Fact(value=text[start:end], start=start, end=end) for start, end in ranges]
        objects.append(obj)
    links = []
    for obj in objects:
        for name, field in ontology.classes[obj.cls].links.items():
            targets = [other.id for other in objects if other is not obj and other.cls in field.targets]
            for target in (
                generator.sample(targets, min(_sample_count(generator, field), len(targets)))
                if is_field_allowed(field, obj)
                else ()
            ):
                links.append(Link(source=obj.id, type=name, target=target))
    return conform_graph(Graph(id="doc", text=text, objects=objects, links=links), ontology)


def _sample_count(generator, field):
    return 1 if field.required else generator.randint(0, 2 if field.many else 1)
