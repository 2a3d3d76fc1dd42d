"""What a hub may do to a cluster."""

import pytest

from application_connector.api.openapi import fields, structural_schema
from application_connector.api.spec import Spec
from application_connector.applications.secrets import secret_names
from application_connector.fleet.sync.trust import ALLOWED_BY_DEFAULT, refuse_secret, refuse_setting


@pytest.mark.parametrize(
    "path", ["appGateway.proxyTimeout", "appConnValidator.logFormat", "runtimeAgent.resources.limits.cpu"]
)
def test_a_harmless_setting_needs_no_leave(path):
    assert refuse_setting(path, []) is None


@pytest.mark.parametrize(
    "path", ["appGateway.image", "appGateway.env", "patches", "appGateway", "appGateway.resourcesToo", "new"]
)
def test_any_other_setting_needs_the_clusters_leave(path):
    assert f"--allow {path}" in refuse_setting(path, ["appGateway.im", "runtimeAgent"])
    assert refuse_setting(path, [path]) is None
    assert refuse_setting(path, [path.partition(".")[0]]) is None


@pytest.mark.parametrize(
    "path",
    [
        "clientTrust.secretNames",
        "appGateway.trustedCAs.key",
        "appConnValidator.ingressOnly",
        "tls.minVersion",
    ],
)
def test_a_setting_that_decides_who_is_trusted_needs_the_clusters_leave(path):
    assert f"--allow {path}" in refuse_setting(path, [])


@pytest.mark.parametrize("path", ["domainName", "additionalDomains", "deletionPolicy", "suspend"])
def test_some_settings_cannot_even_be_allowed(path):
    assert refuse_setting(path, [path]) == "This setting belongs to each cluster alone."


def test_each_harmless_setting_exists():
    assert {f"spec.{path}" for path in ALLOWED_BY_DEFAULT} <= dict(
        fields(structural_schema(Spec), "spec")
    ).keys()


@pytest.mark.parametrize(
    "name",
    [
        "compass-agent-configuration",
        "cluster-client-certificates",
        "kyma-gateway-certs",
        "kyma-gateway-certs-cacert",
    ],
)
def test_the_modules_own_secrets_are_reserved(name):
    assert "reserves" in refuse_secret(name)
    assert refuse_secret(f"{name}-2") is None


def test_every_secret_that_an_application_names_is_found_in_a_spec_of_any_shape():
    entries = [{"credentials": {"secretName": "a"}, "requestParametersSecretName": "b"}, {"credentials": 1}]
    services = [{"entries": entries}, None, {"entries": [{"credentials": {"secretName": ""}}]}]

    assert secret_names({"services": [*services, {"entries": [{"credentials": {"secretName": 7}}]}]}) == {
        *"ab7"
    }
    assert secret_names({"services": "none"}) == secret_names(None) == set()
