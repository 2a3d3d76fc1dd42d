"""A file that we read has the values that real kubectl reads from it."""

from application_connector.commands.manifests.module import read_release_meta
from application_connector.commands.shared.resource_file import read_resource
from tests.helpers.kube.scalars import AMBIGUOUS, KUBECTLS_VALUES, read_by_kubectl

RESOURCE = """
apiVersion: operator.kyma-project.io/v1alpha1
kind: ApplicationConnector
metadata: {name: mine}
spec:
  patches:
    - target: {kind: Deployment, name: central-application-gateway}
      operations:
        - {op: test, path: /a, value: %s}
        - {op: test, path: /b, value: !!binary aGk=}
"""
RELEASE_META = """
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata: {name: application-connector}
spec: {moduleName: application-connector, channels: [], values: %s}
"""


def test_a_resource_has_kubectls_values(programs, tmp_path):
    (path := tmp_path / "resource.yaml").write_text(RESOURCE % AMBIGUOUS)
    spec = read_resource(path)["spec"]
    assert repr(spec["patches"][0]["operations"][0]["value"]) == repr(KUBECTLS_VALUES)
    assert spec == read_by_kubectl(programs, path.read_text())["spec"]


def test_a_release_meta_has_kubectls_values(programs, tmp_path):
    (path := tmp_path / "meta.yaml").write_text(RELEASE_META % AMBIGUOUS)
    spec = read_release_meta(path)["spec"]
    assert repr(spec["values"]) == repr(KUBECTLS_VALUES)
    assert spec == read_by_kubectl(programs, path.read_text())["spec"]
