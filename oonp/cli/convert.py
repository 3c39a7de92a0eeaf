"""`oonp convert`"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from oonp.cli.common import Overwrite, format_count, report_error
from oonp.errors import OonpError
from oonp.files import guard_output, write_texts
from oonp.graph import Graph
from oonp.io.annotation.markup import SAME_AS, Markup
from oonp.io.graphs import read_graphs, write_graphs
from oonp.ontology import Ontology, find_ontology_file, load_ontology

SourceFormat = Literal["graphs", "brat", "label-studio"]
type Located[T] = Iterator[tuple[str, T]]
"""Documents, each with the location by which an error message names it."""


def convert(
    source: Annotated[Path, typer.Argument(help="A graphs file, a brat directory or a Label Studio export.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A file; for brat and Label Studio, a directory.")],
    source_format: Annotated[SourceFormat, typer.Option("--from", help="The format of the source.")] = "graphs",
    target_format: Annotated[
        Literal["graphs", "brat", "label-studio", "ontology"],
        typer.Option("--to", help="The format of the output; `ontology` drafts one from the labels."),
    ] = "graphs",
    ontology_name: Annotated[
        str | None, typer.Option("--ontology", help="The ontology of the labels: a file or a model.")
    ] = None,
    same_as: Annotated[str, typer.Option(help="The relation that joins the mentions of one object.")] = SAME_AS,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A relation, attribute or Label Studio control to omit. Can be repeated.")
    ] = None,
    text_key: Annotated[str | None, typer.Option(help="The key of the text in a Label Studio task's data.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert labels to and from brat and Label Studio."""
    from oonp.io.annotation.drafting import draft_ontology
    from oonp.io.annotation.to_graph import convert_to_graph

    if source_format == "graphs" and target_format in ("graphs", "ontology"):
        raise OonpError("name a tool's format to read with --from, or to write with --to")
    if target_format in ("brat", "label-studio") and output.is_file():
        raise OonpError(f"{output}: is a file; name a directory")
    inputs = [source, *([find_ontology_file(ontology_name)] if ontology_name else [])]
    guard_output(output, inputs, overwrite=overwrite)
    batch = _Batch()
    markups = _read_markups(source, source_format, text_key, ignore or [], batch)
    output_texts = {}
    if target_format == "ontology":
        output_texts[output] = draft_ontology(batch.collect(markups), same_as)
    elif ontology_name is None:
        raise OonpError("pass the labels' --ontology; `--from brat --to ontology` drafts one")
    else:
        ontology = load_ontology(ontology_name)
        graphs = batch.map(partial(convert_to_graph, ontology=ontology, same_as=same_as), markups)
        if source_format == "graphs":
            graphs = ((f"{source}: {graph.id}", graph) for graph in read_graphs(source))
        if target_format != "graphs":
            format_files = _format_brat_files if target_format == "brat" else _format_label_studio_files
            output_texts = {output / name: text for name, text in format_files(graphs, ontology, batch).items()}
        elif converted := list(batch.collect(graphs)):
            write_graphs(converted, output)
    if not batch.converted_count:
        raise OonpError(f"{source}: no document could be converted")
    write_texts(output_texts, inputs, overwrite=overwrite)
    report_error(
        f"{format_count(batch.converted_count, 'document')} converted into {output}, {batch.failed_count:,} failed"
    )
    raise typer.Exit(1 if batch.failed_count else 0)


class _Batch:
    """Applies conversion steps to documents, so that a document that fails is reported and the others continue."""

    def __init__(self) -> None:
        self.converted_count = self.failed_count = 0

    def map[T, R](self, step: Callable[[T], R], documents: Iterable[tuple[str, T]]) -> Located[R]:
        """Yield the result of `step` for each of `documents` on which it raises no `OonpError`."""
        for location, document in documents:
            try:
                result = step(document)
            except OonpError as error:
                report_error(f"{location}: {error}")
                self.failed_count += 1
            else:
                yield location, result

    def collect[T](self, documents: Located[T]) -> Iterator[T]:
        """Yield `documents`, the results of the last step, and count them as converted."""
        for _, document in documents:
            self.converted_count += 1
            yield document


def _read_markups(
    source: Path, source_format: SourceFormat, text_key: str | None, ignored_names: list[str], batch: _Batch
) -> Located[Markup]:
    from oonp.io.annotation import brat, label_studio

    if source_format == "brat":
        paths = ((str(path), path) for path in brat.find_documents(source))
        markups = batch.map(partial(brat.read_document, root=source), paths)
    else:
        numbered_tasks = enumerate(label_studio.read_tasks(source), 1)
        tasks = ((f"{source}: task {number}", (task, number)) for number, task in numbered_tasks)
        markups = batch.map(lambda arguments: label_studio.parse_task(*arguments, text_key=text_key), tasks)
    for location, markup in markups:
        markup.remove_annotations(ignored_names)
        yield location, markup


def _format_label_studio_files(graphs: Located[Graph], ontology: Ontology, batch: _Batch) -> dict[str, str]:
    from oonp.io.annotation import label_studio
    from oonp.io.annotation.to_markup import convert_to_markup

    markups = batch.collect(batch.map(partial(convert_to_markup, ontology=ontology), graphs))
    tasks = [label_studio.create_task(markup) for markup in markups]
    return {
        "config.xml": label_studio.format_configuration(ontology),
        "tasks.json": json.dumps(tasks, ensure_ascii=False),
    }


def _format_brat_files(graphs: Located[Graph], ontology: Ontology, batch: _Batch) -> dict[str, str]:
    from oonp.io.annotation import brat
    from oonp.io.annotation.to_markup import convert_to_markup

    # Some file systems do not distinguish `A.txt` from `a.txt`.
    folded_names: set[str] = set()

    def format_document(graph: Graph) -> dict[str, str]:
        document_files = brat.format_document(convert_to_markup(graph, ontology), ontology)
        if not folded_names.isdisjoint(map(str.casefold, document_files)):
            raise OonpError("another document has this id; give each its own")
        folded_names.update(map(str.casefold, document_files))
        return document_files

    files = {"annotation.conf": brat.format_configuration(ontology)}
    for document_files in batch.collect(batch.map(format_document, graphs)):
        files |= document_files
    return files
