"""Sends chat-completion requests, with retries, caching and token accounting."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from oonp.errors import OonpError
from oonp.labeling.cache import ReplyCache
from oonp.labeling.prompt import Message
from oonp.labeling.reply import MalformedReplyError

API_KEY_VARIABLE = "OPENAI_API_KEY"

_REPLY_ATTEMPTS = 3
_MAX_CONSECUTIVE_OUTAGES = 10
_MAX_ERROR_CHARACTERS = 300
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


class RequestError(Exception):
    """A request received no usable reply. Other requests may still succeed."""


@dataclass(frozen=True)
class Endpoint:
    """A chat-completions API at the base `url`. `options` override the request body; None removes a key."""

    url: str
    model: str
    timeout: float
    max_retries: int
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise OonpError("--llm-url is not an HTTP URL; give a base URL such as http://127.0.0.1:8080/v1")

    def build_request(self, messages: Sequence[Message], schema: Mapping[str, Any]) -> dict[str, Any]:
        """Return the request body for `messages`, which asks for a reply that matches the JSON Schema `schema`."""
        response_format = {"type": "json_schema", "json_schema": {"name": "graph", "schema": schema}}
        body = {"temperature": 0, "response_format": response_format, **self.options}
        return {"model": self.model, "messages": messages} | {
            key: value for key, value in body.items() if value is not None
        }


@dataclass
class Usage:
    """Replies received and reused, and the tokens that the endpoint reported for those received."""

    reply_count: int = 0
    cached_reply_count: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _ReplyMessage(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _ReplyMessage
    finish_reason: str | None = None


class _TokenCounts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The part of a response that is used. The `openai` client does not validate responses."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _TokenCounts | None = None


class ChatClient:
    """A thread-safe client for `endpoint`, which stores each well-formed reply in `cache`."""

    def __init__(self, endpoint: Endpoint, cache: ReplyCache) -> None:
        self.endpoint = endpoint
        self.usage = Usage()
        self._cache = cache
        self._api_key = os.environ.get(API_KEY_VARIABLE, "").strip()
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise OonpError(f"{API_KEY_VARIABLE} contains a character that is not printable ASCII; set it again")
        # Documents go only to `endpoint.url`: not to a redirect's target, nor through a proxy if it is local.
        is_remote = urlsplit(endpoint.url).hostname not in _LOOPBACK_HOSTS
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._api_key or "unset",
            timeout=endpoint.timeout,
            max_retries=endpoint.max_retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=is_remote),
        )
        self._lock = Lock()
        self._request_locks: defaultdict[str, Lock] = defaultdict(Lock)
        self._consecutive_outages = 0
        self._stop_reason: str | None = None

    def fetch_reply[Parsed](self, request: dict[str, Any], parse: Callable[[str], Parsed]) -> Parsed:
        """Return `parse` of the reply to the body `request`. The request is repeated on `MalformedReplyError`.

        Raises `RequestError` if this request fails, and `OonpError` if no request can succeed.
        """
        digest = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        with self._lock:
            request_lock = self._request_locks[digest]
        with request_lock:  # a duplicate document waits for the first one's reply
            if (reply := self._cache.get_reply(digest)) is not None:
                with self._lock:
                    self.usage.cached_reply_count += 1
                return parse(reply)
            for _ in range(_REPLY_ATTEMPTS):
                try:
                    parsed = parse(reply := self._send_request(request))
                except MalformedReplyError as error:
                    cause = str(error)
                    if request.get("temperature") == 0:  # greedy decoding would repeat the reply
                        request = request | {"temperature": 0.5}
                else:
                    self._cache.store_reply(digest, reply)
                    return parsed
        raise RequestError(f"none of {_REPLY_ATTEMPTS} replies was usable: {cause}")

    def stop(self, reason: str) -> None:
        """Make every later request raise `OonpError(reason)`. Requests in flight are completed and cached."""
        self._stop_reason = self._stop_reason or reason

    def close(self) -> None:
        self._client.close()

    def _send_request(self, request: dict[str, Any]) -> str:
        if self._stop_reason:
            raise OonpError(self._stop_reason)
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=request["model"], messages=request["messages"], extra_body=request
            )
        except openai.APIError as error:
            raise self._convert_error(error) from None
        try:
            completion = _Completion.model_validate_json(response.content)
        except ValidationError:
            raise MalformedReplyError("the response is not a chat completion; check --llm-url") from None
        tokens = completion.usage or _TokenCounts()
        with self._lock:
            self._consecutive_outages = 0
            self.usage.reply_count += 1
            self.usage.prompt_tokens += tokens.prompt_tokens or 0
            self.usage.completion_tokens += tokens.completion_tokens or 0
        choice = completion.choices[0]
        if choice.finish_reason == "length":
            raise MalformedReplyError("it was truncated; lower --chunk-size, or raise the endpoint's token limit")
        return choice.message.content or ""

    def _convert_error(self, error: openai.APIError) -> RequestError | OonpError:
        """Return the exception for an `error` that remains after the retries, and stop the client if it is fatal."""
        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        detail = error.message.replace(self._api_key, "[redacted]") if self._api_key else error.message
        message = f"the request failed: {detail[:_MAX_ERROR_CHARACTERS].rstrip('.')}"
        with self._lock:
            self._consecutive_outages += status is None or status == 429 or status >= 500
        if status in (401, 403):
            self.stop(f"{message}; check {API_KEY_VARIABLE}")
        elif status and (status < 400 or status in (404, 405)):
            self.stop(f"{message}; check --llm-url and --llm-model")
        elif self._consecutive_outages >= _MAX_CONSECUTIVE_OUTAGES:
            self.stop(f"{message}; stopped after {_MAX_CONSECUTIVE_OUTAGES} failures in a row; check the endpoint")
        elif type(error) is openai.APIConnectionError:
            message += "; check --llm-url, and that the server is running"
        return OonpError(self._stop_reason) if self._stop_reason else RequestError(message)
