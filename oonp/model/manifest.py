"""The manifest of a model directory: its format, its configuration and the checksums of its files."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from oonp.bundled import MANIFEST
from oonp.errors import OonpError
from oonp.model.config import ModelConfig
from oonp.model.quantization import WEIGHT_BITS
from oonp.transitions.config import DecodingConfig

FORMAT = 2


class Manifest(BaseModel):
    format: int = FORMAT
    model: ModelConfig
    decoding: DecodingConfig
    weight_bits: int = WEIGHT_BITS
    """The range of the encoder's int8 matrices."""
    graph_weights: dict[str, list[str]] = {}
    """For each exported graph, the stored weights that it refers to."""
    sha256: dict[str, str] = {}

    def serialize_with_checksums(self, files: Mapping[str, bytes]) -> bytes:
        """Return the stored form, with the checksums of `files` and of the manifest's other entries."""
        entries = self.model_dump(mode="json", exclude={"sha256"})
        checksums = {name: compute_checksum(content) for name, content in files.items()}
        entries["sha256"] = checksums | {MANIFEST: compute_entries_checksum(entries)}
        return f"{json.dumps(entries, indent=2, ensure_ascii=False)}\n".encode()


def compute_entries_checksum(entries: Mapping[str, Any]) -> str:
    """Return the checksum of a manifest's entries other than `sha256`, whatever their JSON formatting."""
    settings = {key: value for key, value in entries.items() if key != "sha256"}
    return compute_checksum(json.dumps(settings, sort_keys=True).encode())


def compute_checksum(content: bytes) -> str:
    """Return the hexadecimal SHA-256 of `content`."""
    return hashlib.sha256(content).hexdigest()


def read_verified(path: Path, checksums: Mapping[str, str]) -> bytes:
    """Return the content of a model's file. Raises `OonpError` unless it has its entry in `checksums`."""
    content = path.read_bytes() if path.is_file() else b""
    if compute_checksum(content) != checksums.get(path.name):
        raise OonpError(f"{path}: missing, corrupt or edited; copy the model again, or retrain it")
    return content
