"""Labels unlabelled documents with a teacher model, to distil it or to replay what a model already knows."""

import logging
import math
import random

from oonp.bundled import find_model
from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.inference.reader import NeuralReader
from oonp.model.artifacts import read_manifest
from oonp.model.config import Labels
from oonp.training.corpus import Corpus, read_documents
from oonp.training.recipe import MAX_DEFAULT_EPOCHS, Recipe

logger = logging.getLogger(__name__)

REPLAY_TEXTS = "replay.jsonl.gz"
"""Invented texts in a bundled model's directory. Training never writes users' text into a model."""


def label_with_teacher(recipe: Recipe, corpus: Corpus, device: str) -> list[Graph]:
    """Return the graphs that `recipe.teacher`, or else the model that training starts from, gives unlabelled text."""
    teacher = recipe.teacher or recipe.start_from
    if not teacher or not recipe.teacher_ratio:
        return []
    directory = find_model(teacher)
    if _list_outputs(read_manifest(directory)[0].model.labels) != _list_outputs(Labels.from_ontology(corpus.ontology)):
        if recipe.unlabelled:
            fix = "remove unlabelled, or choose a teacher with this ontology"
            raise OonpError(f"{teacher}: its classes and fields differ from the ontology's; {fix}")
        return []  # its graphs would teach that the new labels never occur
    if not recipe.unlabelled and not (directory / REPLAY_TEXTS).exists():
        logger.warning("No text to replay, so %s may forget what the labels omit; pass --unlabelled.", teacher)
        return []
    labelled_texts = {graph.text for graph in (*corpus.train, *corpus.dev)}
    labelled_texts.update(graph.text for graphs in corpus.left_out.values() for graph in graphs)
    unlabelled = corpus.unlabelled if recipe.unlabelled else read_documents([directory / REPLAY_TEXTS])
    documents = [document for document in unlabelled if document.text not in labelled_texts]
    # Labelling more documents than all epochs draw would only take time.
    epoch_size = max(len(corpus.train), recipe.min_batches * recipe.batch_size)
    draw_count = math.ceil((recipe.epochs or MAX_DEFAULT_EPOCHS) * recipe.teacher_ratio * epoch_size)
    if draw_count < len(documents):
        documents = random.Random(recipe.seed).sample(documents, draw_count)
    reader = NeuralReader.load(teacher, device)
    graphs = list(reader.pipe(documents, on_error=lambda failure: logger.warning("%s: %s", *failure)))
    logger.info("%s labelled %s further documents.", teacher, f"{len(graphs):,}")
    return graphs


def _list_outputs(labels: Labels) -> set[str]:
    return {*labels.classes, *labels.object_outputs}
