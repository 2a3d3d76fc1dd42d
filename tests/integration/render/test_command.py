"""`application-connector render`, and the examples."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from application_connector.commands.program import app
from application_connector.errors import ExplainedError
from application_connector.render.helm import HELM_VARIABLE
from tests.harness import ROOT
from tests.helpers.render.rendered import ISTIO_GATEWAY, Rendered

EXAMPLES = ROOT / "examples"
SERVED = "application-connector-gateway-tls"
OWN_CA = ["cert-manager.io/v1"] * 4
# The domain, the served Secret, and the API of each Issuer and Certificate.
EXPECTED = {
    "default.yaml": ("shoot.example", SERVED, OWN_CA),
    "tuned.yaml": ("shoot.example", SERVED, OWN_CA),
    "sized.yaml": ("shoot.example", SERVED, OWN_CA),
    "own-certificate.yaml": ("example.com", "example-com", []),
    "cert-manager.yaml": ("example.com", SERVED, ["cert-manager.io/v1"]),
    "gardener.yaml": ("example.com", SERVED, ["cert.gardener.cloud/v1alpha1"]),
}


@pytest.fixture
def command(programs, monkeypatch):
    monkeypatch.setenv(HELM_VARIABLE, str(programs.helm))
    return lambda *options: CliRunner().invoke(app, ["render", *options], catch_exceptions=False).stdout


@pytest.mark.parametrize("example", sorted(path.name for path in EXAMPLES.glob("*.yaml")))
def test_example(command, example):
    domain, secret, certificate_apis = EXPECTED[example]
    output = command("-f", str(EXAMPLES / example), "--domain", " *.Shoot.Example. ", "-o", "json")
    objects = Rendered(json.loads(output)["items"])
    [server] = objects.spec("Gateway", ISTIO_GATEWAY)["servers"]
    assert (server["hosts"], server["tls"]["credentialName"]) == ([f"gateway.{domain}"], secret)
    assert [obj["apiVersion"] for obj in objects.of_kind("Issuer", "Certificate")] == certificate_apis


def test_yaml_and_json_hold_the_same_objects(command):
    objects = list(yaml.safe_load_all(command("--domain", "example.com")))
    listed = json.loads(command("--domain", "example.com", "-o", "json"))
    assert listed == {"apiVersion": "v1", "kind": "List", "items": objects}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "pass --domain example.com, or set spec.domainName"),
        (["--domain", "https://example.com"], "--domain 'https://example.com' is not a DNS name"),
    ],
)
def test_a_missing_or_bad_domain_is_explained(command, options, complaint):
    with pytest.raises(ExplainedError, match=complaint):
        command(*options)


@pytest.mark.parametrize(
    ("options", "domain"), [([], "in-use.example"), (["--domain", "other.example"], "other.example")]
)
def test_a_resource_saved_from_a_cluster_brings_its_domain(command, tmp_path, options, domain):
    saved = tmp_path / "saved.yaml"
    saved.write_text((EXAMPLES / "default.yaml").read_text() + "status: {domainName: in-use.example}\n")
    assert f"gateway.{domain}" in command("-f", str(saved), *options)


def test_additional_domains_are_on_the_gateway_and_in_the_certificate(command, tmp_path):
    file = tmp_path / "resource.yaml"
    spec = {"domainName": "b.example", "additionalDomains": ["*.A.example.", "b.example"]}
    head = {"apiVersion": "operator.kyma-project.io/v1alpha1", "kind": "ApplicationConnector"}
    file.write_text(json.dumps(head | {"metadata": {"name": "sample"}, "spec": spec}))
    specs = {
        obj["kind"]: obj.get("spec") for obj in json.loads(command("-f", str(file), "-o", "json"))["items"]
    }
    hosts = (
        specs["Gateway"]["servers"][0]["hosts"],
        specs["VirtualService"]["hosts"],
        specs["Certificate"]["dnsNames"],
    )
    assert hosts == (["gateway.a.example", "gateway.b.example"],) * 3


def test_without_helm_on_the_path_the_sandboxs_is_used(command, tmp_path, monkeypatch):
    monkeypatch.delenv(HELM_VARIABLE)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "gateway.example.com" in command("--domain", "example.com")


def test_patches_are_applied_and_a_bad_one_is_named(command, tmp_path):
    example, broken = EXAMPLES / "sized.yaml", tmp_path / "broken.yaml"
    assert "revisionHistoryLimit: 3" in command("-f", str(example), "--domain", "example.com")
    broken.write_text(example.read_text().replace("op: add", "op: replace"))
    with pytest.raises(ExplainedError, match=r"spec\.patches\[0\] on Deployment .* fails"):
        command("-f", str(broken), "--domain", "example.com")


def test_a_resource_that_is_never_served_is_rendered_with_a_warning(command):
    text = (EXAMPLES / "default.yaml").read_text()
    served, elsewhere = (
        CliRunner().invoke(app, ["render", "--domain=example.com", "-f", "-"], input=each)
        for each in (text, text.replace("kyma-system", "default"))
    )
    assert (served.stderr, elsewhere.exit_code, elsewhere.stdout) == ("", 0, served.stdout)
    assert 'is never served, since it is in the namespace "default"' in elsewhere.stderr
