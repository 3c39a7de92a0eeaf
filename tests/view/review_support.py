"""The ontology and the graphs that the tests of `oonp review` share."""

from tests.support import make_graph

ONTOLOGY = """
name: reports
classes:
  Event:
    implicit: true
    properties:
      type: {type: category, cardinality: one, values: [robbery, theft]}
      weapon: {type: category, values: [firearm, blade], when: {type: [robbery]}}
    links:
      suspect: {to: Person}
      victim: {to: Person}
      witness: {to: Person}
      stolen: {to: Item}
    exclusive: [[witness, suspect], [witness, victim]]
  Person:
    must_be_linked: true
    properties:
      name: {type: text}
      age: {type: integer}
      gender: {type: category, values: [female, male]}
  Item:
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
      value: {type: money}
    links:
      owner: {to: Person, cardinality: optional}
"""
TEXT = "😀 A man took a $1,200 laptop computer from Ana Ruiz, 41.\r\nThe woman said the thief ran."


def make_prediction(graph_id="doc", confidence=0.9):
    """Return a valid graph that misses the value and splits the suspect in two."""
    objects = {
        "E1": ("Event", [], {"type": "theft"}),
        "P1": ("Person", ["man"], {}),
        "P2": ("Person", ["Ana Ruiz", "woman"], {"name": {"quote": "Ana Ruiz"}, "age": {"quote": "41"}}),
        "P3": ("Person", ["thief"], {}),
        "I1": ("Item", ["laptop"], {"name": {"quote": "laptop"}}),
    }
    graph = make_graph(TEXT, objects, ["E1 suspect P1", "E1 witness P2", "E1 suspect P3", "E1 stolen I1"], graph_id)
    graph.links[1].confidence = confidence
    return graph


def list_links(graph):
    return sorted(f"{link.source} {link.type} {link.target}" for link in graph.links)


def list_mentions(graph):
    return {obj.id: [mention.text for mention in obj.mentions] for obj in graph.objects}
