import pytest


@pytest.fixture
def empty_directory(tmp_path, monkeypatch):
    """Make an empty directory the working directory."""
    monkeypatch.chdir(tmp_path)
