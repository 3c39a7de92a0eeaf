"""Makes a pretrained encoder smaller before training: fewer layers, feed-forward units or subwords."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import batched, chain
from typing import Any

import regex
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers.pytorch_utils import prune_linear_layer

from oonp.errors import OonpError
from oonp.model.encoder import GLOBAL_ATTENTION_TYPES, get_layers


def prune_layers(transformer: Any, indices: Sequence[int]) -> None:
    """Keep only the layers at `indices`."""
    layers, config = get_layers(transformer), transformer.config
    if max(indices) >= len(layers):
        raise OonpError(f"keep_layers has {max(indices)}; the encoder's layers are 0 to {len(layers) - 1}")
    kept = sorted(set(indices))
    # In ModernBERT and its like, a layer's structure depends on its index, so only the last ones can be removed.
    if getattr(config, "layer_types", None):
        if kept != list(range(len(kept))):
            raise OonpError(f"keep_layers must be 0 to N without gaps for an encoder of type {config.model_type}")
        config.layer_types = config.layer_types[: len(kept)]
    for index in reversed(range(len(layers))):
        if index not in kept:
            del layers[index]
    config.num_hidden_layers = len(layers)


@torch.no_grad()
def prune_feed_forward(transformer: Any, size: int, sample_windows: Iterable[Sequence[int]]) -> None:
    """Keep the `size` feed-forward units of each layer that contribute most on the subword ids `sample_windows`."""
    config, layers = transformer.config, get_layers(transformer)
    if config.model_type not in GLOBAL_ATTENTION_TYPES or size > config.intermediate_size:
        types = ", ".join(GLOBAL_ATTENTION_TYPES)
        raise OonpError(f"feed_forward_size is {size}; it needs an encoder of type {types} with at least that size")
    activations: dict[nn.Module, list[torch.Tensor]] = {layer.intermediate: [] for layer in layers}  # type: ignore[misc]
    hooks = [
        module.register_forward_hook(lambda module, _, output: activations[module].append(output[0]))
        for module in activations
    ]
    for ids in sample_windows:
        transformer(input_ids=torch.tensor([ids]))
    layer: Any
    for layer, hook in zip(layers, hooks, strict=True):
        hook.remove()
        values, output = torch.cat(activations[layer.intermediate]), layer.output.dense
        kept = (values.std(0) * output.weight.norm(dim=0)).topk(size).indices
        # The mean output of the removed units moves into the bias.
        output.bias += output.weight @ values.mean(0).index_fill(0, kept, 0)
        layer.intermediate.dense = prune_linear_layer(layer.intermediate.dense, kept)
        layer.output.dense = prune_linear_layer(output, kept, dim=1)
    config.intermediate_size = size


def find_matching_subwords(tokenizer: Tokenizer, pattern: str) -> set[int]:
    """Return the ids of the subwords that match the regular expression `pattern` whole."""
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise OonpError(f"keep_pieces is not a regular expression: {error}") from None
    return {subword_id for subword, subword_id in tokenizer.get_vocab().items() if compiled.fullmatch(subword)}


def find_frequent_subwords(tokenizer: Tokenizer, texts: Iterable[str], count: int) -> set[int]:
    """Return `count` subword ids: the ASCII characters, which spell any other word, then the commonest in `texts`."""
    encodings = chain.from_iterable(map(tokenizer.encode_batch_fast, batched(texts, 1024, strict=False)))
    counts = Counter(chain.from_iterable(encoding.ids for encoding in encodings))
    ids = [*find_matching_subwords(tokenizer, r"(##)?[!-~]"), *(subword_id for subword_id, _ in counts.most_common())]
    return set(list(dict.fromkeys(ids))[:count])


def prune_vocabulary(tokenizer: Tokenizer, transformer: Any, subword_ids: Collection[int]) -> Tokenizer:
    """Keep the special subwords and `subword_ids` in `transformer`, and return the matching tokenizer."""
    settings = json.loads(tokenizer.to_str())
    model = settings["model"]
    if model["type"] not in ("Unigram", "WordPiece"):
        raise OonpError(f"a {model['type']} vocabulary cannot be pruned; remove keep_pieces and vocabulary_size")
    kept = sorted({*subword_ids, *tokenizer.get_added_tokens_decoder()})
    new_ids = {tokenizer.id_to_token(old_id): new_id for new_id, old_id in enumerate(kept)}
    if model["type"] == "Unigram":
        model["vocab"] = [entry for entry in model["vocab"] if entry[0] in new_ids]
        model["unk_id"] = kept.index(model["unk_id"])
    else:
        model["vocab"] = new_ids
    for token in settings["added_tokens"]:
        token["id"] = new_ids[token["content"]]
    for template_token in settings["post_processor"]["special_tokens"].values():
        template_token["ids"] = [new_ids[subword] for subword in template_token["tokens"]]
    table = transformer.get_input_embeddings().weight[kept].detach()
    transformer.set_input_embeddings(nn.Embedding.from_pretrained(table))
    transformer.config.vocab_size = len(kept)
    return Tokenizer.from_str(json.dumps(settings))
