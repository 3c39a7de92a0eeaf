"""Resolves a bundled model name or a path to a model directory."""

from pathlib import Path

from oonp.errors import OonpError, suggest_name

DEFAULT_MODEL = "police_report"
MANIFEST = "manifest.json"
ONTOLOGY = "ontology.yaml"

_MODELS_DIRECTORY = Path(__file__).parent / "models"


def list_bundled_models() -> list[str]:
    """Return the sorted names of the models that ship with the package."""
    return sorted(manifest.parent.name for manifest in _MODELS_DIRECTORY.glob(f"*/{MANIFEST}"))


def find_model(model: str | Path) -> Path:
    """Return the directory of `model`. A bundled name takes precedence; `./name` selects a local directory."""
    bundled = list_bundled_models()
    if isinstance(model, str) and model in bundled:
        return _MODELS_DIRECTORY / model
    if not Path(model).is_dir():
        raise OonpError(f"{model}: neither a model directory nor a bundled model; {suggest_name(str(model), bundled)}")
    return Path(model)
