import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import oonp
from oonp.cli import main
from tests.support import POLICE_ONTOLOGY, SAMPLE

settings.register_profile("quick", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("quick")


def pytest_configure():
    # Test processes share the cores, where idle OpenMP and BLAS threads would busy-wait. Subprocesses inherit this.
    os.environ["OMP_NUM_THREADS"] = "1"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def graphs(self):
        return [oonp.Graph.model_validate_json(line) for line in self.out.split("\n") if line]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Return a function that runs the `oonp` command in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        return Result(exit_info.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture(scope="session")
def police():
    return oonp.load_ontology(POLICE_ONTOLOGY)


@pytest.fixture(scope="session")
def sample():
    return list(oonp.read_graphs(SAMPLE))


@pytest.fixture(scope="session")
def reader():
    return oonp.load("police_report")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory) -> Path:
    """Return the directory of an untrained two-layer BERT with single characters and the toy corpora's words."""
    import string

    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from tests.toy import WORDS

    characters = string.ascii_lowercase + string.digits
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *string.punctuation, *WORDS]
    vocabulary = dict.fromkeys([*subwords, *(f"##{character}" for character in characters)])
    directory = tmp_path_factory.mktemp("encoder")
    torch.set_num_threads(1)  # faster for models of this size, and training results do not depend on the core count
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}
    BertModel(BertConfig(vocab_size=len(vocabulary), initializer_range=0.1, **sizes)).save_pretrained(directory)
    BertTokenizer(vocab={subword: index for index, subword in enumerate(vocabulary)}).save_pretrained(directory)
    return directory
