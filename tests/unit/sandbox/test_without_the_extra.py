"""The program as it is installed without the extra `sandbox`."""

import os

import pytest

from tests.harness import ROOT
from tests.harness.program import program


@pytest.fixture
def without_the_extra(tmp_path):
    """An environment with an empty cache, in which the extra's packages cannot be imported."""
    for package in ("envoy", "rattler"):
        (tmp_path / f"{package}.py").write_text("raise ModuleNotFoundError(__name__)")
    path = os.pathsep.join([str(tmp_path), str(ROOT / "operator")])
    return {"PYTHONPATH": path, "XDG_CACHE_HOME": str(tmp_path)}


@pytest.mark.parametrize(("flags", "missing"), [([], "py-rattler"), (["--traffic"], "Envoy")])
def test_the_sandbox_names_what_is_missing_and_the_extra(without_the_extra, flags, missing):
    result = program("sandbox", *flags, env=without_the_extra)

    assert result.returncode == 2
    assert f"needs {missing}" in result.stderr
    assert "application-connector[sandbox]" in result.stderr
