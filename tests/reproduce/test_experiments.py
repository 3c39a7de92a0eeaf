import json
import random
import sys

import pytest
import torch

from oonp.reproduce import cnpi, npi
from oonp.reproduce.environments import Addition, BubbleSort, QuickSort, TopologicalSort
from oonp.reproduce.reinforce import measure_success_rates
from oonp.reproduce.sampler import ProblemSampler
from oonp.reproduce.sequences import RECALL
from oonp.transitions.combinators import select_slots


@pytest.mark.parametrize(
    ("name", "keys"),
    [("npi", ["addition", "bubble_sort"]), ("cnpi", ["addition", "bubble_sort", "quicksort", "topological_sort"])],
)
def test_learned_programs_generalize_to_longer_problems(cli, tmp_path, name, keys):
    result = cli("reproduce", name, "--quick")
    assert "published" in result.out
    assert json.loads((tmp_path / "runs" / "reproduce" / f"{name}.json").read_text()) == dict.fromkeys(keys, 1.0)
    assert "already exists" in cli("reproduce", name, "--quick").err


def test_a_missing_dependency_names_the_extra(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "oonp.reproduce.npi")
    monkeypatch.setitem(sys.modules, "torch", None)
    result = cli("reproduce", "npi")
    assert result.status == 2
    assert result.err.endswith("reproducing npi needs torch; install oonp with its extra [reproduce]\n")


@pytest.mark.parametrize("environment_type", [Addition, BubbleSort, QuickSort, TopologicalSort])
def test_a_new_problem_is_unsolved(environment_type):
    assert not environment_type.sample(20, random.Random(0)).is_solved()


def test_an_untrained_or_undertrained_solver_fails():
    sampler = ProblemSampler(seed=0, quick=True)
    assert not Addition([5, 7], [8]).is_solved_by(npi.Npi().create_solver())
    assert (
        sampler.compute_accuracy(
            Addition, cnpi.train_solver(Addition, sampler.sample_examples(Addition, 1), select_slots)
        )
        == 0
    )


def test_a_conditional_swap_is_learned_from_reward_alone():
    swap_rate, _ = measure_success_rates(select_slots, 0, curriculum=True, seed_count=1)
    assert swap_rate == 1


def test_the_heads_learn_to_copy_sequences_of_four_times_the_training_length(cli, tmp_path):
    cli("reproduce", "ntm", "--quick", "-o", "ntm.json")
    assert json.loads((tmp_path / "ntm.json").read_text())["copy_80"] > 0.95
    assert (tmp_path / "ntm-heads.png").read_bytes().startswith(b"\x89PNG")


def test_the_recall_target_is_the_item_after_the_query():
    torch.manual_seed(0)
    inputs, targets = RECALL.sample_batch(5, 1)
    *items, query, _ = (
        inputs[start + 1 : start + 4, 0, : RECALL.bit_count].gt(0).tolist() for start in range(0, 28, 4)
    )
    assert targets[:, 0].bool().tolist() == items[items.index(query) + 1]
