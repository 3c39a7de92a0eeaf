"""The continuous half of the inline memory: a Hugging Face encoder, projected to the reader's width."""

import re
from contextlib import nullcontext
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from oonp.errors import OonpError

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

# Configuration entries that name paths, versions or remote code.
_NOT_ARCHITECTURE = re.compile("^_|_implementation|^(architectures|auto_map|transformers_version)$")
# Their layers all use one mask, which can be given ready. Building it makes transformers synchronize with the host.
GLOBAL_ATTENTION_TYPES = ("bert", "roberta", "xlm-roberta")


class Encoder(nn.Module):
    def __init__(self, transformer: Any, width: int, dropout: float) -> None:
        super().__init__()
        self.transformer = transformer
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(transformer.config.hidden_size, width)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """ids, mask (false at padding): (windows, subwords) -> (windows, subwords, width)"""
        is_bfloat16 = _has_native_bfloat16(ids.device) and not torch.compiler.is_exporting()
        if mask is not None and self.transformer.config.model_type in GLOBAL_ATTENTION_TYPES:
            mask = mask[:, None, None, :]
        with torch.autocast(ids.device.type, torch.bfloat16) if is_bfloat16 else nullcontext():
            hidden = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.projection(self.dropout(hidden.float()))


def load_pretrained_transformer(name: str) -> tuple[Any, Tokenizer]:
    """Return the encoder and the tokenizer with the Hugging Face `name`, or in that directory."""
    try:
        transformer = _remove_pooler(transformers.AutoModel.from_pretrained(name, trust_remote_code=False))
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        # An encoder-decoder or a model of another modality fails here rather than during training.
        get_layers(transformer)
        transformer(input_ids=torch.tensor([tokenizer.encode("a").ids])).last_hidden_state.size(2)
    except Exception as error:  # transformers passes on the errors of many libraries
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        expected = "the name or directory of a text encoder with a fast tokenizer"
        raise OonpError(f"cannot use the encoder {name!r}; expected {expected}: {cause}") from None
    return transformer, tokenizer


def create_transformer(config: dict[str, Any]) -> Any:
    """Return an uninitialized encoder for `config`. Only architectures built into transformers are known."""
    architecture = transformers.AutoConfig.for_model(**_filter_architecture(config))
    return _remove_pooler(transformers.AutoModel.from_config(architecture, trust_remote_code=False))


def get_transformer_config(transformer: Any) -> dict[str, Any]:
    """Return the configuration that `create_transformer` takes."""
    return _filter_architecture(transformer.config.to_diff_dict())


def get_layers(transformer: Any) -> nn.ModuleList:
    """Return the stack of transformer layers."""
    return next(module for module in transformer.modules() if isinstance(module, nn.ModuleList))


def _remove_pooler(transformer: Any) -> Any:
    if getattr(transformer, "pooler", None) is not None:
        transformer.pooler = None
    return transformer.float()


def _filter_architecture(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not _NOT_ARCHITECTURE.search(key)}


def _has_native_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())
