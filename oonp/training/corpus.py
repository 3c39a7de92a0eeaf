"""Reads and splits the documents of a training run."""

import hashlib
import logging
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from oonp.bundled import find_model
from oonp.errors import OonpError
from oonp.graph import Document, Graph
from oonp.graph.identity import fold_text
from oonp.io.inputs import Inputs, ReadOptions
from oonp.io.inputs.base import SourceDocument
from oonp.io.labels import read_labels
from oonp.model.artifacts import read_manifest
from oonp.ontology import Ontology, load_ontology
from oonp.training.recipe import Recipe

logger = logging.getLogger(__name__)

_DEV_FRACTION, _MAX_DEV_DOCUMENTS = 0.1, 500
# Fewer documents are all needed for training, and a split of them would measure nothing.
_MIN_SPLIT_DOCUMENTS = 100


@dataclass
class Corpus:
    ontology: Ontology
    train: list[Graph]
    dev: list[Graph]
    left_out: dict[re.Pattern[str], list[Graph]] = field(default_factory=dict)
    """The training documents that match each of the recipe's `leave_out` patterns."""
    unlabelled: list[Document] = field(default_factory=list)
    distilled: list[Graph] = field(default_factory=list)
    """Unlabelled documents, with a teacher model's graphs."""

    @classmethod
    def read(cls, recipe: Recipe) -> Self:
        """Read the labels that `recipe` names. Without a dev file, a seeded random part of them becomes `dev`."""
        ontology = load_ontology(recipe.ontology or recipe.start_from or "")
        if recipe.passage_length and (ontology.implicit or any(f.is_mutable for f in ontology.fields.values())):
            raise OonpError("implicit classes and mutable links need whole documents; remove passage_length")
        graphs = [graph for path in (recipe.train, *recipe.also_train) for graph in read_labels(path, ontology)]
        left_out = {pattern: [graph for graph in graphs if pattern.fullmatch(graph.id)] for pattern in recipe.leave_out}
        train = [graph for graph in graphs if not any(pattern.fullmatch(graph.id) for pattern in left_out)]
        for pattern, matches in left_out.items():
            if not matches or not train:
                counts = f"{len(matches):,} of {len(graphs):,} training document ids"
                raise OonpError(
                    f"leave_out pattern {pattern.pattern!r} matches {counts}; it must match at least one, and not all"
                )
        if not any(graph.text.strip() for graph in train):
            raise OonpError(f"{recipe.train}: every training document is empty")
        train, dev = (train, read_labels(recipe.dev, ontology)) if recipe.dev else _split_dev(train, recipe.seed)
        return cls(ontology, train, dev, left_out, [*read_documents(recipe.unlabelled)] if recipe.unlabelled else [])

    def compute_fingerprint(self, recipe: Recipe) -> str:
        """Return a digest that changes with the documents, the ontology, the input models or a setting of `recipe`."""
        settings = recipe.model_dump_json(exclude={"ontology", "train", "also_train", "dev"})
        parts = [settings, self.ontology.source, *(graph.to_json() for graph in (*self.train, *self.dev))]
        parts += (document.text for document in self.unlabelled)
        for model in filter(None, (recipe.start_from, recipe.teacher)):
            parts.append(read_manifest(find_model(model))[0].model_dump_json())
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def read_documents(paths: Sequence[Path]) -> Iterator[Document]:
    """Yield the documents of the input files and directories `paths`, and log each one that cannot be read."""
    for item in Inputs([*map(str, paths)], ReadOptions()):
        if isinstance(item, SourceDocument):
            yield item.document
        else:
            logger.warning("%s", item.message)


def _split_dev(graphs: list[Graph], seed: int) -> tuple[list[Graph], list[Graph]]:
    if len(graphs) < _MIN_SPLIT_DOCUMENTS:
        logger.info(
            "With under %d documents and no --dev, all are trained on and none measures the model.",
            _MIN_SPLIT_DOCUMENTS,
        )
        return graphs, []
    texts = sorted({fold_text(graph.text) for graph in graphs})  # copies of a text stay on one side
    dev_texts = set(random.Random(seed).sample(texts, min(int(_DEV_FRACTION * len(texts)), _MAX_DEV_DOCUMENTS)))
    dev = [graph for graph in graphs if fold_text(graph.text) in dev_texts]
    logger.info("Holding out %d of %d documents as the dev set.", len(dev), len(graphs))
    return [graph for graph in graphs if fold_text(graph.text) not in dev_texts], dev
