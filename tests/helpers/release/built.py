"""The release files, made as a user makes them."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from application_connector import bundled
from application_connector.commands.manifests.module import MANIFEST_FILE
from application_connector.kube.documents import load_documents

CHART = bundled.CHARTS / "manager"
REPOSITORY = "registry.example.com:5000/team/operator"
BASE_URL = "https://example.com/releases"


def program(*arguments):
    command = [sys.executable, "-m", "application_connector", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=90)


class Release:
    def __init__(self, files):
        self.files = files
        self.text = files[MANIFEST_FILE]
        self.manifest = load_documents(self.text)

    def document(self, name):
        [document] = load_documents(self.files[name])
        return document


@cache
def build_release():
    with TemporaryDirectory() as folder:
        output = Path(folder, "new", "folder")
        options = [f"--output={output}", f"--image={REPOSITORY}", f"--base-url={BASE_URL}/"]
        result = program("module", "build", *options)
        assert result.returncode == 0, result.stderr
        return Release({path.name: path.read_text() for path in output.iterdir()})


def only(objects, kind):
    [obj] = (obj for obj in objects if obj["kind"] == kind)
    return obj
