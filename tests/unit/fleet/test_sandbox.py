"""`application-connector sandbox --fleet`, run as people run it."""

from tests.harness.program import program


def test_without_is_refused():
    result = program("sandbox", "--fleet", "--without", "istio")
    assert (result.returncode, "leave out --without" in result.stderr) == (2, True)
