import base64
import json
from urllib.parse import quote

import pytest

from application_connector.commands.shared.redaction import Redactor
from application_connector.kube import kinds
from application_connector.module import refs
from application_connector.pki import issuing
from tests.harness.users_data import application

VALUE = 'Zq7/+ "xK&9~?wLm2'


def knowing(**texts):
    return Redactor([kinds.SECRET.named("login", "kyma-system").new(data=issuing.encode_data(texts))])


@pytest.mark.parametrize(
    "line",
    [
        "GET https://user:MARK@erp.invalid/a",
        "GET https://user:p/a@MARK@erp.invalid/a",
        "proxy user:MARK@proxy.invalid:3128",
        "GET /erp/orders?sig=MARK&a=b HTTP/1.1",
        "https://erp.invalid/#state=MARK",
        "https://hooks.invalid/services/0123456789abcdefMARK",
        '{"Authorization":["Negotiate MARK"]}',
        "Cookie: a=b; session=MARK",
        "sent Bearer 12345MARK",
        '{"client_secret": "two MARK"}',
        r'{"msg":"{\"password\":\"MARK\"}"}',
        "access_token=MARK",
        "eyJhbGciOiJ9xx.eyJzdWIiOiJ9.MARK",
        "-----BEGIN RSA PRIVATE KEY-----\nMARK\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_what_looks_like_a_credential_is_hidden(line):
    assert "MARK" not in Redactor([]).text(line)


@pytest.mark.parametrize(
    "line",
    [
        "2030-01-01T00:00:00Z Secret kyma-system/login does not exist; did you mean another?",
        "pulling registry.invalid/gateway:1.3.4@sha256:abcdef and gateway:1@sha256:abcdef",
        "GET https://erp.invalid/central-application-gateway/v1 gave 502 to the administrator",
    ],
)
def test_ordinary_text_stays(line):
    assert knowing(username="admin", namespace="kyma-system").text(line) == line


def test_a_known_value_is_hidden_in_each_encoding():
    redactor = knowing(password=VALUE, username="admin")
    for form in (VALUE, json.dumps(VALUE)[1:-1], quote(VALUE, safe=""), "admin"):
        assert redactor.text(f"<{form}>") == "<[hidden]>"
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        for before in ("", "a", "ab"):
            shown = redactor.text(encode(f"{before}{VALUE}!".encode()).decode())
            assert len(shown.replace("[hidden]", "")) <= 7, shown


def test_parts_of_a_known_value_are_hidden():
    long = "".join(map(str, range(100)))
    redactor = knowing(headers='{"X-A": ["Bearer inner-part"]}', key="first line\nsecond line", token=long)
    for part in ("inner-part", "second line", long[:60]):
        assert redactor.text(part) == "[hidden]"


def test_fields_that_may_hold_a_credential_are_hidden_and_the_modules_own_settings_stay():
    def pod(secret):
        container = {
            "name": "main",
            "args": ["/app/applicationgateway", "--proxyTimeout=10", f"--pin={secret}", secret],
            "env": [{"name": "APP_LOG_LEVEL", "value": "warn"}, {"name": "PIN", "value": secret}],
            "readinessProbe": {"httpGet": {"httpHeaders": [{"name": "X-Pin", "value": secret}]}},
        }
        tolerations = [{"key": "dedicated", "value": "kyma"}]
        made = kinds.POD.named("a", "b").new(spec={"containers": [container], "tolerations": tolerations})
        made["metadata"]["annotations"] = {"pin": secret, "deployment.kubernetes.io/revision": "3"}
        return made

    assert Redactor([]).clean(pod("7")) == pod("[hidden]")
    assert Redactor([pod("open sesame")]).text("said open sesame") == "said [hidden]"


def test_a_url_field_loses_even_an_unescaped_password():
    erp = application("erp")
    erp["spec"]["services"][0]["entries"][0]["targetUrl"] = 'https://me:a "b?@erp.invalid/v1?k=c d'
    [entry] = Redactor([]).clean(erp)["spec"]["services"][0]["entries"]
    assert entry["targetUrl"] == "https://[hidden]@erp.invalid/v1?[hidden]"


@pytest.mark.parametrize(
    "memory", ['{"kept": {"a": {"values": {"spec": {"any": "MARK"}}}}}', "{MARK", '["MARK"]']
)
def test_kept_values_are_hidden_also_in_a_damaged_inventory(memory):
    assert "MARK" not in str(Redactor([]).clean(refs.INVENTORY.new(data={"memory": memory})))
