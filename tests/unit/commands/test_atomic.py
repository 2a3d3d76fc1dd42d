import os
import stat

import pytest

from application_connector.commands.shared.atomic import write_atomically
from application_connector.errors import ExplainedError


def test_the_file_appears_only_at_the_end_and_only_for_its_owner(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    with write_atomically(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert path.read_bytes() == b"new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_an_interruption_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path):
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_stays_a_link(tmp_path):
    (link := tmp_path / "latest").symlink_to("monday")
    with write_atomically(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (tmp_path / "monday").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("name", "cause"), [("absent/out", "No such file"), (".", "not a regular"), ("pipe", "not a regular")]
)
def test_an_unwritable_place_is_explained_before_any_work(tmp_path, name, cause):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ExplainedError, match=f"Cannot write .*{cause}"), write_atomically(tmp_path / name):
        pytest.fail("the work began")
