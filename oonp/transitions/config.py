"""The thresholds and limits that can change a parse."""

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt


class DecodingConfig(BaseModel):
    """Stored in a model's manifest. The limits keep the cost of a document linear in its length."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    threshold: float = Field(0.5, ge=0.1, le=0.9)
    """The probability at which the policy marks a mention or fills a field."""
    proposal_logit: float = -3.5
    """The span scorer's logit above which a span is proposed; -3.5 is a probability of 3%."""
    min_fallback_probability: float = Field(0.05, gt=0, lt=1)
    """The repair removes an object rather than fill a required field with a less probable value."""
    max_sentence_tokens: PositiveInt = 128
    """Text without punctuation is split into sentences of this length."""
    recent_candidates: PositiveInt = 24
    """Assign candidates: the most recently mentioned objects of each proposed class."""
    matched_candidates: PositiveInt = 8
    """Further Assign candidates: objects with a similar mention at any distance."""
    max_surface_forms: PositiveInt = 16
    """The distinct mention texts of an object that a span is compared with."""
    allow_namesakes: bool = True
    """Whether New is legal for a span that repeats an identifying mention; the repair merges unless facts conflict."""
    max_openings_per_clause: int = Field(8, ge=1, le=15)
    """The implicit objects that one clause can open."""
    nearest_values: PositiveInt = 24
    """A copied property's candidates outside its object's mentions or scope."""
    nearest_targets: PositiveInt = 24
    """A link's candidates outside its object's mentions or scope."""
    max_tokens_between: PositiveInt = 24
    """The tokens between an object and a candidate that are pooled."""
    first_context_mentions: PositiveInt = 10
    last_context_mentions: PositiveInt = 2
    """An object's context is taken around this many of its first and its last mentions."""
    context_sentences_before: NonNegativeInt = 1
    context_sentences_after: NonNegativeInt = 12
    """The sentences around each of those mentions that the object attends to."""
    field_group_size: PositiveInt = 48
    """The objects whose fields are predicted together, which bounds the memory that a long document needs."""
    controller_reset_interval: NonNegativeInt = 0
    """The steps after which the controller restarts, or 0 for never. Format 1 models drift without it."""
    calibration: dict[str, list[float]] = {}
    """For each kind of fact, the weights of a logistic model that converts probabilities to a confidence."""
