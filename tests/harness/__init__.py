"""A synchronous face on the sandbox, for tests. The fixtures are in tests/conftest.py."""

import pytest

pytest.register_assert_rewrite(
    *(f"{__name__}.{name}" for name in ("api", "cluster", "module", "operator", "reset", "waiting"))
)
