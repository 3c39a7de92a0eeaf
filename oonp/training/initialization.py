"""Creates the model that training starts from: a pretrained encoder with a new policy, or a trained model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import nn

from oonp.graph import Graph
from oonp.model.artifacts import ModelArtifacts
from oonp.model.batch import LENGTH_MULTIPLE
from oonp.model.config import MAX_SPAN, Labels, ModelConfig
from oonp.model.encoder import get_layers, get_transformer_config, load_pretrained_transformer
from oonp.model.layers import LabelEmbedding
from oonp.model.network import OonpModel
from oonp.model.quantization import dequantize_weights
from oonp.ontology import Ontology
from oonp.text.tokens import TokenizedText
from oonp.training import pruning
from oonp.training.recipe import Recipe

_PRUNING_SAMPLE_SIZE = 64


class InitialModel(NamedTuple):
    model: OonpModel
    tokenizer: Tokenizer
    inherited: set[nn.Parameter]
    """The policy's parameters that were copied whole from a trained model."""


def initialize_model(recipe: Recipe, ontology: Ontology, graphs: Sequence[Graph]) -> InitialModel:
    """Return a model for `ontology` that is pruned, frozen and sized for `graphs` as `recipe` says."""
    source = None
    max_span = recipe.max_span or _estimate_max_span(graphs)
    if recipe.start_from:
        artifacts = ModelArtifacts.read(recipe.start_from, with_float_weights=True)
        weights = artifacts.float_weights or dequantize_weights(artifacts.weights)
        source, tokenizer = OonpModel.from_weights(artifacts.manifest.model, weights), artifacts.tokenizer
        transformer, base = source.encoder.transformer, source.config
        name, width, window = base.base_encoder, base.width, base.window
        max_span = recipe.max_span or max(max_span, base.max_span)
    else:
        transformer, tokenizer = load_pretrained_transformer(recipe.encoder)
        # A directory's path would disclose the training machine's layout to the model's users.
        name = Path(recipe.encoder).name if Path(recipe.encoder).is_dir() else recipe.encoder
        width, window = recipe.width, min(recipe.window, getattr(transformer.config, "max_position_embeddings", 512))
    tokenizer = _prune_encoder(recipe, transformer, tokenizer, graphs)
    _configure_encoder(recipe, transformer)
    config = ModelConfig(
        base_encoder=name,
        encoder=get_transformer_config(transformer),
        width=width,
        max_span=max_span,
        window=window // LENGTH_MULTIPLE * LENGTH_MULTIPLE,
        labels=Labels.from_ontology(ontology),
    )
    model = OonpModel(config, transformer, recipe.dropout)
    return InitialModel(model, tokenizer, _copy_policy(source, model) if source else set())


def _prune_encoder(recipe: Recipe, transformer: Any, tokenizer: Tokenizer, graphs: Sequence[Graph]) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if recipe.keep_layers:
        pruning.prune_layers(transformer, recipe.keep_layers)
    if recipe.feed_forward_size:
        sample = graphs[:: len(graphs) // _PRUNING_SAMPLE_SIZE + 1]
        windows = (tokenizer.encode(graph.text).ids[:128] for graph in sample)
        pruning.prune_feed_forward(transformer, recipe.feed_forward_size, windows)
    subword_ids = pruning.find_matching_subwords(tokenizer, recipe.keep_pieces) if recipe.keep_pieces else set()
    if recipe.vocabulary_size:
        subword_ids |= pruning.find_frequent_subwords(
            tokenizer, (graph.text for graph in graphs), recipe.vocabulary_size
        )
    return pruning.prune_vocabulary(tokenizer, transformer, subword_ids) if subword_ids else tokenizer


def _configure_encoder(recipe: Recipe, transformer: Any) -> None:
    # Most subwords never occur in the labels, and training the others' embeddings would move them apart.
    transformer.get_input_embeddings().requires_grad_(False)
    if recipe.frozen_layers:
        transformer.requires_grad_(False)
        get_layers(transformer)[recipe.frozen_layers :].requires_grad_(True)
    for module in transformer.modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.encoder_dropout


@torch.no_grad()
def _copy_policy(source: OonpModel, model: OonpModel) -> set[nn.Parameter]:
    """Copy the weights of every label that the two models share, and all other weights of the policy."""
    inherited = set()
    for name, parameter in model.named_parameters():
        if name.startswith("encoder.transformer."):
            continue
        module, source_module = (network.get_submodule(name.rpartition(".")[0]) for network in (model, source))
        source_weight = source.get_parameter(name)
        if isinstance(module, LabelEmbedding) and isinstance(source_module, LabelEmbedding):
            for row, label in enumerate(module.labels):
                if label in source_module.labels:
                    parameter[row] = source_weight[source_module.labels.index(label)]
            is_new = torch.tensor([label not in source_module.labels for label in module.labels])
            if is_new.any():
                # A table with a new row learns at the full rate, which would destroy its trained rows.
                parameter.register_hook(lambda gradient, mask=is_new: gradient * mask[:, None].to(gradient.device))
                continue
        else:
            # Only the length embedding can differ in size; spans longer than the source's start like its longest.
            parameter.copy_(source_weight[torch.arange(len(parameter)).clamp(max=len(source_weight) - 1)])
        inherited.add(parameter)
    return inherited


def _estimate_max_span(graphs: Sequence[Graph]) -> int:
    texts = (graph.text[start:end] for graph in graphs for obj in graph.objects for start, end in obj.list_offsets())
    longest = max((len(TokenizedText(text)) for text in set(texts)), default=1)
    return min(longest + max(longest // 2, 2), MAX_SPAN)  # new text can have longer spans than the labels
