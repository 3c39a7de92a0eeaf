"""Tiny models with random weights, for the properties that hold whatever the weights are."""

import torch
from tokenizers import Tokenizer

from oonp.inference.reader import NeuralReader
from oonp.inference.torch_runtime import TorchRuntime
from oonp.model.config import Labels, ModelConfig
from oonp.model.encoder import create_transformer
from oonp.model.network import OonpModel
from oonp.transitions.config import DecodingConfig

_WORDS = [
    "ada",
    "Ben",
    "ada",
    "$5",
    "17",
    "张某",
    "😀",
    "e\u0301",
    ". ",
    "; ",
    "\r\n",
    "\u00a0",
    "\u200b",
    "\0",
    "[SEP]",
]
_ENCODER = {"model_type": "bert", "vocab_size": 200, "hidden_size": 16, "intermediate_size": 16}
_ENCODER |= {"num_hidden_layers": 1, "num_attention_heads": 2}


def generate_text(generator, word_count):
    """Return a text of repeated names, numbers, punctuation and unusual characters."""
    return " ".join(generator.choices(_WORDS, k=word_count))


def generate_model(ontology, seed):
    """Return a model in evaluation mode whose weights are large enough to propose many spans."""
    torch.manual_seed(seed)
    labels = Labels.from_ontology(ontology)
    config = ModelConfig(base_encoder="random", encoder=_ENCODER, width=16, max_span=3, window=16, labels=labels)
    model = OonpModel(config, create_transformer(_ENCODER)).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    for module in model.encoder.modules():
        if isinstance(module, torch.nn.LayerNorm):
            module.reset_parameters()  # otherwise all subwords get nearly the same vector
    return model


def load_tokenizer(encoder_directory):
    """Return the tokenizer of the `tiny_encoder` fixture."""
    return Tokenizer.from_file(str(encoder_directory / "tokenizer.json"))


def create_torch_reader(ontology, model, encoder_directory):
    """Return a reader that runs `model` in torch."""
    return NeuralReader(ontology, DecodingConfig(), load_tokenizer(encoder_directory), TorchRuntime(model))
