import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from application_connector.commands.program import app
from application_connector.render.documents import dump_documents


@pytest.fixture
def validate(tmp_path, monkeypatch):
    """Writes files of objects, text or bytes, and returns the report on the given paths or on all."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments, stdin=None):
        for name, content in files.items():
            text = dump_documents(content) if isinstance(content, list) else content
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        arguments = ["validate", "-o", "json", *map(os.fspath, arguments or ("-f", "."))]
        result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["valid"] else 1)
        return report

    return run
