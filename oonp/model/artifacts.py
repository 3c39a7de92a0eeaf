"""The model directory: a manifest, the ontology, the tokenizer, weights and ONNX graphs. None of it can run code."""

import json
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Self

import safetensors.numpy
from pydantic import ValidationError
from tokenizers import Tokenizer

from oonp.bundled import MANIFEST, ONTOLOGY, find_model
from oonp.errors import OonpError, format_validation_error
from oonp.files import write_atomically
from oonp.model.manifest import FORMAT, Manifest, compute_entries_checksum, read_verified
from oonp.model.migration import Format1Manifest, read_format_1_weights
from oonp.model.quantization import Weights
from oonp.ontology import Ontology, parse_ontology

TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
FLOAT_WEIGHTS = "float_weights.safetensors"

# A job reads the manifest several times, and parsing the YAML is the slowest part.
_parse_ontology = lru_cache(maxsize=1)(parse_ontology)


@dataclass(frozen=True)
class ModelArtifacts:
    manifest: Manifest
    ontology: Ontology
    tokenizer: Tokenizer
    weights: Weights
    """Quantized, and shared by all graphs."""
    graphs: dict[str, bytes] = field(default_factory=dict)
    """The serialized ONNX graph of each exported function. Format 1 has none."""
    float_weights: Weights | None = None
    """For further training. A model parses without them, so their file may be deleted."""

    @classmethod
    def read(cls, model: str | Path, *, with_float_weights: bool = False) -> Self:
        """Read a bundled model by name, or a model directory of any released format."""
        directory = find_model(model)
        manifest, ontology = read_manifest(directory)
        checksums, float_weights = manifest.sha256, None
        tokenizer = Tokenizer.from_buffer(read_verified(directory / TOKENIZER, checksums))
        if manifest.format == 1:
            return cls(manifest, ontology, tokenizer, read_format_1_weights(directory, manifest))
        weights = safetensors.numpy.load(read_verified(directory / WEIGHTS, checksums))
        graphs = {name: read_verified(directory / f"{name}.onnx", checksums) for name in manifest.graph_weights}
        if with_float_weights and FLOAT_WEIGHTS in checksums and (directory / FLOAT_WEIGHTS).exists():
            float_weights = safetensors.numpy.load(read_verified(directory / FLOAT_WEIGHTS, checksums))
        return cls(manifest, ontology, tokenizer, weights, graphs, float_weights)

    def write(self, directory: Path) -> None:
        """Write the current format. No file is replaced until all are complete."""
        files = {
            ONTOLOGY: self.ontology.source.encode(),
            TOKENIZER: self.tokenizer.to_str().encode(),
            WEIGHTS: safetensors.numpy.save(dict(self.weights)),
            **{f"{name}.onnx": graph for name, graph in self.graphs.items()},
        }
        if self.float_weights:
            files[FLOAT_WEIGHTS] = safetensors.numpy.save(dict(self.float_weights))
        files[MANIFEST] = self.manifest.model_copy(update={"format": FORMAT}).serialize_with_checksums(files)
        with ExitStack() as staged:
            for name, content in files.items():
                staged.enter_context(write_atomically(directory / name)).write_bytes(content)


def read_manifest(directory: Path) -> tuple[Manifest, Ontology]:
    """Return the verified manifest and ontology of a model `directory`, without reading its weights."""
    path = directory / MANIFEST
    manifest: Manifest | Format1Manifest
    try:
        entries = json.loads(path.read_bytes())
        if (version := entries["format"]) > FORMAT:
            raise OonpError(f"{path}: the model has format {version}, and this release reads {FORMAT}; upgrade oonp")
        manifest = (Format1Manifest if version == 1 else Manifest).model_validate(entries)
    except FileNotFoundError:
        raise OonpError(f"{directory}: has no {MANIFEST}; expected a directory that `oonp train` wrote") from None
    except ValidationError as error:
        raise OonpError(f"{path}: corrupt ({format_validation_error(error)}); copy the model again") from None
    except ValueError, KeyError, TypeError:
        raise OonpError(f"{path}: corrupt (not a JSON object with a format); copy the model again") from None
    checksum = (
        manifest.compute_entries_checksum()
        if isinstance(manifest, Format1Manifest)
        else compute_entries_checksum(entries)
    )
    if checksum != manifest.sha256.get(MANIFEST):
        raise OonpError(f"{path}: corrupt or edited; copy the model again")
    source = read_verified(directory / ONTOLOGY, manifest.sha256).decode()
    ontology = _parse_ontology(source, str(directory / ONTOLOGY))
    return manifest.migrate(ontology) if isinstance(manifest, Format1Manifest) else manifest, ontology
