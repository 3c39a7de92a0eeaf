"""Renders a graph as a tree for a terminal."""

from collections import defaultdict

from rich.text import Text
from rich.tree import Tree

from oonp.cli.common import escape_control_characters
from oonp.graph import Fact, Graph, Link, Object


def render_tree(graph: Graph) -> Tree:
    """Return a tree with one branch for each object of `graph`, holding its properties and outgoing links."""
    tree = Tree(Text(escape_control_characters(graph.id), "bold"), guide_style="dim")
    objects = {obj.id: obj for obj in graph.objects}
    links: dict[str, list[Link]] = defaultdict(list)
    for link in graph.links:
        links[link.source].append(link)
    # Objects with outgoing links come first, because they summarize the document.
    for obj in sorted(graph.objects, key=lambda obj: obj.id not in links):
        mention_texts = ", ".join(dict.fromkeys(_format_line(mention.text) for mention in obj.mentions))
        branch = tree.add(Text.assemble((f"{obj.cls} {obj.id}", "bold cyan"), f"  {mention_texts}".rstrip()))
        for name in obj.properties:
            branch.add(Text.assemble((f"{name}: ", "dim"), "; ".join(map(_format_fact, obj.get_facts(name)))))
        for link in links[obj.id]:
            target, suffix = _format_target(objects[link.target]), "" if link.until is None else " (ended)"
            branch.add(Text.assemble((f"{link.type} → ", "green"), target, (suffix, "dim")))
    if not graph.objects:
        tree.add(Text("no objects", "dim"))
    return tree


def _format_target(obj: Object) -> str:
    return f"{obj.id} {_format_line(obj.name or '')}".rstrip()


def _format_fact(fact: Fact) -> str:
    return _format_line(f"{'about ' if fact.approximate else ''}{fact.value} {fact.currency or ''}")


def _format_line(text: str) -> str:
    return escape_control_characters(" ".join(text.split()))
