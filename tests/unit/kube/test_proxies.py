"""Go's rules for the proxy variables. A real request with most of these would leave loopback."""

import pytest

from application_connector.kube.errors import CredentialsError
from application_connector.kube.proxies import proxy_from_environment

PROXY = "http://proxy.test:3128"


@pytest.mark.parametrize(
    ("host", "exempting", "not_exempting"),
    [
        (
            "api.corp.test",
            ["*", "corp.test", ".corp.test", "*.corp.test", "API.corp.test"],
            ["orp.test", "api"],
        ),
        ("corp.test", ["corp.test", " a , corp.test ,"], [".corp.test", "*.corp.test", "a corp.test", ""]),
        ("corp.test", ["corp.test:443"], ["corp.test:6443", ":443", "0.0.0.0/0"]),
        ("corp.test:6443", ["corp.test", "corp.test:6443"], ["corp.test:443"]),
        ("192.0.2.1:6443", ["192.0.2.1", "192.0.2.1:6443", "192.0.2.7/24"], ["2.1", "192.0.2.1:1", "::/0"]),
        ("192.0.2.1", ["192.0.2.0/24"], ["192.0.2.0/255.255.255.0", "192.0.2.*"]),
        (
            "api.bücher.test",
            ["bücher.test", "*.BÜCHER.test:443", "xn--bcher-kva.test"],
            ["bucher.test", "ü..x"],
        ),
        ("[2001:db8::1]", ["2001:db8::/32", "2001:DB8:0::1", "[2001:db8::1]:443"], ["[2001:db8::1]:1"]),
    ],
)
def test_no_proxy(host, exempting, not_exempting):
    found = {
        entry: proxy_from_environment(f"https://{host}", {"HTTPS_PROXY": PROXY, "NO_PROXY": entry})
        for entry in exempting + not_exempting
    }
    assert found == dict.fromkeys(exempting) | dict.fromkeys(not_exempting, PROXY)


@pytest.mark.parametrize(
    ("server", "environment", "expected"),
    [
        ("https://api.test", {"HTTP_PROXY": PROXY, "ALL_PROXY": PROXY}, None),
        ("http://api.test", {"HTTP_PROXY": PROXY, "HTTPS_PROXY": "other.test"}, PROXY),
        ("https://api.test", {"HTTPS_PROXY": "", "https_proxy": "proxy.test:3128"}, PROXY),
        ("https://api.test", {"HTTPS_PROXY": PROXY, "no_proxy": "api.test"}, None),
        ("https://api.test", {"HTTPS_PROXY": PROXY, "no_proxy": "api.test", "NO_PROXY": "other"}, PROXY),
        *((f"https://{host}", {"HTTPS_PROXY": PROXY}, None) for host in ("localhost", "127.0.0.2", "[::1]")),
    ],
)
def test_which_variable_counts(server, environment, expected):
    assert proxy_from_environment(server, environment) == expected


@pytest.mark.parametrize("proxy", ["socks4://me:confidential@proxy.test", "me:confidential@proxy.test:port"])
def test_an_unusable_proxy_is_named_and_not_quoted(proxy):
    with pytest.raises(CredentialsError, match=r"^https_proxy is no") as refusal:
        proxy_from_environment("https://api.test", {"https_proxy": proxy})
    assert "confidential" not in str(refusal.value)
