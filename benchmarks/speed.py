"""Times each way to parse, as a ratio to spaCy's NER in one process on the same texts.

python -m benchmarks.speed LABELLED_REPORTS.jsonl [--model NAME ...] [--ray]
"""

import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import spacy
import typer
from spacy.language import Language
from spacy.training import Example
from spacy.util import filter_spans

import oonp
import oonp.component  # registers the spaCy factory
from benchmarks.common import run_command, run_parse, time_call
from benchmarks.hardware import describe_hardware
from oonp.bundled import DEFAULT_MODEL, ONTOLOGY, find_model
from oonp.inference.batching import BATCH_SIZE
from oonp.runtime import count_usable_cores

PEER = "spaCy NER, one process"
REPORTS, SHORT_REPORTS, LONG_REPORTS = "reports", "10-word reports", "1,000-word reports"
SINGLE_REPORTS = "reports, one in each call"
# A Chinese character counts as a word.
_WORD = re.compile(r"\s*(?:[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+)")


class Case(NamedTuple):
    workload: str
    name: str
    measure_rate: Callable[[], float]
    """Runs the case once, and returns its documents a second."""


def create_spacy_ner(graphs: list[oonp.Graph], language: str) -> Language:
    """Return spaCy's default NER, briefly trained on the mentions. Its speed does not depend on its accuracy."""
    nlp, examples = spacy.blank(language), []
    nlp.add_pipe("ner")
    for graph in graphs[:20]:
        doc = nlp.make_doc(graph.text)
        spans = (doc.char_span(span.start, span.end, obj.cls) for obj in graph.objects for span in obj.mentions)
        doc.ents = filter_spans(filter(None, spans))
        examples.append(Example(nlp.make_doc(graph.text), doc))
    optimizer = nlp.initialize(lambda: examples)
    for start in range(0, len(examples), 2):
        nlp.update(examples[start : start + 2], sgd=optimizer)
    return nlp


