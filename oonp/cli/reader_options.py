"""The options that `oonp parse` and `oonp serve` share."""

from typing import Annotated

import typer

from oonp.bundled import DEFAULT_MODEL
from oonp.ontology.dates import DateOrder

ModelOption = Annotated[
    str | None, typer.Option(help="A bundled model's name, or a model directory.", show_default=DEFAULT_MODEL)
]
OntologyOption = Annotated[
    str | None, typer.Option(help="Parse with this ontology's words, patterns and rules, without a model.")
]
TraceOption = Annotated[bool, typer.Option("--trace", help="Add the actions that built each graph.")]
MinConfidenceOption = Annotated[float, typer.Option(help="Omit facts whose confidence is lower, from 0 to 1.")]
DateOrderOption = Annotated[DateOrder | None, typer.Option(help="The field order of ambiguous dates, such as 03/04.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, help="The number of worker processes.", show_default="one for each core")
]
