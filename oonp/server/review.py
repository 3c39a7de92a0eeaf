"""The HTTP back end of `oonp review`."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from fastapi import FastAPI, Path, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel

from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.graph.validation import find_violations
from oonp.server.review_commands import Selection, list_commands
from oonp.server.review_session import ReviewSession
from oonp.server.security import LocalOnlyMiddleware, create_error_response
from oonp.view import render_editor
from oonp.view.payload import Payload, build_payload

# Another page may not frame the editor or embed a response, and the browser may not cache a document on disk.
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class DocumentRequest(BaseModel):
    """A request about the graph that the page displays. `version` identifies that graph."""

    version: str
    selection: Selection | None = None


class EditRequest(DocumentRequest):
    """A request to apply one of the commands that were listed for `selection`."""

    command_index: int


class StaleVersionError(Exception):
    """The graph has changed since the page loaded it, for example in another tab."""


def create_review_app(session: ReviewSession) -> FastAPI:
    """Return the application that serves the editor for `session`.

    The handlers are coroutines that never await, so requests run one at a time and `session` needs no lock.
    """
    app = FastAPI(openapi_url=None)
    app.add_middleware(LocalOnlyMiddleware)
    page = render_editor(title=session.accepted.path.name)
    document_index = Path(ge=0, lt=len(session))

    def load_displayed_graph(index: int, request: DocumentRequest) -> Graph:
        graph, _ = session.load_graph(index)
        if _compute_version(graph) != request.version:
            raise StaleVersionError
        return graph

    @app.middleware("http")
    async def add_headers(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await call_next(request)
        response.headers.update(_RESPONSE_HEADERS)
        return response

    @app.exception_handler(StaleVersionError)
    async def report_stale_version(_request: Request, _error: StaleVersionError) -> JSONResponse:
        return create_error_response(409, "stale_version", "the document has changed; check it and repeat the action")

    @app.exception_handler(OonpError)
    async def report_rejection(_request: Request, error: OonpError) -> JSONResponse:
        return create_error_response(422, "rejected", str(error))

    @app.exception_handler(OSError)
    @app.exception_handler(sqlite3.Error)
    async def report_storage_error(_request: Request, error: Exception) -> JSONResponse:
        return create_error_response(507, "not_saved", f"the change was not saved: {error}")

    @app.get("/", response_class=HTMLResponse)
    async def get_page() -> str:
        return page

    @app.get("/documents")
    async def list_documents() -> list[Payload]:
        return session.list_summaries()

    @app.get("/documents/{index}")
    async def get_document(index: Annotated[int, document_index]) -> Payload:
        return _build_document_payload(session, index)

    @app.post("/documents/{index}/commands")
    async def get_commands(index: Annotated[int, document_index], request: DocumentRequest) -> list[Payload]:
        commands = list_commands(load_displayed_graph(index, request), session.ontology, request.selection)
        return [
            {"label": command.label, "description": command.description, "is_deletion": command.is_deletion}
            for command in commands
        ]

    @app.post("/documents/{index}/edit")
    async def edit_document(index: Annotated[int, document_index], request: EditRequest) -> Payload:
        session.edit_graph(load_displayed_graph(index, request), request.selection, request.command_index)
        return _build_document_payload(session, index)

    @app.post("/documents/{index}/{operation}")
    async def run_operation(
        index: Annotated[int, document_index],
        operation: Literal["undo", "redo", "accept", "reopen"],
        request: DocumentRequest,
    ) -> Payload:
        operations = {
            "undo": session.drafts.undo_revision,
            "redo": session.drafts.redo_revision,
            "accept": session.accept_graph,
            "reopen": session.reopen_graph,
        }
        operations[operation](load_displayed_graph(index, request))
        return _build_document_payload(session, index)

    return app


def _build_document_payload(session: ReviewSession, index: int) -> Payload:
    """Return the viewer's payload for document `index`, with its editing state and each object's violations."""
    graph, status = session.load_graph(index)
    violations = defaultdict(list)
    for violation in find_violations(graph, session.ontology):
        violations[violation.object_id].append({"field": violation.field, "message": violation.message})
    payload = build_payload(graph)
    for obj in payload["objects"]:
        obj["violations"] = violations[obj["id"]]
    payload["summary"]["status"] = status
    return payload | {"version": _compute_version(graph), "can_redo": session.drafts.can_redo(graph)}


def _compute_version(graph: Graph) -> str:
    return hashlib.sha256(graph.to_json().encode()).hexdigest()
