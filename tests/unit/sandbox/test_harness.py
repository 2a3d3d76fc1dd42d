"""Every other test trusts these."""

import pytest

from tests.harness.waiting import eventually


def test_eventually_shows_the_last_failure():
    with pytest.raises(AssertionError, match="returned None"):
        eventually(lambda: None, timeout=0)
    with pytest.raises(KeyError, match="absent"):
        eventually(lambda: {}["absent"], timeout=0)
