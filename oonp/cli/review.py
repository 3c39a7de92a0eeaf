"""`oonp review`"""

from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from oonp.bundled import DEFAULT_MODEL
from oonp.cli.common import format_count, report_error
from oonp.cli.graph_options import GraphPaths
from oonp.errors import require_extra
from oonp.files import guard_output
from oonp.io.graph_collection import read_graph_collection
from oonp.ontology import load_ontology


def review(
    paths: GraphPaths,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file of accepted graphs. If it exists, the review resumes.")
    ],
    ontology: Annotated[str, typer.Option(help="An ontology file, or a model.")] = DEFAULT_MODEL,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The loopback port; 0 selects a free one.")] = 8001,
) -> None:
    """Correct graphs in a browser, and write the accepted ones as training data."""
    with require_extra("serve", "review"):
        from oonp.server.review import create_review_app
        from oonp.server.security import bind_socket, format_url, run_server
    from oonp.server.review_session import ReviewSession

    guard_output(output, paths, overwrite=True)
    session = ReviewSession(read_graph_collection(paths), load_ontology(ontology), output)
    with closing(session), bind_socket(port) as listener:
        report_error(f"reviewing {format_count(len(session), 'document')} at {format_url(listener)} (Ctrl+C to stop)")
        with suppress(KeyboardInterrupt):
            run_server(create_review_app(session), listener)
        counts = Counter(summary["status"] for summary in session.list_summaries())
        report_error(f"{counts['accepted']:,} accepted in {output}; {counts['edited']:,} edited but not accepted")
