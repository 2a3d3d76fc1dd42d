import pytest

from application_connector.kube import kinds
from application_connector.sandbox import pki
from application_connector.support.diagnose.applications import judge_application
from tests.harness.users_data import application

KEYS = {
    "Basic": ["username", "password"],
    "OAuth": ["clientId", "clientSecret"],
    "OAuthWithCert": ["clientId", "crt", "key"],
    "CertificateGen": ["crt", "key"],
}


def service(name="Orders", *entries):
    return {"displayName": name, "entries": [{"type": "API"} | each for each in entries or [{}]]}


def secured(type_, **changes):
    credentials = {"type": type_, "secretName": "login", "authenticationUrl": "https://id.invalid"}
    return service("Orders", {"credentials": credentials | changes})


def judge(*services, login=None, **spec):
    secret = kinds.SECRET.named("login", "kyma-system").new(data=pki.encode_data(login or {}))
    secrets = {} if login is None else {"login": secret}
    remarks = judge_application(application("erp", services=list(services), **spec), secrets)
    return "\n".join(f"{each.level}: {each.message}" for each in remarks)


@pytest.mark.parametrize(("type_", "keys"), KEYS.items())
def test_each_credential_type_needs_its_secret_and_each_of_its_keys(type_, keys):
    whole = dict.fromkeys(keys, "x")
    assert judge(secured(type_), login=whole) == ""
    assert "problem: Application erp: Secret kyma-system/login does not exist" in judge(secured(type_))
    for key in keys:
        assert f"lacks {key};" in judge(secured(type_), login={each: "x" for each in keys if each != key})
        assert f"lacks {key};" in judge(secured(type_), login=whole | {key: ""})


def test_credentials_that_the_gateway_cannot_use():
    login = dict.fromkeys(KEYS["OAuth"], "x")
    assert "does not know the credentials type 'oauth'" in judge(secured("oauth"), login=login)
    assert "no token URL" in judge(secured("OAuth", authenticationUrl=""), login=login)
    assert "name no Secret" in judge(secured("OAuth", secretName=""))
    assert "cannot read the key headers" in judge(secured("OAuth"), login=login | {"headers": "x"})
    assert judge(service("Orders", {"credentials": {"type": "", "secretName": ""}})) == ""


def test_request_parameters():
    orders = service("Orders", {"requestParametersSecretName": "login"})
    assert "login does not exist" in judge(orders)
    assert "cannot read the key queryParameters" in judge(orders, login={"queryParameters": '{"a": "b"}'})
    assert judge(orders, login={"headers": '{"a": ["b"]}'}) == ""


def test_paths_that_reach_no_single_api():
    assert "'My Orders' and 'my_orders' share the path /erp/my-orders" in judge(
        service("My Orders"), service("my_orders")
    )
    assert judge(service("Orders"), service("orders", {"type": "Events"})) == ""
    assert "no path reaches" in judge(service("注文"))
    assert "cannot tell" in judge(service("Orders", {"name": "V 1"}, {"name": "v-1"}))
    two_versions = service("Orders", {"name": "v1"}, {"name": "v2"})
    assert judge(two_versions).startswith("note: ")
    assert judge(two_versions, from_compass=True) == ""


def test_tls_verification_that_is_off():
    assert "(from Compass, so mend it there): TLS verification is off" in judge(
        skipVerify=True, from_compass=True
    )