def build_workloads(texts: list[str], count: int) -> dict[str, list[str]]:
    """Return `count` evenly spaced `texts`, the first 10 words of each, and smaller samples for the slower cases."""
    reports = [texts[index * len(texts) // count] for index in range(count)]
    words = cycle(_WORD.findall("\n".join(["", *reports])))
    return {
        REPORTS: reports,
        SINGLE_REPORTS: reports[::8],
        SHORT_REPORTS: ["".join(_WORD.findall(text)[:10]) for text in reports],
        LONG_REPORTS: ["".join(islice(words, 1000)) for _ in range(count // 32 or 1)],
    }


def create_case(workload: str, name: str, process: Callable[[list[str]], Iterable[object]], texts: list[str]) -> Case:
    """Return the case that times `process` on `texts`, after a call that initializes its lazy state."""
    list(process(texts[:2]))
    return Case(workload, name, lambda: len(texts) / time_call(lambda: list(process(texts))))


def iter_model_cases(model: str, workloads: dict[str, list[str]], directory: Path, *, ray: bool) -> Iterator[Case]:
    """Yield every case of `model`. The commands write to `directory`."""
    reader, texts = oonp.load(model), workloads[REPORTS]
    nlp = spacy.blank(reader.ontology.language)
    nlp.add_pipe("oonp", config={"model": model})

    def create_command_case(name: str, output: Path, *options: str) -> Case:
        # Both jobs begin with a batch of short reports for each worker, so their difference excludes all start-up.
        prefix = list(islice(cycle(workloads[SHORT_REPORTS]), BATCH_SIZE * count_usable_cores()))
        startup_seconds = run_parse(prefix, output, model, *options).seconds

        def measure_rate() -> float:
            seconds = run_parse(prefix + 2 * texts, output, model, *options).seconds - startup_seconds
            return 2 * len(texts) / seconds if seconds > 0 else math.nan  # on few texts, noise can exceed it

        return Case(REPORTS, f"{model}: {name}", measure_rate)

    yield create_command_case("oonp parse", directory / "graphs.jsonl")
    if ray:
        yield create_command_case("oonp parse --ray", directory / "ray", "--ray=local")
    for workload in (REPORTS, SHORT_REPORTS, LONG_REPORTS):
        yield create_case(workload, f"{model}: reader.pipe", reader.pipe, workloads[workload])
    yield create_case(SINGLE_REPORTS, f"{model}: reader(text)", partial(map, reader), workloads[SINGLE_REPORTS])
    yield create_case(REPORTS, f"{model}: spaCy component", nlp.pipe, texts)


def print_rates(cases: list[Case], round_count: int) -> None:
    """Print each case's median rate. A round runs every case, so a drift in machine speed affects all equally."""
    rates: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(round_count):
        for case in cases:
            rates[case.workload][case.name].append(case.measure_rate())
    for workload, rates_by_name in rates.items():
        print(f"\n| {workload} | documents/s | times spaCy | each round |\n|---|---|---|---|")
        for name, samples in rates_by_name.items():
            ratio = median(rate / peer_rate for rate, peer_rate in zip(samples, rates_by_name[PEER], strict=True))
            print(f"| {name} | {median(samples):.1f} | {ratio:.2f} | {' '.join(f'{rate:.1f}' for rate in samples)} |")


def print_startup_costs(model: str, texts: list[str], output: Path, round_count: int) -> None:
    """Print the time of a cold command on one report, and the peak memory of a worker that parses a full batch."""
    job = islice(cycle(texts), 2 * BATCH_SIZE)
    megabytes = run_parse(job, output, model, "--workers=2", sample_memory=True).worker_megabytes
    seconds = median(run_parse(texts[:1], output, model).seconds for _ in range(round_count))
    print(f"{model}: {seconds:.2f} s for one report from a cold command; {megabytes:.0f} MB a worker", flush=True)


def print_command_times(model: str, graph_path: Path, round_count: int) -> None:
    """Print the time of each other command on the one graph in `graph_path`."""
    for arguments in (
        ["--help"],
        ["check", find_model(model) / ONTOLOGY],
        ["evaluate", graph_path, graph_path],
        ["export", graph_path, "-o", graph_path.with_name("tables"), "--overwrite"],
        ["view", graph_path, "-o", graph_path.with_name("page.html"), "--overwrite"],
    ):
        print(f"oonp {arguments[0]}: {median(run_command(*arguments).seconds for _ in range(round_count)):.2f} s")


def main(
    reports: Path,
    models: Annotated[list[str] | None, typer.Option("--model", help="Models of one language.")] = None,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
    count: Annotated[int | None, typer.Option(min=1, help="The reports in a round; by default a batch a core.")] = None,
    ray: Annotated[bool, typer.Option(help="Also time a local Ray cluster.")] = False,
    commands: Annotated[bool, typer.Option(help="Also time the other commands on one graph.")] = False,
) -> None:
    """Print the rates, excluding start-up, and the start-up costs of each model on the labelled `reports`."""
    graphs, models = list(oonp.read_graphs(reports)), models or [DEFAULT_MODEL]
    workloads = build_workloads([graph.text for graph in graphs], count or BATCH_SIZE * count_usable_cores())
    print(f"{describe_hardware()}; {len(workloads[REPORTS])} reports, {rounds} rounds", flush=True)
    peer = create_spacy_ner(graphs, oonp.load_ontology(models[0]).language)
    cases = [
        create_case(workload, PEER, partial(map, peer) if workload == SINGLE_REPORTS else peer.pipe, texts)
        for workload, texts in workloads.items()
    ]
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "graphs.jsonl"
        for model in models:
            print_startup_costs(model, workloads[REPORTS], output, rounds)
            if commands and model == models[0]:
                print_command_times(model, output, rounds)
            cases += iter_model_cases(model, workloads, output.parent, ray=ray)
        print_rates(cases, rounds)


if __name__ == "__main__":
    typer.run(main)
