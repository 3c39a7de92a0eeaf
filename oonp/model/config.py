"""The architecture of a model, which determines the shape of every weight."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from oonp.ontology import Field, Ontology

MAX_SPAN = 48
"""The upper limit of `ModelConfig.max_span`."""
INPUT_WINDOW = 16
"""The tokens around the current span that the controller's input head can read."""


class Labels(BaseModel):
    """The row labels of each table whose size depends on the ontology."""

    model_config = ConfigDict(frozen=True)

    classes: list[str]
    lexicons: list[str]
    spans: list[str]
    object_outputs: list[str]
    """For each predicted field, its key (which scores "no value"), then `key=value` for each category value."""
    pair_outputs: list[str]
    """The key of each predicted link or copied property."""

    @classmethod
    def from_ontology(cls, ontology: Ontology) -> Self:
        """Return the labels of a model for `ontology`."""
        fields = [field for field in ontology.fields.values() if field.is_predicted]
        return cls(
            classes=list(ontology.classes),
            lexicons=[lexicon.name for lexicon in ontology.lexicons],
            spans=list(ontology.span_labels),
            object_outputs=[label for field in fields for label in (field.key, *_list_value_labels(field))],
            pair_outputs=[field.key for field in fields if field.kind != "category"],
        )


class ModelConfig(BaseModel):
    model_config = ConfigDict(frozen=True)

    base_encoder: str
    """The name of the pretrained encoder."""
    encoder: dict[str, Any]
    """The encoder's Hugging Face configuration."""
    width: int
    """The width of token, span and object vectors."""
    max_span: int
    """The most tokens that a mention or a value can have."""
    window: int
    """The most subwords that the encoder reads at a time."""
    labels: Labels


def _list_value_labels(field: Field) -> list[str]:
    return [f"{field.key}={value}" for value in field.values]
