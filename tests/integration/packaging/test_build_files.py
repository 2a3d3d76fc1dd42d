"""The workflow and the Dockerfile, as far as they can be checked without running them."""

import re
import tomllib

import yaml

from application_connector.sandbox.programs import HELM
from tests.harness import ROOT
from tests.harness.tools import ensure_tool
from tests.helpers.packaging.buildah import PYTHON
from tests.helpers.packaging.shell import output_of

WORKFLOW = ROOT / ".github/workflows/ci.yaml"


def test_actionlint_accepts_the_workflows():
    assert output_of(ensure_tool("actionlint"), *WORKFLOW.parent.iterdir()) == ""


def test_the_workflow_builds_the_release_files_after_all_checks():
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["check"]["steps"]
    assert [step["run"] for step in steps if "run" in step] == [".ci/run", "make dist"]


def test_the_default_bases_have_the_versions_that_are_tested():
    tags = dict(re.findall(r"^ARG (\w+)=.*:([\d.]+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE))
    assert tags == {"PYTHON_IMAGE": PYTHON.version.rpartition(".")[0], "HELM_IMAGE": HELM.version}


def test_all_that_the_wheel_is_made_of_reaches_the_image_builder():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    sent = tuple(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    needed = [project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]
    assert [path for path in needed if not path.startswith(sent)] == []
