"""A hub and its clusters, each process under its real account. Fixtures: tests/fixtures/fleet.py."""

import asyncio
import json

from application_connector.api import names as module
from application_connector.fleet import names
from application_connector.fleet.enrolment import Enrolment
from application_connector.fleet.setup import access, installing, membership
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import dig
from application_connector.module import refs
from application_connector.sandbox.simulator import new_condition
from tests.harness.api import Api
from tests.harness.audit import _request
from tests.harness.go_manager import data_crds
from tests.harness.module import Module
from tests.harness.operator import Operator
from tests.harness.waiting import TIMEOUT, eventually, eventually_passes

QUICK = {"APPLICATION_CONNECTOR_HEARTBEAT_SECONDS": "1", "APPLICATION_CONNECTOR_RETRY_SECONDS": "1"}


def as_admin(cluster, work):
    """Runs `work(client)` to its end."""

    async def connected():
        async with Client(Credentials(cluster.kubeconfig), names.FIELD_MANAGER) as client:
            return await work(client)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(connected())


def requests_by(account, cluster, since=0):
    """What an account has asked of a cluster since a `cluster.mark()`."""
    user = f"system:serviceaccount:{account.namespace}:{account.name}"
    with cluster.plane.audit_log.open("rb") as log:
        log.seek(since)
        entries = [json.loads(line) for line in log if line.startswith(b'{"kind"') and line.endswith(b"}\n")]
    begun = {entry["auditID"] for entry in entries if entry["stage"] == "RequestReceived"}
    latest = {each["auditID"]: each for each in entries if each["user"]["username"] == user}
    return [_request(entry) for key, entry in latest.items() if key in begun]


class Process(Operator):
    """`fleet hub` or `fleet sync`, with an Operator's start, stop, kill, restart, log, probe and metric."""

    def __init__(self, cluster, command, account):
        super().__init__(cluster)
        self.name = self.name.replace("operator", command)
        self.command, self.account = ("fleet", command), account
        self._cluster, self._began = cluster, cluster.plane.audit_log.stat().st_size

    def start(self, *arguments, env=None, **options):
        return super().start(*arguments, env=QUICK | (env or {}), **options)

    def forget_token(self):
        self._kubeconfigs = {}

    def requests(self, since=None):
        """Of its own cluster, since a `cluster.mark()` or the test's start."""
        return requests_by(self.account, self._cluster, self._began if since is None else since)

    def writes(self, since=None):
        return [request for request in self.requests(since) if request.is_write]


