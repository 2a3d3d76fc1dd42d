"""`catalog serve` as a process, under the account that the operator made for it."""

import json

import urllib3

from application_connector.catalog.records import SnapshotBuilder
from application_connector.module import refs
from application_connector.sandbox.catalog import ACCOUNT
from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.operator import Operator
from tests.harness.waiting import eventually


def service(title, *entries, description="About it"):
    """An entry is a name, or a dict of its fields."""
    entries = [{"name": each} if isinstance(each, str) else each for each in entries or [""]]
    texts = dict.fromkeys(("id", "name", "displayName", "providerDisplayName"), title)
    api = {"type": "API", "targetUrl": "https://backend.invalid"}
    return texts | {"description": description, "entries": [api | each for each in entries]}


def offering(name, *services, **spec):
    return refs.APPLICATION.named(name).new(spec={"services": list(services)} | spec)


def snapshot_of(*applications, domain=""):
    builder = SnapshotBuilder(domain)
    return builder.build(map(builder.draft, applications))


class Catalog(Operator):
    def __init__(self, cluster):
        super().__init__(cluster)
        self.name = self.name.replace("operator", "catalog")
        self.command, self.account = ("catalog", "serve"), ACCOUNT
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"

    def start(self, *flags, **options):
        return super().start(f"--bind-address={LOOPBACK}:{self.port}", *flags, **options)

    def get(self, path, method="GET", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return urllib3.request(method, self.url + path, headers=headers, retries=False, timeout=30)

    def records(self, query=""):
        response = self.get(f"/api/v1/metas?{query}")
        assert response.status == 200
        return [json.loads(line) for line in response.data.splitlines()]

    def wait_until_listening(self):
        eventually(lambda: self.probe("/healthz") == 200, give_up=self.raise_if_crashed)
        return self
