"""A recipe: every setting that determines the result of a training run."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from oonp.bundled import list_bundled_models
from oonp.errors import OonpError, format_validation_error, suggest_name
from oonp.files import read_text
from oonp.model.config import MAX_SPAN
from oonp.transitions.config import DecodingConfig

MAX_DEFAULT_EPOCHS = 20
"""The most epochs of a recipe that does not set `epochs`."""

type Probability = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_by_name=True)


class Decoys(_Section):
    """Replaces unlabelled `words` with one of `phrases` around a value of the property `like`, left unlabelled."""

    chance: Probability
    words: list[str] = Field(min_length=1)
    phrases: list[str] = Field(min_length=1)
    like: str


class Augmentation(_Section):
    """The probability of each change, for each document in each epoch."""

    swap: Probability = 0.0
    join: Probability = 0.0
    max_joined: PositiveInt = 1
    pad: Probability = 0.0
    skim: Probability = 0.0
    terse: Probability = 0.0
    upper_case: Probability = 0.0
    decoys: Decoys | None = None


class Recipe(_Section):
    """docs/training.md describes each setting."""

    ontology: str | Path | None = None
    train: Path
    also_train: list[Path] = []
    dev: Path | None = None
    leave_out: list[re.Pattern[str]] = []
    teacher: str | Path | None = None
    unlabelled: list[Path] = []
    teacher_ratio: NonNegativeFloat = 3.0

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    start_from: str | Path | None = Field(None, alias="from")
    keep_layers: list[NonNegativeInt] | None = Field(None, min_length=1)
    keep_pieces: str | None = None
    vocabulary_size: PositiveInt | None = None
    feed_forward_size: PositiveInt | None = None
    width: int = Field(192, gt=0, multiple_of=8)
    window: int = Field(384, ge=16)
    max_span: int | None = Field(None, ge=1, le=MAX_SPAN)

    epochs: PositiveInt | None = None
    min_batches: PositiveInt = 25
    batch_size: PositiveInt = 8
    encoder_learning_rate: PositiveFloat = 1.5e-4
    learning_rate: PositiveFloat = 2.5e-3
    kept_learning_rate: PositiveFloat | None = None
    rollouts: int | None = Field(None, ge=2)
    passage_length: PositiveInt | None = None
    frozen_layers: NonNegativeInt = 0
    dropout: Probability = 0.1
    encoder_dropout: Probability = 0.0
    masking: Probability = 0.08
    seed: int = 0
    augmentation: Augmentation = Augmentation()

    threshold: float = Field(0.5, ge=0.1, le=0.9)
    decoding: DecodingConfig = DecodingConfig()

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if not self.ontology and not self.start_from:
            raise ValueError("ontology is not given; pass --ontology or --from, or set it in a recipe")
        if self.unlabelled and not self.teacher and not self.start_from:
            raise ValueError("unlabelled needs a model to label it; set teacher or from")
        if self.teacher and not self.unlabelled:
            raise ValueError("teacher needs documents to label; set unlabelled")
        return self


_SECTIONS: dict[str, type[BaseModel]] = {"augmentation": Augmentation, "decoys": Decoys, "decoding": DecodingConfig}


def read_recipe(path: Path | None, data_directory: Path | None, overrides: dict[str, Any]) -> Recipe:
    """Return the recipe in the TOML file `path`, if any, with the `overrides` that are not None.

    Paths in the file start from its directory; `train`, `dev` and `unlabelled` start from `data_directory` if given.
    """
    settings = _read_settings(path, data_directory or path.parent) if path else {}
    try:
        recipe = Recipe.model_validate(settings | {key: value for key, value in overrides.items() if value is not None})
    except ValidationError as error:
        first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        *sections, key = map(str, first["loc"] or ("",))
        if first["type"] == "extra_forbidden":
            fields = (_SECTIONS[sections[-1]] if sections else Recipe).model_fields
            message = f"unknown setting {key!r}; {suggest_name(key, [f.alias or name for name, f in fields.items()])}"
        elif first["type"] == "missing" and not sections:
            message = f"{key} is not given; pass --{key}, or set it in a recipe"
        else:
            message = format_validation_error(error)
        raise OonpError(f"{path}: {message}" if path else message) from None
    if "threshold" not in recipe.model_fields_set:
        return recipe
    return recipe.model_copy(update={"decoding": recipe.decoding.model_copy(update={"threshold": recipe.threshold})})


def _read_settings(path: Path, data_directory: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise OonpError(f"{path}: not valid TOML: {error}") from None
    for key, value in settings.items():
        directory = data_directory if key in ("train", "dev", "unlabelled") else path.parent
        if key in ("train", "dev") and isinstance(value, str):
            settings[key] = directory / value
        elif key in ("also_train", "unlabelled") and isinstance(value, list):
            settings[key] = [directory / str(name) for name in value]
        elif key in ("ontology", "from", "teacher") and isinstance(value, str) and value not in list_bundled_models():
            settings[key] = (
                (directory / value).resolve() if (directory / value).exists() or key == "ontology" else value
            )
    return settings
