import pytest

import oonp
from oonp.model.neural_core import NeuralCore
from oonp.transitions.combinators import Slot


def test_only_a_trained_core_passes_verification():
    assert not NeuralCore().verify()
    assert all(NeuralCore.create_trained(seed).verify() for seed in range(3))


def test_the_neural_core_controls_the_parse_and_gives_the_symbolic_cores_graphs(reader, sample):
    neural_reader = oonp.load(core="neural")
    assert list(neural_reader.pipe(sample[:12], trace=True)) == list(reader.pipe(sample[:12], trace=True))
    assert neural_reader(sample[0]).objects
    neural_reader.decoder.core.classifier.bias[len(Slot)] = 1e6  # every combinator now returns at once
    assert neural_reader(sample[0]).objects == []


def test_an_unknown_core_is_refused():
    with pytest.raises(oonp.OonpError, match="use symbolic or neural"):
        oonp.load(core="lstm")
