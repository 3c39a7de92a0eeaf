"""Converts a model directory of format 1 to the current manifest and weight names, in memory."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from oonp.model.config import Labels, ModelConfig
from oonp.model.manifest import Manifest, compute_checksum, read_verified
from oonp.model.quantization import SCALE_SUFFIX, Weights
from oonp.ontology import Ontology
from oonp.transitions.config import DecodingConfig

# The limits that were constants when format 1 was released, where the defaults have since changed.
_DECODING = {
    "controller_reset_interval": 128,
    "allow_namesakes": False,
    "nearest_values": 8,
    "field_group_size": 256,
    "context_sentences_before": 0,
    "context_sentences_after": 2,
}

_RENAMED_PREFIXES = {
    "projection.": "encoder.projection.",
    "cell_norm.": "token_norm.",
    "span_scorer.edges.": "span_scorer.boundary_projection.",
    "span_scorer.lengths": "span_scorer.length_embedding",
    "site.": "span_projection.",
    "site_norm.": "span_norm.",
    "step_features.": "new_assign.step_features.",
    "controller.inline_slots.": "new_assign.window_projection.",
    "controller.cell.": "new_assign.controller.cell.",
    "controller.inline_head.emit.": "new_assign.controller.input_head.projection.",
    "controller.read_head.emit.": "new_assign.controller.read_head.projection.",
    "controller.write_head.emit.": "new_assign.controller.write_head.projection.",
    "new_assign.temporary.hidden.": "new_assign.temporary_object.linear.",
    "new_assign.none.": "new_assign.none_scorer.",
    "new_assign.features.": "new_assign.assign_features.",
    "new_assign.comparison.hidden.": "new_assign.assign_encoder.linear.",
    "new_assign.assign.": "new_assign.assign_scorer.",
    "new_assign.absorb.": "new_assign.object_update.",
    "select_update.query.": "field_scorer.query.",
    "select_update.key.": "field_scorer.key.",
    "select_update.summary.hidden.": "field_scorer.object_encoder.linear.",
    "select_update.summary_norm.": "field_scorer.object_norm.",
    "select_update.features.": "field_scorer.pair_features.",
    "select_update.meeting.hidden.": "field_scorer.pair_encoder.linear.",
    "select_update.refinement.hidden.": "field_scorer.pair_refiner.linear.",
} | {
    f"select_update.{old_group}.{old_layer}.": f"field_scorer.{group}.{layer}."
    for old_group, group in (("among_options", "owner_attention"), ("among_owners", "candidate_attention"))
    for old_layer, layer in (("salience", "scorer"), ("group", "group_projection"), ("share", "weight_projection"))
}


class _Shape(BaseModel):
    encoder_width: int
    width: int
    max_span: int
    window: int


class Format1Manifest(BaseModel):
    format: int
    base_encoder: str
    encoder: dict[str, Any]
    shape: _Shape
    threshold: float = 0.5
    calibration: dict[str, list[float]] = {}
    sha256: dict[str, str] = {}

    def compute_entries_checksum(self) -> str:
        """Return the checksum that format 1 stores for the manifest itself."""
        return compute_checksum(self.model_dump_json(exclude={"sha256"}, exclude_unset=True).encode())

    def migrate(self, ontology: Ontology) -> Manifest:
        """Return the equivalent current manifest. Its `format` stays 1, which is how the files are stored."""
        model = ModelConfig(
            base_encoder=self.base_encoder,
            encoder=self.encoder,
            labels=Labels.from_ontology(ontology),
            **self.shape.model_dump(exclude={"encoder_width"}),
        )
        decoding = DecodingConfig.model_validate(_DECODING | self.model_dump(include={"threshold", "calibration"}))
        return Manifest(format=1, model=model, decoding=decoding, weight_bits=8, sha256=self.sha256)


def read_format_1_weights(directory: Path, manifest: Manifest) -> dict[str, np.ndarray]:
    """Return the stored weights of a format 1 `directory` under their current names."""
    encoder, reader = (
        safetensors.numpy.load(read_verified(directory / f"{part}.safetensors", manifest.sha256))
        for part in ("encoder", "reader")
    )
    weights = {f"encoder.transformer.{name}": weight for name, weight in encoder.items()}
    for old_prefix, prefix in _RENAMED_PREFIXES.items():
        weights |= {
            prefix + name.removeprefix(old_prefix): reader[name] for name in reader if name.startswith(old_prefix)
        }
    weights = {name.removesuffix(".scale") + SCALE_SUFFIX * name.endswith(".scale"): w for name, w in weights.items()}
    return weights | _stack_label_tables(reader, manifest.model)


def _stack_label_tables(reader: Weights, config: ModelConfig) -> dict[str, np.ndarray]:
    """Format 1 stores each label's row under a name of its own, and has separate layers for each field."""
    labels, width = config.labels, config.width

    def stack_rows(table: str, row_labels: list[str], row_width: int) -> np.ndarray:
        return np.array([reader[f"{table}[{label}]"] for label in row_labels], np.float32).reshape(-1, row_width)

    def get_field_row(label: str, *, is_pointer: bool = False) -> np.ndarray:
        key, _, value = label.partition("=")
        module = f"select_update.fields.{key.replace('.', ':', 1)}"
        if value or is_pointer:
            return reader[f"{module}.update[{value or 'pointer'}]"]
        if f"{module}.absence.weight" not in reader:  # a required field has no score for "no value"
            return np.zeros(width + 1, np.float32)
        return np.append(reader[f"{module}.absence.weight"], reader[f"{module}.absence.bias"])

    object_rows = [get_field_row(label) for label in labels.object_outputs]
    pair_rows = [get_field_row(label, is_pointer=True) for label in labels.pair_outputs]
    hidden_width = reader["span_scorer.lengths"].shape[1]
    return {
        "lexicon_embedding.weight": stack_rows("lexicons", labels.lexicons, width),
        "span_scorer.boundary_classifier.weight": stack_rows("span_scorer.by_edges", labels.spans, hidden_width + 1),
        "span_scorer.content_classifier.weight": stack_rows("span_scorer.by_content", labels.spans, width + 1),
        "new_assign.new_scorer.weight": stack_rows("new_assign.new", labels.classes, width + 1),
        "new_assign.class_embedding.weight": stack_rows("new_assign.classes", labels.classes, width),
        "field_scorer.relation_bias.weight": np.stack(
            [reader[f"select_update.relations[{c}]"] for c in labels.classes]
        ),
        "field_scorer.object_classifier.weight": np.array(object_rows, np.float32).reshape(-1, width + 1),
        "field_scorer.pair_classifier.weight": np.array(pair_rows, np.float32).reshape(-1, width + 1),
    }
