"""CNPI (Xiao, Liao and Yuan, 2018): programs as appliers, run by the reader's interpreter on its frozen neural core."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import torch
from torch import nn
from torch.nn import functional

from oonp.model.neural_core import NeuralCore
from oonp.reproduce import npi
from oonp.reproduce.environments import Addition, BubbleSort, Observation, QuickSort, TaskEnvironment, TopologicalSort
from oonp.reproduce.metrics import ExperimentConfig, Metric
from oonp.reproduce.reinforce import measure_success_rates
from oonp.reproduce.sampler import DomainEncoder, ProblemSampler, Solver
from oonp.training.optimization import ScheduledOptimizer
from oonp.transitions.combinators import Applier, Combinator, Core, Program
from oonp.transitions.interpreter import run_program

EXAMPLE_COUNT = 512
_EXAMPLE_COUNTS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
_WIDTH, _UPDATE_COUNT = 32, 300
SEQ, COND, LINREC, TREEREC = Combinator

# An environment's first applier is the entry point. Detectors and primitives are the environment's method names.
_APPLIERS: dict[type[TaskEnvironment], dict[str, Applier]] = {
    Addition: {
        "add": Applier(LINREC, "has_digits", ("add_column", "shift", None)),
        "add_column": Applier(COND, "has_overflow", ("write_sum", "carry", "write_sum")),
    },
    BubbleSort: {
        "sort": Applier(LINREC, "has_passes_left", ("round", "count_pass", None)),
        "round": Applier(SEQ, None, ("bubble", "reset", None)),
        "bubble": Applier(LINREC, "has_next", ("order_pair", "move_right", None)),
        "order_pair": Applier(COND, "is_out_of_order", ("swap", None, None)),
        "reset": Applier(LINREC, "has_previous", ("move_left", None, None)),
    },
    QuickSort: {
        "sort": Applier(TREEREC, "has_multiple_digits", ("partition", "push_sides", None)),
        "partition": Applier(SEQ, None, ("rewind", "scan", "swap_pivot")),
        "scan": Applier(LINREC, "is_before_pivot", ("compare", "advance", None)),
        "compare": Applier(COND, "is_below_pivot", ("swap_smaller", None, None)),
    },
    TopologicalSort: {
        "sort": Applier(LINREC, "has_vertex", ("visit", "next_vertex", None)),
        "visit": Applier(TREEREC, "is_unvisited", ("mark", "push_successors", "finish")),
    },
}
_KEYS = dict(zip(_APPLIERS, ("addition", "bubble_sort", "quicksort", "topological_sort"), strict=True))


def train_solver(environment_type: type[TaskEnvironment], examples: Iterable[TaskEnvironment], core: Core) -> Solver:
    """Return a solver whose detectors, its only trained parts, are fitted to the traces of `examples`."""
    bits: dict[str, dict[Observation, bool]] = defaultdict(dict)

    def record_label(name: str, environment: TaskEnvironment) -> bool:
        bit = bits[name][environment.observe()] = getattr(environment, name)()
        return bit

    for environment in examples:
        _create_solver(environment_type, record_label, core)(environment)
    detectors = {name: _train_detector(environment_type, labels) for name, labels in bits.items()}
    return _create_solver(environment_type, lambda name, environment: detectors[name](environment.observe()), core)


def _create_solver(
    environment_type: type[TaskEnvironment], detect: Callable[[str, TaskEnvironment], bool], core: Core
) -> Solver:
    appliers = _APPLIERS[environment_type]
    detectors = {
        applier.detector: partial(detect, applier.detector) for applier in appliers.values() if applier.detector
    }
    primitive_names = (
        name for applier in appliers.values() for name in applier.arguments if name and name not in appliers
    )
    program = Program(
        next(iter(appliers)), appliers, detectors, {name: getattr(environment_type, name) for name in primitive_names}
    )
    return lambda environment: deque(run_program(program, environment, core), maxlen=0)


def _train_detector(
    environment_type: type[TaskEnvironment], bits: dict[Observation, bool]
) -> Callable[[Observation], bool]:
    network = nn.Sequential(DomainEncoder(environment_type, _WIDTH), nn.Linear(_WIDTH, 1))
    optimizer = ScheduledOptimizer(torch.optim.Adam(network.parameters(), lr=0.02, fused=True))
    observations, targets = torch.tensor(list(bits)).long(), torch.tensor(list(bits.values())).float()
    weights = 1 / torch.where(targets > 0, targets.sum(), (1 - targets).sum())  # balances the classes
    for _ in range(_UPDATE_COUNT):
        logits = network(observations).squeeze(1)
        optimizer.minimize(functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum"))
    network.requires_grad_(False)
    return cache(lambda observation: bool(network(torch.tensor(observation).long()) > 0))


def run_experiment(config: ExperimentConfig) -> Iterator[Metric]:
    """Yield CNPI's accuracies and, unless `config.quick`, its comparison with NPI and its REINFORCE results."""
    sampler = ProblemSampler(config.seed, config.quick)
    neural_core = NeuralCore.create_trained(sampler.seed)
    yield Metric("the core agrees with the combinators in every case", float(neural_core.verify()), "100")
    core: Core = cache(neural_core)  # it is frozen, and has only eight cases

    def train_cnpi(environment_type: type[TaskEnvironment], count: int) -> Solver:
        torch.manual_seed(sampler.seed)
        return train_solver(environment_type, sampler.sample_examples(environment_type, count), core)

    solvers = {}
    for environment_type, key in _KEYS.items():
        solvers[environment_type] = train_cnpi(environment_type, EXAMPLE_COUNT)
        yield Metric(
            f"{key.replace('_', ' ')}, size {sampler.get_test_size(environment_type):,}",
            sampler.compute_accuracy(environment_type, solvers[environment_type]),
            "100",
            key,
        )
    if sampler.quick:
        return
    for environment_type in (Addition, BubbleSort):
        name = f"examples needed for {_KEYS[environment_type].replace('_', ' ')}"
        yield Metric(
            f"{name}: CNPI", _find_min_example_count(environment_type, sampler, train_cnpi), "a tenth of NPI's"
        )
        yield Metric(
            f"{name}: NPI",
            _find_min_example_count(
                environment_type,
                sampler,
                lambda environment_type, count: npi.train_npi(environment_type, sampler, count).create_solver(),
            ),
        )
    yield Metric(
        "addition, after learning the sorts: CNPI", sampler.compute_accuracy(Addition, solvers[Addition]), "100"
    )
    baseline = npi.train_npi(Addition, sampler)
    baseline.fit(BubbleSort, sampler.sample_examples(BubbleSort, npi.EXAMPLE_COUNT))
    yield Metric(
        "addition, after learning bubble sort: NPI", sampler.compute_accuracy(Addition, baseline.create_solver())
    )
    for curriculum in (True, False):
        swap_rate, pass_rate = measure_success_rates(core, sampler.seed, curriculum=curriculum)
        condition = "with" if curriculum else "without"
        yield Metric(f"seeds that find the conditional swap by reward, {condition} a curriculum", swap_rate)
        yield Metric(f"seeds that find the bubble pass by reward, {condition} a curriculum", pass_rate)


def _find_min_example_count(
    environment_type: type[TaskEnvironment],
    sampler: ProblemSampler,
    train: Callable[[type[TaskEnvironment], int], Solver],
) -> int | None:
    return next(
        (
            count
            for count in _EXAMPLE_COUNTS
            if all(sampler.iter_outcomes(environment_type, train(environment_type, count)))
        ),
        None,
    )
