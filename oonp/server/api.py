"""The HTTP API of `oonp serve`."""

import json
import secrets
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from oonp.errors import format_validation_error
from oonp.graph import Document
from oonp.io.inputs.base import SourceDocument
from oonp.jobs.pool import WorkerProcess
from oonp.jobs.task import DocumentFailure, ParseResult, Task
from oonp.server.api_queue import BatchQueue, QueueFullError
from oonp.server.api_schemas import ErrorResponse, HealthResponse, OntologyResponse, ParseRequest, ParseResponse
from oonp.server.security import LocalOnlyMiddleware, create_error_response

MAX_BODY_BYTES = 16 * 2**20
MAX_REQUEST_DOCUMENTS = 1000

_PUBLIC_PATHS = ("/health", "/openapi.json")
_ERROR_CODES = {400: "invalid_request", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}
_ACCESS_ERRORS: dict[int | str, dict[str, Any]] = {
    401: {"model": ErrorResponse, "description": "The server has a token, and the request lacks it."},
    403: {"model": ErrorResponse, "description": "The server has no token, and Host or Origin is not loopback."},
}
_PARSE_ERRORS: dict[int | str, dict[str, Any]] = {
    400: {"model": ErrorResponse, "description": "The body cannot be decoded."},
    413: {"model": ErrorResponse, "description": "The request is over a size limit.", "content": {"text/plain": {}}},
    422: {"model": ErrorResponse, "description": "The body is not a JSON object with a list of documents."},
    429: {"model": ErrorResponse, "description": "The queue is full."},
}


def create_api_app(task: Task, workers: Sequence[WorkerProcess], *, token: str | None, max_queue: int) -> FastAPI:
    """Return an application that parses with `workers`, which run `task`, and queues at most `max_queue` documents.

    With a `token`, clients must send it as a bearer token. Without one, only same-origin loopback requests are served.
    """
    ontology, parser_record = task.describe_reader()
    queue = BatchQueue(workers, max_queue)
    max_request_documents = min(MAX_REQUEST_DOCUMENTS, max_queue)
    app = FastAPI(
        title="oonp",
        version=version("oonp"),
        lifespan=lambda _: queue.run_consumers(),
        responses=_ACCESS_ERRORS,
        exception_handlers={HTTPException: _handle_http_error, RequestValidationError: _handle_validation_error},
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"logs": False},  # a logged validation failure could quote a document
        docs_url=None,  # both pages load scripts from a CDN
        redoc_url=None,
    )
    if token:
        _require_token(app, token)
    else:
        app.add_middleware(LocalOnlyMiddleware)
    # This only declares the scheme in the OpenAPI document. A dependency would run after the body has been read.
    security = [Security(HTTPBearer(auto_error=False))] if token else []

    @app.post("/parse", response_model=ParseResponse, responses=_PARSE_ERRORS, dependencies=security)
    async def parse_documents(request: ParseRequest) -> Response:
        """Parse documents into graphs. A document that fails gets an error in its position."""
        if len(request.documents) > max_request_documents:
            raise HTTPException(413, f"a request can have {max_request_documents:,} documents at most; split it")
        validated = [_validate_document(item, index) for index, item in enumerate(request.documents)]
        try:
            parsed = iter(await queue.parse_documents([item for item in validated if isinstance(item, SourceDocument)]))
        except QueueFullError:
            return create_error_response(429, "queue_full", "the queue is full; retry later", {"Retry-After": "1"})
        results = (next(parsed) if isinstance(item, SourceDocument) else item for item in validated)
        body = b",".join(map(_encode_result, results, request.documents, strict=True))
        return Response(b'{"results":[%b]}' % body, media_type="application/json")

    @app.get("/health", response_model_exclude_none=True)
    async def get_health() -> HealthResponse:
        """Report the model and the queue's length. The server answers only after the model has loaded."""
        return HealthResponse(parsed_by=parser_record, queued_documents=queue.document_count)

    @app.get("/ontology", dependencies=security)
    async def get_ontology() -> OntologyResponse:
        """Describe the classes and fields that the graphs can have."""
        return OntologyResponse.model_validate(ontology, from_attributes=True)

    return app


def _require_token(app: FastAPI, token: str) -> None:
    @app.middleware("http")
    async def check_token(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        is_authorized = scheme.lower() == "bearer" and secrets.compare_digest(credentials.encode(), token.encode())
        if is_authorized or request.scope["path"] in _PUBLIC_PATHS:
            return await call_next(request)
        message = "send the server's token in the header `Authorization: Bearer TOKEN`"
        return create_error_response(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})


def _validate_document(item: Any, index: int) -> SourceDocument | DocumentFailure:
    location = f"documents[{index}]"
    try:
        document = Document.model_validate(item)
        document.model_dump_json()
    except ValidationError as error:
        cause = format_validation_error(error)
    except ValueError:
        cause = "has an unpaired Unicode surrogate, or meta is nested too deeply"
    else:
        return SourceDocument(location, document)
    return DocumentFailure("invalid_document", f"{location}: {cause}")


def _encode_result(result: ParseResult, item: Any) -> bytes:
    if isinstance(result, bytes):
        return result
    given_id = item.get("id") if isinstance(item, dict) else None
    document_id = str(given_id) if isinstance(given_id, str | int | float) else None
    return json.dumps({"id": document_id, "error": result._asdict()}).encode()


async def _handle_http_error(_: Request, error: HTTPException) -> Response:
    code = _ERROR_CODES.get(error.status_code, "error")
    return create_error_response(error.status_code, code, error.detail, error.headers)


async def _handle_validation_error(_: Request, error: RequestValidationError) -> Response:
    """Replace FastAPI's default response, which echoes the whole input."""
    expected = 'send {"documents": [{"id": ..., "text": ...}]} with Content-Type: application/json'
    return create_error_response(422, "invalid_request", f"{error.errors()[0]['msg']}; {expected}")
