"""What `validate` says of each kind."""

import runpy

from tests.harness import ROOT


def test_the_schemas_are_those_of_the_chart(programs):
    [(path, text)] = runpy.run_path(str(ROOT / "scripts" / "generate.py"))["rendered_files"]().items()
    assert path.read_text() == text, "Run `make generate`."
