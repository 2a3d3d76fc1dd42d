import io
import json

import pytest

from application_connector.api import names
from application_connector.api.spec import parse_spec
from application_connector.commands.history.plan import other_writers, plan_rollback, restored_spec
from application_connector.commands.history.view import history_json, history_screen, rollback_lines
from application_connector.errors import ExplainedError
from application_connector.fleet import names as fleet
from application_connector.module import refs
from application_connector.module.revisions.revision import (
    RevisionData,
    StoredRevision,
    revision_ref,
    source_of,
)
from application_connector.screen import Screen

A, B, C = ({"appGateway": {"logLevel": level}} for level in ("warn", "debug", "error"))
PAUSED = {"rollout": {"paused": True}}


def revision(number, spec, *, ready=True, version="3", image="gateway:1"):
    pod = {"spec": {"containers": [{"name": names.GATEWAY, "image": image}]}}
    source = source_of(spec and parse_spec(spec), version + image)
    objects = [refs.GATEWAY.new(spec={"template": pod})]
    data = RevisionData.of(objects, digest=f"d{number}", source=source, version=version, spec=spec)
    at = "2030-01-01T00:00:00Z" if ready else None
    return StoredRevision(revision_ref(data.digest, source), number, number if ready else None, at, data)


def resource(spec, reason="Ready", observed=2):
    past = {"generation": 1, "version": "3", "appliedAt": "2030-01-01T00:00:00Z", "outcome": "", "reason": ""}
    ready = {
        "type": "Ready",
        "status": "False",
        "reason": reason,
        "message": "",
        "observedGeneration": observed,
    }
    status = {
        "state": "Ready",
        "served": "True",
        "version": "3",
        "history": [past | {"revision": "gone"}],
        "conditions": [ready | {"lastTransitionTime": past["appliedAt"]}],
    }
    return {"metadata": {"generation": 2}, "spec": spec, "status": status}


def patch(kind, value="x"):
    return {
        "target": {"kind": kind, "name": "n"},
        "operations": [{"op": "add", "path": "/a", "value": value}],
    }


def shown(*parts):
    Screen(page := io.StringIO()).show(*parts)
    return page.getvalue()


def screen(*revisions):
    return shown(history_screen(history_json(revisions)))


TWO = [revision(2, B), revision(1, A)]
TARGETS = {
    "an edit that went well": (resource(B), TWO, None, 1),
    "a failing edit": (resource(C), [revision(3, C, ready=False), *TWO], None, 2),
    "an automatic rollback": (resource(C, "RolledBack"), TWO, None, 2),
    "again, before the status follows": (resource(B, "RolledBack", observed=1), TWO, None, 1),
    "a pause with a waiting change": (resource(C | PAUSED), TWO, None, 2),
    "a pause alone": (resource(B | PAUSED), TWO, None, 1),
    "twice in a row": (resource(A), [revision(3, A), revision(2, B)], None, 2),
    "twice before the operator acts": (resource(A), TWO, None, 2),
    "an invalid spec": (resource({"unknown": 1}), TWO, None, 2),
    "an upgrade that went well": (resource(B), [revision(3, B, version="4"), *TWO], None, 1),
    "a number": (resource(C), TWO, "1", 1),
    "a digest": (resource(C), TWO, "d1", 1),
}


@pytest.mark.parametrize(("present", "revisions", "to", "number"), TARGETS.values(), ids=TARGETS)
def test_the_target(present, revisions, to, number):
    assert plan_rollback(present, revisions, to).target.number == number


LATER = StoredRevision(TWO[1].ref, 1, 1, "", TWO[1].data.model_copy(update={"spec": {"later": 1}}))
REFUSALS = {
    "none stored": (resource(A), [], None, "nothing to roll back to"),
    "only the present one": (resource(A), TWO[1:], None, "nothing to roll back to"),
    "none was Ready": (resource(B), [revision(1, A, ready=False)], None, "nothing to roll back to"),
    "a failing upgrade": (resource(B), [revision(3, B, ready=False, image="g:2"), *TWO], None, "new release"),
    "an upgrade that was rolled back": (resource(B, "RolledBack"), TWO, None, "new release"),
    "an unknown spec": (resource(B), [TWO[0], revision(1, None)], None, "revision 1 is unknown"),
    "a later release's spec": (resource(B), [TWO[0], LATER], "1", "not valid for this program"),
    "only in the status": (resource(B), TWO, "gone", "in status.history, but"),
    "no such number": (resource(B), TWO, "7", "No revision '7'"),
    "an empty one": (resource(B), TWO, "", "No revision ''"),
}