class Member:
    """A cluster of the fleet: `.cluster` is an admin's view, `.module` its ApplicationConnector."""

    def __init__(self, fleet, name, cluster):
        self.fleet, self.name, self.cluster = fleet, name, cluster
        self.namespace = names.cluster_namespace(name)
        self.syncer = Process(cluster, "sync", access.SYNCER_ACCOUNT)
        self.operator = Operator(cluster)
        self.module = Module(cluster, self.operator)

    def join(self, *, allow=(), hub_url=None, **labels):
        """Starts nothing. `hub_url` may be that of a Relay(fleet.hub)."""
        options = membership.JoinOptions(self.name, [f"{k}={v}" for k, v in labels.items()], allow, hub_url)
        hub = Credentials(self.fleet.hub.kubeconfig)
        as_admin(self.cluster, lambda client: membership.join(client, hub, options))
        self.syncer.forget_token()
        self.syncer.kubeconfig()
        return self

    def start(self, *, operator=False, **joining):
        """Installs the module, joins, and starts the syncer. Without an operator, see `report`."""
        if operator:
            self.start_operator()
        else:
            self.install_without_operator()
        self.join(**joining).syncer.start()
        return self

    def start_operator(self):
        """Returns at once; `module.wait_until_settled()` waits."""
        self.cluster.install_istio()
        self.cluster.install_cert_manager()
        self.cluster.set_shoot_domain()
        self.module.create()
        self.operator.start()

    def install_without_operator(self):
        self.cluster.install(data_crds({}))
        self.module.create()
        self.report()

    def report(self, state="Ready"):
        """Stands in for the operator, for the present generation only."""
        resource = self.module.get()
        generation = {"observedGeneration": resource["metadata"]["generation"]}
        ready = new_condition(resource, "Ready", state == "Ready", reason="Test", message=state, **generation)
        status = {"state": state, "served": "True", "conditions": [ready], **generation}
        self.cluster.patch(self.module.ref, {"status": status}, subresource="status")

    def label(self, **labels):
        """None removes one."""
        self.fleet.hub.patch(names.CLUSTER.named(self.name), {"metadata": {"labels": labels}})

    def record(self):
        return self.fleet.hub[names.CLUSTER.named(self.name)]

    def enrolment(self):
        return Enrolment.from_secret(self.cluster[names.ENROLMENT])

    def on_hub(self):
        """The hub, as this cluster's present token sees it."""
        return Api(self.fleet.hub.plane.write_kubeconfig(self.namespace, self.enrolment().token.value))

    def assignment(self, policy):
        """Or None."""
        return self.fleet.hub.get(names.ASSIGNMENT.named(policy, self.namespace))

    def items(self, policy):
        """Such as {"Application/erp": {"state": ..., "reason": ...}}; empty until the spec is answered."""
        found = self.assignment(policy)
        if not found or dig(found, "status", "observedGeneration") != found["metadata"]["generation"]:
            return {}
        return {each["item"]: each for each in found["status"].get("items", [])}

    def wait_for_item(self, policy, item, state="Applied", timeout=TIMEOUT):
        def has_state():
            items = self.items(policy)
            assert dig(items, item, "state") == state, items
            return items[item]

        return self.fleet.eventually(has_state, timeout)

    def setting(self, path):
        return dig(self.module.get(), "spec", *path.split("."))

    def application(self, name):
        """Or None."""
        return self.cluster.get(refs.APPLICATION.named(name))

    def secret(self, name):
        """In kyma-system, or None."""
        return self.cluster.get(kinds.SECRET.named(name, module.NAMESPACE))


class Fleet:
    """The hub is initialised; nothing has joined, and no process runs."""

    def __init__(self, hub, **clusters):
        self.hub = hub
        self.controller = Process(hub, "hub", access.CONTROLLER_ACCOUNT)
        self.members = [Member(self, name, cluster) for name, cluster in clusters.items()]
        for member in self.members:
            setattr(self, member.name, member)

    @property
    def processes(self):
        return [self.controller, *(each for m in self.members for each in (m.syncer, m.operator))]

    def eventually(self, check, timeout=TIMEOUT):
        """Gives up as soon as a process has crashed."""
        return eventually(check, timeout, give_up=self._raise_if_crashed)

    def eventually_passes(self, assertions, timeout=TIMEOUT):
        eventually_passes(assertions, timeout, give_up=self._raise_if_crashed)

    def _raise_if_crashed(self):
        for process in self.processes:
            process.raise_if_crashed()

    def apply_policy(self, name, **spec):
        """The whole spec. It selects every cluster unless it has a clusterSelector."""
        return self.hub.apply(policy_ref(name).new(spec={"clusterSelector": {}} | spec))

    def patch_policy(self, name, **changes):
        return self.hub.patch(policy_ref(name), {"spec": changes})

    def delete_policy(self, name):
        self.hub.delete(policy_ref(name))

    def policy(self, name):
        return self.hub[policy_ref(name)]

    def wait_for_policy(self, name, state="Complete", timeout=TIMEOUT):
        """The status, once the current generation has this state."""

        def has_state():
            policy = self.policy(name)
            status = policy["status"]
            assert (status["observedGeneration"], status["state"]) == (
                policy["metadata"]["generation"],
                state,
            ), status
            return status

        return self.eventually(has_state, timeout)

    def secret(self, name, **texts):
        """One that policies can list."""
        return self.hub.secret(name, names.HUB_NAMESPACE, **texts)


def policy_ref(name):
    return names.POLICY.named(name, names.HUB_NAMESPACE)


def initialise(hub):
    as_admin(hub, installing.init)
