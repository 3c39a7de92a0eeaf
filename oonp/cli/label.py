"""`oonp label`"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oonp.cli.common import Overwrite, create_console, format_count, report_error
from oonp.errors import OonpError, require_extra
from oonp.files import guard_output, read_text
from oonp.ontology import load_ontology

if TYPE_CHECKING:
    from oonp.io.inputs import Inputs, SourceDocument
    from oonp.labeling.client import Usage


def label(
    inputs: Annotated[list[str], typer.Argument(help="Files, directories or globs; - is standard input.")],
    ontology_file: Annotated[Path, typer.Option("--ontology", help="An ontology file, or a model.")],
    llm_url: Annotated[str, typer.Option(help="The base URL of an OpenAI-compatible API. It receives the documents.")],
    llm_model: Annotated[str, typer.Option(help="The model's name at that endpoint.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON Lines file to write.")],
    guidelines: Annotated[Path | None, typer.Option(help="A text file of labelling rules for the prompt.")] = None,
    examples: Annotated[Path | None, typer.Option(help="Labelled graphs to show as examples.")] = None,
    llm_option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Set a key of the request body; null removes it.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Label only this many documents, from the first.")] = None,
    chunk_size: Annotated[int, typer.Option(min=100, help="The most characters of a document per request.")] = 6000,
    concurrency: Annotated[int, typer.Option(min=1, help="The most requests in flight.")] = 4,
    timeout: Annotated[float, typer.Option(min=0.01, help="The seconds to wait for a reply.")] = 600,
    retries: Annotated[int, typer.Option(min=0, help="Retries after a 429, a 5xx or a timeout.")] = 4,
    text_column: Annotated[str | None, typer.Option(help="The column or key that contains the text.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column or key that contains the id.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of text files, if detection fails.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print each document's first request; send none.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Keep the output's graphs, and label the rest.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Label documents with a language model. The API key, if any, is read from OPENAI_API_KEY."""
    from rich.progress import track

    from oonp.io.inputs import Failure, Inputs, ReadOptions
    from oonp.labeling.cache import ReplyCache
    from oonp.labeling.chunking import split_text
    from oonp.labeling.output import LabelOutput
    from oonp.labeling.prompt import build_prompt, read_examples
    from oonp.labeling.reply_schema import build_reply_schema

    with require_extra("label", "labelling"):
        from oonp.labeling.client import ChatClient, Endpoint
        from oonp.labeling.labeler import Labeler

    endpoint = Endpoint(llm_url, llm_model, timeout, retries, dict(map(_parse_option, llm_option or ())))
    ontology = load_ontology(ontology_file)
    prompt = build_prompt(
        ontology, read_text(guidelines) if guidelines else "", read_examples(examples, ontology) if examples else ()
    )
    label_output = LabelOutput(output)
    prompt_files = [path for path in (ontology_file, guidelines, examples) if path]
    options = ReadOptions(text_column, id_column, encoding)
    collection = Inputs(inputs, options, [*prompt_files, *label_output.list_own_files()])
    counts: Counter[str] = Counter()
    sources = list(islice(_read_sources(collection, counts), limit))
    if not sources:
        raise OonpError("the inputs contain 0 readable documents; check the paths")
    if dry_run:
        schema = build_reply_schema(ontology)
        for source in sources:
            for _, text in islice(split_text(source.document.text, chunk_size), 1):
                print(json.dumps(endpoint.build_request([*prompt, {"role": "user", "content": text}], schema)))
        return

    guard_output(output, [*collection.paths, *prompt_files], overwrite=overwrite or resume)
    with closing(ReplyCache(label_output.cache_path)) as cache, closing(ChatClient(endpoint, cache)) as client:
        if resume:
            label_output.load_graphs(ontology)
        pending = [source for source in sources if not label_output.contains(source.document)]
        counts["kept"] = len(sources) - len(pending)
        results = Labeler(ontology, prompt, client, chunk_size).label_documents(pending, concurrency)
        console = create_console(stderr=True)
        try:
            for result in track(results, "", len(pending), console=console, disable=not sys.stderr.isatty()):
                if isinstance(result, Failure):
                    report_error(result.message)
                    counts["failed"] += 1
                else:
                    label_output.add_graph(result.graph)
                    counts.update(result.counts, labeled=1)
        finally:
            results.close()
            if counts["labeled"]:
                label_output.write_graphs(source.document.id for source in sources)
            report_error("; ".join(_summarize_job(counts, client.usage)))
    if counts["failed"]:
        raise typer.Exit(1 if counts["labeled"] + counts["kept"] else 2)


def _parse_option(option: str) -> tuple[str, Any]:
    """Split `KEY=VALUE`. The value is JSON, or else a string."""
    key, separator, value = option.partition("=")
    if not separator or key in ("", "model", "messages", "stream"):
        raise OonpError(f"--llm-option is {option!r}; expected KEY=VALUE, with any key but model, messages or stream")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def _read_sources(collection: Inputs, counts: Counter[str]) -> Iterator[SourceDocument]:
    """Yield the documents of `collection`, report its other items, and add to `counts`."""
    from oonp.io.inputs import Failure, InputWarning

    counts["skipped"] = collection.skipped_files.total()
    for item in collection:
        if isinstance(item, Failure | InputWarning):
            report_error(item.message)
            counts["failed"] += isinstance(item, Failure)
        else:
            yield item


def _summarize_job(counts: Counter[str], usage: Usage) -> Iterable[str]:
    yield f"{format_count(counts['labeled'], 'document')} labelled"
    descriptions = {
        "kept": ("graph", "kept from the output"),
        "failed": ("document", "failed"),
        "skipped": ("file", "of unknown type skipped"),
        "missing": ("quote", "dropped as not in the text"),
        "ambiguous": ("quote", "with several occurrences"),
        "corrected": ("correction", "requested"),
        "repaired": ("chunk", "repaired"),
    }
    yield from (
        f"{format_count(counts[key], noun)} {text}" for key, (noun, text) in descriptions.items() if counts[key]
    )
    yield f"replies: {usage.reply_count:,} received, {usage.cached_reply_count:,} from the cache"
    yield f"tokens: {usage.prompt_tokens:,} prompt, {usage.completion_tokens:,} completion"