@pytest.mark.parametrize(("present", "revisions", "to", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal(present, revisions, to, words):
    with pytest.raises(ExplainedError) as refusal:
        plan_rollback(present, revisions, to)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "kept",
    [
        {"domainName": "example.com"},
        {"additionalDomains": ["example.com"]},
        {"clientTrust": {"secretNames": ["ca"]}},
        {"tls": {"secretName": "mine"}},
        {"tls": {"issuerRef": {"name": "mine"}}},
        {"patches": [patch("Certificate"), patch("Issuer")]},
        {"suspend": True},
        {"deletionPolicy": "Purge"},
        PAUSED,
    ],
    ids=str,
)
def test_what_is_kept_neither_goes_nor_comes_back(kept):
    assert restored_spec(B | kept, A) == A | kept
    assert restored_spec(B, A | kept) == A


def test_the_rest_of_tls_and_of_the_patches_comes_back():
    present = {"tls": {"secretName": "new"}, "patches": [patch("Certificate", "new"), patch("Service")]}
    earlier = {
        "tls": {"issuerRef": {"name": "old"}, "minVersion": "1.3"},
        "patches": [patch("Certificate"), patch("Deployment")],
    }
    assert restored_spec(present, earlier) == {
        "tls": {"secretName": "new", "minVersion": "1.3"},
        "patches": [patch("Deployment"), patch("Certificate", "new")],
    }
    assert restored_spec(present, present) == present
    assert restored_spec({"patches": [patch("Certificate")]}, earlier)["patches"] == earlier["patches"]


NOTES = {
    "nothing": (B | {"suspend": False}, TWO, None),
    "a kept field": (B | {"domainName": "example.com"}, TWO, "never changes it: spec.domainName."),
    "another release": (B, [TWO[0], revision(1, A, version="2")], "rendered by release 2"),
    "other default images": (B, [TWO[0], revision(1, A, image="gateway:0")], "other default images"),
    "suspended": (B | {"suspend": True}, TWO, "until you set spec.suspend to false"),
    "paused": (B | PAUSED, TWO, "stay at revision 2 until"),
    "paused at the target": (B | PAUSED, TWO[1:], "never changes it: spec.rollout.paused."),
    "still invalid": (B | {"deletionPolicy": "Other"}, TWO, "still invalid"),
}


@pytest.mark.parametrize(("spec", "revisions", "last"), NOTES.values(), ids=NOTES)
def test_what_a_rollback_says(spec, revisions, last):
    lines = list(rollback_lines(plan_rollback(resource(spec), revisions, "1"), dry_run=False))
    assert lines[:2] == ["Wrote the spec of revision 1 (d1):", "  spec.appGateway.logLevel: debug -> warn"]
    assert last in lines[-1] if last else len(lines) == 2


def test_a_change_of_the_domain_is_not_skipped_to_undo_an_older_edit():
    moved = B | {"domainName": "example.com"}
    plan = plan_rollback(resource(moved), [revision(3, moved), *TWO], None)
    assert (plan.target.number, plan.spec, plan.kept) == (2, None, ["spec.domainName"])


CHANGES = {
    "a setting": (revision(2, B), "spec.appGateway.logLevel: warn -> debug"),
    "a release": (revision(2, A, version="4"), "release: 3 -> 4"),
    "a default image": (
        revision(2, A, image="gateway:2"),
        f"image of {names.GATEWAY}: gateway:1 -> gateway:2",
    ),
    "a chosen image": (
        revision(2, {"appGateway": A["appGateway"] | {"image": "mine:1"}}, image="mine:1"),
        "spec.appGateway.image: unset -> mine:1",
    ),
    "a control": (revision(2, A | PAUSED), "No setting or image has changed."),
}


@pytest.mark.parametrize(("later", "change"), CHANGES.values(), ids=CHANGES)
def test_what_history_shows(later, change):
    _, applied, oldest = (" ".join(line.split()) for line in screen(later, TWO[1]).splitlines())
    assert applied == f"2 (applied) d2 {later.data.version} 2030-01-01T00:00:00Z {change}"
    assert oldest.startswith("1 d1 3 ")


def test_credentials_are_hidden_and_text_stays_text():
    def spec(value):
        block = {
            "env": [{"name": "PIN", "value": value}],
            "podAnnotations": {"a": value},
            "podLabels": {"b": value},
        }
        block["podAnnotations"]["cert-manager.io/note"] = f"[red]\x1b[2J{len(value)}"
        return {"appGateway": block, "patches": [patch("Deployment", f"{value}-patched")]}

    revisions = [revision(3, spec("Zq7marker-new")), revision(2, spec("Zq7marker")), revision(1, {})]
    plan = plan_rollback(resource(revisions[0].data.spec), revisions, None)
    for text in (screen(*revisions), shown(*rollback_lines(plan, dry_run=True))):
        assert "Zq7" not in text + json.dumps(history_json(revisions))
        assert "\x1b" not in text
        assert "[red] [2J13" in text
        assert "spec.appGateway.env[PIN]: changed" in text
        assert "spec.patches[Deployment n]: changed" in text


def managed_by(manager):
    return {"managedFields": [{"manager": manager}]}


FLUX = {"labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}}
WRITERS = [
    (managed_by("kubectl-edit") | {"labels": {"app.kubernetes.io/instance": "any"}}, [], None),
    ({"labels": {"operator.kyma-project.io/managed-by": "kyma"}}, [], None),
    (FLUX, [], "Flux"),
    (managed_by("kustomize-controller"), [], "Flux"),
    (FLUX | {"annotations": {"kustomize.toolkit.fluxcd.io/reconcile": "disabled"}}, [], None),
    (FLUX | {"annotations": {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}}, [], None),
    ({"labels": {"helm.toolkit.fluxcd.io/name": "module"}}, [], "HelmRelease"),
    ({"annotations": {"argocd.argoproj.io/tracking-id": "any"}}, [], "Argo CD"),
    (managed_by("argocd-controller"), [], "Argo CD"),
    ({"ownerReferences": [{"kind": "AppliedManifestWork"}]}, [], "Open Cluster Management"),
    (managed_by("kubectl-client-side-apply"), [], "kubectl apply"),
    ({}, ["appGateway.env"], "The fleet will write spec.appGateway.env again"),
    (managed_by(fleet.FIELD_MANAGER), ["appGateway.logLevel"], None),
    (managed_by(fleet.FIELD_MANAGER), None, "may write them again"),
    ({}, None, None),
]


@pytest.mark.parametrize(("metadata", "synced", "words"), WRITERS)
def test_who_will_write_the_spec_again(metadata, synced, words):
    found = other_writers({"metadata": metadata}, ["spec.appGateway.env[PIN]"], synced)
    assert [words in each for each in found] == ([True] if words else [])
