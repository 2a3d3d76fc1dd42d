import asyncio

from application_connector.api import names
from application_connector.commands.diagnose.chain import walk
from application_connector.commands.diagnose.context import check_context
from application_connector.commands.shared.cached_reader import CachedReader
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from tests.harness.waiting import eventually_passes

MANAGER = kinds.DEPLOYMENT.named(names.MANAGER, names.NAMESPACE)


def remarks(cluster, level="problem"):
    async def diagnose():
        async with Client(Credentials(cluster.kubeconfig)) as client:
            return await walk(await check_context(CachedReader(client)))

    checks = asyncio.run(diagnose()).checks
    found = {name: " ".join(r.message for r in each if r.level == level) for name, each in checks.items()}
    return {name: text for name, text in found.items() if text}


def expect(cluster, level="problem", **words):
    """Exactly these checks have remarks of that level, with these words."""

    def holds():
        found = {name.replace("-", "_"): text for name, text in remarks(cluster, level).items()}
        assert found.keys() == words.keys(), found
        assert all(words[name] in found[name] for name in words), found

    eventually_passes(holds)
