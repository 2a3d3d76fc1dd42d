"""A synchronous face on the sandbox, for tests. The fixtures are in conftest.py and fixtures/."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

pytest.register_assert_rewrite(
    *(f"{__name__}.{name}" for name in ("api", "cluster", "module", "operator", "reset", "waiting"))
)
