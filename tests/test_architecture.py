"""What parsing imports. The import-linter contracts in pyproject.toml check the packages' layers."""

import subprocess
import sys

import pytest

from tests.support import ROOT

FORMAT_1 = ROOT / "tests" / "compatibility" / "format1" / "shop"
TRAINING_MODULES = ["torch", "transformers", "onnx", "onnx_ir", "onnxscript"]


def run_command(arguments, prelude, directory):
    """Run `oonp` with `arguments` in a new interpreter, after the statement `prelude`."""
    code = f"import atexit, sys; sys.path.insert(0, {str(ROOT)!r}); {prelude}; from oonp.cli import main; main()"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, input="A man stole a laptop.", cwd=directory, capture_output=True, text=True)


def test_parsing_on_a_cpu_imports_neither_torch_nor_spacy(tmp_path):
    result = run_command(["parse"], "atexit.register(lambda: print(*sys.modules, file=sys.stderr))", tmp_path)
    assert '"Person"' in result.stdout
    assert {"onnxruntime", "spacy", *TRAINING_MODULES} & set(result.stderr.split()) == {"onnxruntime"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["parse", "--device", "cuda"],
        ["parse", "--core", "neural"],
        ["parse", "--model", FORMAT_1 / "model"],
        ["migrate", FORMAT_1 / "model", "-o", "model"],
        ["train", FORMAT_1 / "recipe.toml", "-o", "model"],
    ],
    ids=["cuda", "neural core", "format 1", "migrate", "train"],
)
def test_a_command_that_needs_torch_names_the_extra(tmp_path, arguments):
    result = run_command(arguments, f"sys.modules.update(dict.fromkeys({TRAINING_MODULES}))", tmp_path)
    assert result.returncode == 2
    assert result.stderr.endswith("install oonp with its extra [train]\n")
    assert result.stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == []
