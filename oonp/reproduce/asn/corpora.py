"""The paper's four corpora, and the experiment on them."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import torch
from sacrebleu.metrics.bleu import BLEU

from oonp.errors import OonpError, suggest_name
from oonp.reproduce.asn import cards, logic
from oonp.reproduce.asn.examples import Example
from oonp.reproduce.asn.grammar import Grammar, Node
from oonp.reproduce.asn.recombination import recombine_examples
from oonp.reproduce.asn.training import Trainer
from oonp.reproduce.asn.vocabulary import Vocabulary
from oonp.reproduce.metrics import ExperimentConfig, Metric

_BEAM_SIZE = 5
_FOLD_COUNT = 10
_QUICK_EXAMPLES, _QUICK_EPOCHS = 100, 10
# BLEU counts the words within a name.
_CODE_TOKEN = re.compile(r"[A-Z]?[a-z0-9_]+|[A-Z][A-Z0-9_]*(?![a-z])|\S")


class Language(NamedTuple):
    read_examples: Callable[[Path], list[Example]]
    file_name: str
    grammar: Grammar
    canonicalize: Callable[[Node], Node]


class Corpus(NamedTuple):
    language: Language
    published: str
    network_count: int
    epochs: int
    batch_size: int
    has_dev: bool = True
    preprocess: Callable[[list[Example], random.Random], list[Example]] = lambda examples, _: examples


def _augment_examples(examples: list[Example], generator: random.Random) -> list[Example]:
    return examples + recombine_examples(examples, generator)


def _sort_goals(examples: list[Example], _: random.Random) -> list[Example]:
    """Sort the goals of JOBS, whose order is arbitrary."""
    return [example._replace(tree=logic.sort_operands(example.tree)) for example in examples]


_LAMBDA = Language(partial(logic.read_examples, parse=logic.parse_lambda), "{}.txt", logic.GRAMMAR, logic.sort_operands)
_PROLOG = _LAMBDA._replace(read_examples=partial(logic.read_examples, parse=logic.parse_prolog))
_PYTHON = Language(cards.read_examples, "{}_hs.in", cards.GRAMMAR, lambda tree: tree)
CORPORA = {
    "geo": Corpus(
        _LAMBDA, "85.7; TreeGen 89.6", 5, epochs=45, batch_size=16, has_dev=False, preprocess=_augment_examples
    ),
    "atis": Corpus(_LAMBDA, "85.3; TreeGen 89.1", 3, epochs=22, batch_size=32),
    "jobs": Corpus(_PROLOG, "91.4", 5, epochs=40, batch_size=16, has_dev=False, preprocess=_sort_goals),
    "hearthstone": Corpus(_PYTHON, "18.2", 3, epochs=40, batch_size=8),
}


def run_experiment(config: ExperimentConfig) -> Iterator[Metric]:
    """Yield the accuracies on each of `config.corpora`, or on all four."""
    if config.data is None:
        raise OonpError(f"asn needs its corpora; pass --data with the directory that holds {', '.join(CORPORA)}")
    directory = config.data / "parsing" if (config.data / "parsing").is_dir() else config.data
    # All files are read first, so that an invalid one fails before training.
    splits = {name: _read_splits(name, directory, config) for name in config.corpora or CORPORA}
    for name, (train, dev, test) in splits.items():
        yield from _evaluate_corpus(name, train, dev, test, config)


def _read_splits(
    name: str, directory: Path, config: ExperimentConfig
) -> tuple[list[Example], list[Example], list[Example]]:
    if name not in CORPORA:
        raise OonpError(f"unknown corpus {name!r}; {suggest_name(name, list(CORPORA))}")
    corpus = CORPORA[name]

    def read_split(split: str) -> list[Example]:
        path = directory / name / corpus.language.file_name.format(split)
        examples = corpus.language.read_examples(path)
        if len(examples) < _FOLD_COUNT:
            raise OonpError(f"{path}: has fewer than {_FOLD_COUNT} examples; copy it again")
        return examples[: _QUICK_EXAMPLES if config.quick else None]

    return read_split("train"), read_split("dev") if corpus.has_dev else [], read_split("test")


def _evaluate_corpus(
    name: str, train: list[Example], dev: list[Example], test: list[Example], config: ExperimentConfig
) -> Iterator[Metric]:
    corpus = CORPORA[name]
    if config.quick:
        corpus = corpus._replace(network_count=1, epochs=_QUICK_EPOCHS, batch_size=8)
    torch.manual_seed(config.seed)
    generator = random.Random(config.seed)
    train = generator.sample(train, len(train))
    training_sets, validation_sets = [], []
    for fold in range(corpus.network_count):
        # Without a dev set, each network holds out a different fold, so the ensemble trains on every example.
        fold_examples = [example for index, example in enumerate(train) if dev or index % _FOLD_COUNT != fold]
        training_sets.append(corpus.preprocess(fold_examples, generator))
        validation_sets.append(dev or train[fold::_FOLD_COUNT])
    vocabulary = Vocabulary(corpus.language.grammar, list(dict.fromkeys(chain(*training_sets))))
    trainer = Trainer(vocabulary, corpus.language.canonicalize)
    results = [
        trainer.train_network(*pair, corpus.epochs, corpus.batch_size, generator)
        for pair in zip(training_sets, validation_sets, strict=True)
    ]
    accuracies, networks = zip(*results, strict=True)
    yield Metric(f"{name}, dev, one network", mean(accuracies))
    yield Metric(
        f"{name}, test, one network", trainer.compute_accuracy(trainer.parse(networks[:1], test, _BEAM_SIZE), test)
    )
    trees = trainer.parse(networks, test, _BEAM_SIZE)
    yield Metric(
        f"{name}, test, ensemble of {len(networks)}", trainer.compute_accuracy(trees, test), corpus.published, name
    )
    if corpus.language is _PYTHON:
        yield Metric(f"{name}, test, BLEU", _compute_bleu(trees, test))


def _compute_bleu(trees: Sequence[Node | None], examples: Sequence[Example]) -> float:
    def tokenize_program(tree: Node | None) -> str:
        return " ".join(_CODE_TOKEN.findall(cards.unparse_python(tree))) if tree else ""

    references = [tokenize_program(example.tree) for example in examples]
    return BLEU(tokenize="none", force=True).corpus_score(list(map(tokenize_program, trees)), [references]).score / 100
