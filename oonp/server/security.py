"""Binds and runs a local HTTP server that other hosts and other web pages cannot use."""

import ipaddress
import socket
from collections.abc import Mapping
from dataclasses import dataclass

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from oonp.errors import OonpError

LOOPBACK_HOST = "127.0.0.1"
_SHUTDOWN_TIMEOUT_SECONDS = 10


def is_loopback(host: str) -> bool:
    """Return whether `host` is `localhost` or a literal loopback address. No name is resolved."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def create_error_response(
    status_code: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    """Return a response with the body `{"error": {"code": code, "message": message}}`."""
    return JSONResponse({"error": {"code": code, "message": message}}, status_code, headers)


@dataclass
class LocalOnlyMiddleware:
    """Answers 403 if `Host` is not loopback (DNS rebinding) or `Origin` is another site (cross-site requests).

    Install it with `app.add_middleware(LocalOnlyMiddleware)`.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self.app
        if scope["type"] != "lifespan" and not _is_local_request(Headers(scope=scope)):
            message = "the Host header must be a loopback address, and the Origin header must match it"
            handler = create_error_response(403, "forbidden", message)
        await handler(scope, receive, send)


def _is_local_request(headers: Headers) -> bool:
    authority = headers.get("host", "")
    host, _, port = authority.rpartition(":")
    host = host if port.isdecimal() else authority
    return is_loopback(host.strip("[]")) and headers.get("origin") in (None, f"http://{authority}")


def bind_socket(port: int, host: str = LOOPBACK_HOST) -> socket.socket:
    """Return a socket that listens on `host` and `port`. Port 0 selects a free port."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise OonpError(f"cannot listen on {host} port {port}: {error.strerror}; choose another --port") from None
    # Accepted connections inherit this option. Without it, each keep-alive response waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def format_url(listener: socket.socket) -> str:
    """Return the base URL of `listener`, without a trailing slash."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"


def run_server(app: ASGIApp, listener: socket.socket) -> None:
    """Serve `app` on `listener` until SIGINT or SIGTERM. There is no access log, as a URL can hold document text."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS
    )
    uvicorn.Server(config).run([listener])
