"""Renders the viewer and the editor, each as one HTML page with its styles and scripts inline."""

import base64
import hashlib
import html
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from oonp.evaluation.scores import check_common_ids, check_same_text
from oonp.graph import Graph
from oonp.view.payload import build_payload

_ASSET_DIRECTORY = Path(__file__).parent
# A page's scripts are concatenated in this order, and share one scope.
_SHARED_SCRIPTS = ("dom", "graph", "text", "cards", "diagram", "zoom", "panes", "list")
_PAGE_SCRIPTS = {"viewer": ("filters", "url", "replay", "viewer"), "editor": ("caret", "menu", "editor")}


def render_viewer(graphs: Sequence[Graph], gold: Mapping[str, Graph] | None = None, title: str = "oonp") -> str:
    """Return a self-contained HTML page that displays `graphs`.

    Args:
        graphs: The graphs to display, with unique ids.
        gold: Labelled graphs by id, against which errors are marked. A labelled document that is not in `graphs` is
            displayed as an empty prediction.
        title: The title of the page.

    Raises:
        OonpError: If `gold` has no id in common with `graphs`, or has a different text for one of the ids.
    """
    predicted_ids = {graph.id for graph in graphs}
    if gold is not None:
        check_common_ids(gold, [graph.id for graph in graphs])
    gold = gold or {}
    missing_predictions = [
        Graph(id=graph.id, text=graph.text) for graph in gold.values() if graph.id not in predicted_ids
    ]
    for graph in graphs:
        check_same_text(gold.get(graph.id, graph), graph)
    documents = [build_payload(graph, gold.get(graph.id)) for graph in (*graphs, *missing_predictions)]
    return _render_page("viewer", title=title, documents=documents, has_gold=bool(gold))


def render_editor(title: str) -> str:
    """Return the HTML page of `oonp review`. It holds no documents, and requests them from its own origin."""
    return _render_page("editor", title=title)


def render_notebook_frame(graph: Graph) -> str:
    """Return the viewer for `graph` in a sandboxed iframe, which isolates its script and styles from the notebook."""
    style = "width: 100%; height: 640px; border: 1px solid #ddd; border-radius: 8px"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(render_viewer([graph]))}"></iframe>'


def _render_page(name: str, **context: Any) -> str:
    script = "\n".join(
        [
            f"/* dagre\n{_read_asset('vendor/dagre.LICENSE')}*/",
            _read_asset("vendor/dagre.min.js").partition("//# sourceMappingURL")[0],
            '(() => {\n"use strict";',
            *(_read_asset(f"scripts/{script_name}.js") for script_name in (*_SHARED_SCRIPTS, *_PAGE_SCRIPTS[name])),
            "})();",
        ]
    )
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSET_DIRECTORY), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(f"templates/{name}.html").render(script=script, script_hash=script_hash, **context)


def _read_asset(relative_path: str) -> str:
    return (_ASSET_DIRECTORY / relative_path).read_text(encoding="utf-8")
