"""Scores predicted graphs against gold graphs. It needs no model and no ontology."""

from oonp.evaluation.scores import Counts, Scores, evaluate

__all__ = ["Counts", "Scores", "evaluate"]
