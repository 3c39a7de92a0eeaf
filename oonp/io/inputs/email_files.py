"""Reads e-mail messages."""

import email.policy
import io
from collections.abc import Iterator
from email.message import MIMEPart
from typing import cast

from oonp.errors import OonpError
from oonp.files import decode_stream
from oonp.io.inputs.base import InputFile, InputItem, InputWarning, translate_errors
from oonp.io.inputs.html_files import extract_html_text

_META_HEADERS = ("From", "To", "Cc", "Subject", "Date")


def read_email(file: InputFile) -> Iterator[InputItem]:
    """Yield the message body as one document with its headers in `meta`, and a warning if it has attachments."""
    with translate_errors(file.path, "an e-mail message"):
        message = email.message_from_bytes(file.read_bytes().removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
        bodies = (message.get_body([subtype]) for subtype in ("plain", "html"))
        text = next(filter(None, (_extract_body_text(body, file) for body in bodies if body is not None)), "")
        attachments = [
            part.get_filename() or part.get_content_type()
            for part in message.walk()
            if part.is_attachment()
            or part.get_content_maintype() in ("application", "message")
            or (part.get_content_maintype() == "text" and part.get_filename())
        ]
        meta = {header: str(message[header]) for header in _META_HEADERS if header in message}
        has_date = (file.options.date_column or "").casefold() == "date" and "Date" in message
        timestamp = message["Date"].datetime if has_date else None
    if attachments:
        names = ", ".join(map(repr, attachments))
        if not text:
            raise OonpError(f"{file.path}: has no body, only the attachments {names}; save and parse them")
        yield InputWarning(f"{file.path}: skipped the attachments {names}; save them to parse them")
    yield file.create_document(text, meta=meta or None, date=timestamp.date() if timestamp else None)


def _extract_body_text(body: MIMEPart, file: InputFile) -> str:
    charset = body.get_content_charset()
    encoding = file.options.encoding or (None if charset == "us-ascii" else charset)
    # Mail clients label these encodings with the name of a subset.
    encoding = {"iso-8859-1": "cp1252", "gb2312": "gb18030"}.get(encoding or "", encoding)
    try:
        text = decode_stream(io.BytesIO(cast(bytes, body.get_payload(decode=True))), str(file.path), encoding).read()
    except UnicodeError, LookupError:
        raise OonpError(f"{file.path}: the body is not in its declared charset {charset}; pass --encoding") from None
    return extract_html_text(text) if body.get_content_subtype() == "html" else text.replace("\r\n", "\n").strip()
