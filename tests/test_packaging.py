import json
import os
import subprocess
import sys
import tomllib
import zipfile

from tests.support import ROOT

OFFLINE_SCRIPT = """
import sys

def forbid_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"network use: {arguments}")

sys.addaudithook(forbid_network)
sys.modules["transformers"] = None  # the base install does not have it
import oonp.cli
assert "site" in oonp.cli.__file__
oonp.cli.main()
"""


def test_a_built_wheel_parses_from_another_directory_without_the_network(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {"oonp/view/vendor/dagre.LICENSE", "oonp/starter/recipe.toml"} <= set(wheel.namelist())
    result = subprocess.run(
        [sys.executable, "-c", OFFLINE_SCRIPT, "parse"],
        input=b"A man stole a laptop.",
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert {obj["class"] for obj in json.loads(result.stdout)["objects"]} == {"Event", "Person", "Item"}


def test_the_version_option_prints_the_project_version(cli):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert cli("--version")[:2] == (0, f"oonp {project['version']}\n")
