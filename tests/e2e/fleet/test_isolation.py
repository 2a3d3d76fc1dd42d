"""What a cluster's token can do on the hub."""

from application_connector.fleet import names
from application_connector.fleet.setup import access
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from tests.harness.api import Api, RefusedError
from tests.harness.fleet import policy_ref
from tests.harness.program import program
from tests.harness.waiting import eventually

LABEL = {"metadata": {"labels": {"env": "mine"}}}
TOKEN_REQUEST = {"spec": {"expirationSeconds": 600}}


def answer(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except RefusedError as error:
        return error.status
    return 200


def test_a_token_reaches_only_its_own_cluster_and_dies_when_that_leaves(fleet):
    hub, alpha, beta = fleet.hub, fleet.alpha, fleet.beta
    fleet.controller.start()
    alpha.start(env="prod")
    beta.start(env="prod")
    fleet.secret("erp-oauth", clientId="a")
    fleet.apply_policy("base", secrets=["erp-oauth"])
    for member in fleet.members:
        member.wait_for_item("base", "Secret/erp-oauth")
    token = alpha.on_hub()

    def belongings(member):
        return [
            names.CLUSTER.named(member.name),
            names.ASSIGNMENT.named("base", member.namespace),
            kinds.SECRET.named("erp-oauth", member.namespace),
            kinds.NAMESPACE.named(member.namespace),
            kinds.ROLE.named(names.SYNCER, member.namespace),
            names.syncer_account(member.name),
        ]

    own = belongings(alpha)
    foreign = [
        *belongings(beta),
        names.heartbeat("beta"),
        policy_ref("base"),
        kinds.SECRET.named("erp-oauth", names.HUB_NAMESPACE),
    ]
    for ref in own[:3]:
        assert token.list(ref.kind, ref.namespace, fields=f"metadata.name={ref.name}")

    answers = {}
    for ref in foreign:
        by_name = f"metadata.name={ref.name}"
        answers[ref, "get"] = answer(token.get, ref)
        answers[ref, "list"] = answer(token.list, ref.kind, ref.namespace)
        answers[ref, "list by name"] = answer(token.list, ref.kind, ref.namespace, fields=by_name)
        answers[ref, "list everywhere"] = answer(token.list, ref.kind, fields=by_name)
        watch = {"watch": "true", "timeoutSeconds": 1, "fieldSelector": by_name}
        answers[ref, "watch"] = answer(token.request, "GET", ref.kind.path(ref.namespace), **watch)
        answers[ref, "status"] = answer(token.replace, hub[ref], subresource="status")
    for ref in own + foreign:
        answers[ref, "label"] = answer(token.patch, ref, LABEL)
        answers[ref, "update"] = answer(token.replace, hub[ref])
        answers[ref, "create"] = answer(token.create, ref.kind.named("new", ref.namespace).new())
        answers[ref, "delete"] = answer(token.delete, ref)
    for account in (names.syncer_account("beta"), kinds.SERVICE_ACCOUNT.named("default", alpha.namespace)):
        answers[account, "token"] = answer(token.request, "POST", f"{account.path}/token", TOKEN_REQUEST)
    assert {attempt: status for attempt, status in answers.items() if status != 403} == {}

    # A write of its own status is granted, and carries no spec and no label along.
    for ref, spec in ((own[0], {"clusterUID": "other"}), (own[1], {"revision": "other"})):

        def write_status(ref=ref, spec=spec):
            live = hub[ref]
            changed = {"metadata": live["metadata"] | LABEL["metadata"], "spec": live["spec"] | spec}
            return live, token.replace(live | changed, subresource="status")

        before, after = eventually(write_status)
        assert (after["spec"], after["metadata"].get("labels")) == (
            before["spec"],
            before["metadata"].get("labels"),
        )

    controller = Api(fleet.controller.kubeconfig())
    assert [answer(controller.list, kinds.SECRET, where) for where in ("", "kube-system")] == [403, 403]

    left = program("fleet", "leave", "alpha", "--hub-kubeconfig", hub.kubeconfig, on=alpha.cluster)
    assert left.returncode == 0, left.stderr
    assert answer(token.list, kinds.SECRET, alpha.namespace) in (401, 403)
    # The API server remembers for ten seconds whom a token stands for.
    eventually(lambda: answer(token.request, "GET", "/version") == 401)
    assert [ref for ref in map(Ref.of, access.member_access("alpha")) if ref in hub] == []
    assert beta.on_hub().list(names.ASSIGNMENT, beta.namespace)


def test_a_name_whose_record_was_deleted_by_hand_passes_on_without_its_tokens(small_fleet):
    alpha, account = small_fleet.alpha.join(), names.syncer_account("alpha")
    old = alpha.on_hub()
    small_fleet.hub.delete(names.CLUSTER.named("alpha"))
    alpha.join()
    assert answer(old.request, "POST", f"{account.path}/token", TOKEN_REQUEST) == 401
    assert answer(alpha.on_hub().request, "POST", f"{account.path}/token", TOKEN_REQUEST) == 200
