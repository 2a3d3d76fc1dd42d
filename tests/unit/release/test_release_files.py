"""The manifest and the module's files, held to what Kyma's tools do with them."""

import re

import pytest

from application_connector import bundled
from application_connector.api import names
from application_connector.commands.manifests.module import read_release_meta
from application_connector.errors import ExplainedError

ROOT = bundled.CHARTS.parent


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "Cannot read"),
        ("", "not the ModuleReleaseMeta"),
        ("a: [", "not one YAML document"),
        ("#" * (2**18 + 1), "over 256 KiB"),
        ("{kind: ModuleReleaseMeta, metadata: {}, spec: {moduleName: keda, channels: []}}", "not the Module"),
        (
            "{kind: ModuleReleaseMeta, metadata: {}, "
            "spec: {moduleName: application-connector, channels: [1]}}",
            "not the",
        ),
    ],
    ids=["missing", "empty", "broken", "large", "another module", "no channel"],
)
def test_a_file_that_is_not_our_release_meta_is_refused(tmp_path, content, complaint):
    if content is not None:
        (tmp_path / "meta").write_text(content)
    with pytest.raises(ExplainedError, match=complaint):
        read_release_meta(tmp_path / "meta")


def test_no_guide_reaches_the_managers_pod_through_its_deployment():
    # kubectl would pick any pod that matches the selector, which other modules' managers do too.
    pattern = re.compile(rf"\b(logs|exec|port-forward) .*deploy(ment)?/{names.MANAGER}")
    assert [page.name for page in ROOT.glob("docs/*.md") if pattern.search(page.read_text())] == []
