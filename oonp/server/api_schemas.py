"""The request and response bodies of the HTTP API."""

from typing import Any, Literal

from pydantic import BaseModel, Field, SkipValidation

from oonp.graph import Document, Graph
from oonp.graph.model import ParserRecord


class ParseRequest(BaseModel):
    documents: list[SkipValidation[Document | Any]] = Field(
        description="An item that is not a valid Document gets an error result, and does not fail the request.",
        examples=[[{"id": "r1", "text": "A man stole a laptop."}]],
    )


class Error(BaseModel):
    code: str
    message: str


class ErrorResponse(BaseModel):
    error: Error


class DocumentError(ErrorResponse):
    id: str | None


class ParseResponse(BaseModel):
    results: list[Graph | DocumentError] = Field(description="One result for each document, in request order.")


class HealthResponse(BaseModel):
    status: Literal["ok"] = "ok"
    parsed_by: ParserRecord
    queued_documents: int


class FieldDescription(BaseModel):
    description: str
    type: str
    required: bool
    many: bool
    values: list[str | bool] = Field(description="The values of a category.")
    targets: list[str] = Field(description="The target classes of a link.")


class ClassDescription(BaseModel):
    description: str
    implicit: bool
    fields: dict[str, FieldDescription]


class OntologyResponse(BaseModel):
    name: str
    description: str
    language: str
    classes: dict[str, ClassDescription] = Field(description="The concrete classes, with their inherited fields.")
    source: str = Field(description="The ontology's YAML file.")
