"""Samples rollouts for REINFORCE, for labels that give the final graph but not when each mutable link held."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

from oonp.evaluation.comparison import Comparison
from oonp.graph import Graph
from oonp.inference.neural_policy import NeuralPolicy
from oonp.ontology import Ontology
from oonp.text.spans import Span
from oonp.transitions.object_memory import ObjectMemory
from oonp.transitions.oracle import Oracle
from oonp.transitions.requests import Choice, FieldProbabilities, FieldQuery, NewAssign, SelectUpdate
from oonp.transitions.trajectory import TrajectoryRecorder

# A decision is charged for the errors in its own field, plus this fraction of all errors, which rules may propagate.
GLOBAL_COST_WEIGHT = 0.1


class _Errors:
    """The missed and spurious facts at the end of one rollout."""

    def __init__(self, gold: Graph, predicted: Graph) -> None:
        comparison = Comparison(_drop_ended_links(gold), _drop_ended_links(predicted))
        self.gold_ids = comparison.aligned
        keys = comparison.gold.keys() ^ comparison.predicted.keys()
        self._counts = Counter((key.subject, key.name) for key in keys)

    def compute_cost(self, gold_id: Hashable, field_name: str) -> float:
        return self._counts[gold_id, field_name] + GLOBAL_COST_WEIGHT * self._counts.total()


class RolloutRecorder(TrajectoryRecorder):
    """Samples the updates of mutable links from `policy`, and follows the oracles in all other decisions."""

    def __init__(
        self,
        ontology: Ontology,
        oracles: Sequence[Oracle],
        spans: Sequence[list[Span]],
        generator: random.Random,
        policy: NeuralPolicy,
    ) -> None:
        super().__init__(ontology, oracles, spans, generator)
        self._policy = policy

    def new_assign(self, requests: Sequence[NewAssign]) -> list[Choice]:
        return self._policy.new_assign(requests, forced=super().new_assign(requests))

    def select_update(self, requests: Sequence[SelectUpdate]) -> list[FieldProbabilities]:
        answers = super().select_update(requests)
        indices = [index for index, request in enumerate(requests) if request.clause]
        for index, rows in zip(indices, self._policy.select_update([requests[i] for i in indices]), strict=True):
            answers[index][:] = map(self._sample_options, requests[index].queries, rows, strict=True)
        return answers

    def assign_advantages(self, memories: Sequence[ObjectMemory]) -> None:
        """Compare each rollout's final graph in `memories` with those of the other rollouts of its document."""
        golds = [oracle.gold for oracle in self._oracles]
        errors = [_Errors(gold, memory.to_graph()) for gold, memory in zip(golds, memories, strict=True)]
        errors_by_gold = defaultdict(list)
        for gold, rollout_errors in zip(golds, errors, strict=True):
            errors_by_gold[id(gold)].append(rollout_errors)

        def compute_advantage(rollout: int, query: FieldQuery) -> float:
            slot = (errors[rollout].gold_ids.get(query.owner.id), query.field.name)
            baseline = fmean(other.compute_cost(*slot) for other in errors_by_gold[id(golds[rollout])])
            return baseline - errors[rollout].compute_cost(*slot)

        self.trajectory.advantages = {
            index: [compute_advantage(request.document_index, query) for query in request.queries]
            for index, request in enumerate(self.trajectory.field_requests)
            if request.clause
        }

    def _sample_options(self, query: FieldQuery, probabilities: list[float]) -> list[float]:
        if query.field.many:
            return [float(self._generator.random() < probability) for probability in probabilities]
        weights = [*probabilities, max(1 - sum(probabilities), 0)]
        (sampled,) = self._generator.choices(range(len(weights)), weights)
        return [float(index == sampled) for index in range(len(probabilities))]


def _drop_ended_links(graph: Graph) -> Graph:
    return graph.model_copy(update={"links": [link for link in graph.links if link.until is None]})
