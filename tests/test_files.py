import stat

import pytest

from oonp.files import write_atomically


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400, 0o666])
def test_replacing_a_file_keeps_its_mode_and_hides_the_temporary_file(tmp_path, mode):
    path = tmp_path / "graphs.jsonl"
    path.write_text("old")
    path.chmod(mode)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        assert get_mode(temporary_path.parent) & 0o077 == 0
    assert (path.read_text(), get_mode(path), list(tmp_path.iterdir())) == ("new", mode, [path])


def test_a_new_file_gets_the_default_mode(tmp_path):
    (tmp_path / "reference").touch()
    with write_atomically(tmp_path / "new" / "file") as temporary_path:
        temporary_path.touch()
    assert get_mode(tmp_path / "new" / "file") == get_mode(tmp_path / "reference")


def test_an_exception_leaves_the_existing_file(tmp_path):
    path = tmp_path / "graphs.jsonl"
    path.write_text("old")
    with pytest.raises(RuntimeError), write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        raise RuntimeError
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
