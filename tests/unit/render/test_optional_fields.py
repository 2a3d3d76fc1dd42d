"""minVersion, trustedCAs, cacheTTL and ingressOnly, from the spec to the rendered objects."""

import pytest

from application_connector.api.spec import InvalidSpecError, parse_spec

CACHES = ("ACM_GATEWAY_APPCACHE_RETENTION", "ACM_GATEWAY_SECRETCACHE_RETENTION")
CAS = {"configMapName": "123", "key": "true"}


def test_a_version_without_quotes_is_shown_with_them():
    with pytest.raises(InvalidSpecError, match=r'is 1\.3, but must be one of "1\.2", "1\.3"'):
        parse_spec({"tls": {"minVersion": 1.3}})


def test_zero_is_refused_since_the_gateway_takes_it_for_no_expiry():
    with pytest.raises(InvalidSpecError, match=r"cacheTTL .* above 0s"):
        parse_spec({"appGateway": {"cacheTTL": "0s"}})


@pytest.mark.parametrize(
    ("variable", "field"),
    [*((name, {"cacheTTL": "5s"}) for name in CACHES), ("SSL_CERT_DIR", {"trustedCAs": CAS})],
)
def test_env_may_set_a_variable_unless_its_field_is_set_too(variable, field):
    env = {"env": [{"name": variable, "value": "1m"}]}
    parse_spec({"appGateway": env})
    with pytest.raises(InvalidSpecError, match=f"must not have both {next(iter(field))} and .*{variable}"):
        parse_spec({"appGateway": env | field})
