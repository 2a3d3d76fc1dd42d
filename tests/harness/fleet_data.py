"""What policies hold, and what tests look for in a fleet's clusters."""

import base64

from application_connector.fleet import names
from application_connector.kube.objects import Ref, dig
from tests.harness.users_data import application


def listed(name, secret=None, **spec):
    """An Application as a policy lists it."""
    spec = application(name, **spec)["spec"]
    del spec["encodeUrl"]  # So that the cluster has a default to add.
    if secret:
        spec["services"][0]["entries"][0]["credentials"] = {"type": "Basic", "secretName": secret}
    return {"name": name, "spec": spec}


def gateway(**settings):
    return {"appGateway": settings}


def annotate_keep_local(cluster, ref, value):
    cluster.patch(ref, {"metadata": {"annotations": {names.KEEP_LOCAL_ANNOTATION: value}}})


def password(secret):
    return base64.b64decode(dig(secret, "data", "password", default="")).decode()


def is_synced(obj):
    return names.has_label(obj, names.SYNCED_LABEL)


def uids(*objects):
    return {Ref.of(each): each["metadata"]["uid"] for each in objects}


def link_problem(member):
    """Empty while the syncer is in touch with the hub; None before its first attempt."""
    return dig(member.cluster.get(names.LINK_STATE), "data", "problem")


def wait_for_beats(member, count=2):
    """So many more heartbeats, each of which ends a whole exchange with the hub."""
    lease, seen = names.heartbeat(member.name), set()
    member.fleet.eventually(
        lambda: seen.add(dig(member.fleet.hub[lease], "spec", "renewTime")) or len(seen) > count
    )
