"""Secrets as the API server would give them, at a fixed time."""

from datetime import UTC, datetime, timedelta

from application_connector.pki import issuing

NOW = datetime(2030, 1, 1, tzinfo=UTC)
DOMAIN = "example.com"
HOST = "gateway.example.com"
DAY = timedelta(days=1)


def secret(**texts):
    return {"data": issuing.encode_data(texts)}


def pair(hosts=(HOST,), age=DAY, lifetime=90 * DAY):
    return issuing.issue(hosts, common_name="test", not_before=NOW - age, lifetime=lifetime)


def tls_secret(*arguments, with_ca=False, **options):
    made = pair(*arguments, **options)
    return {"data": made.secret_data(ca=made if with_ca else None)}
