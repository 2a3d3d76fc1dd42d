"""The Secrets with which images are pulled. A pod runs without them until it lands on a new node."""

from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.diagnose.manager import MANAGER
from application_connector.commands.shared.findings import Findings, ok, problem
from application_connector.kube.objects import dig
from application_connector.module import refs

# The kubelet ignores every other type.
_TYPES = ("kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg")


async def check_pull_secrets(context: CheckContext) -> Findings:
    # Also from the Deployments, since lifecycle-manager, a patch or a preserved field may add one.
    origins: dict[str, str] = {}
    for ref in (MANAGER, *context.observed.workload_refs):
        pod = dig(await context.reader.get(ref), "spec", "template", "spec", default={})
        origins |= {each.get("name"): str(ref) for each in pod.get("imagePullSecrets", [])}
    if context.spec:
        origins |= dict.fromkeys(context.spec.images.pull_secrets, "spec.images.pullSecrets")

    for name in sorted(filter(None, origins)):
        ref = refs.module_secret(name)
        create = f"`kubectl -n {ref.namespace} create secret docker-registry {name}`"
        if (secret := await context.reader.get(ref)) is None:
            yield problem(
                f"{ref}, a pull Secret of {origins[name]}, does not exist, so no private image is pulled",
                f"make it with {create}, or stop naming it",
            )
        elif secret["type"] not in _TYPES:
            yield problem(
                f"{ref}, a pull Secret of {origins[name]}, has the type {secret['type']}, which the kubelet "
                "ignores",
                f"delete it, and make it with {create}",
            )
        else:
            yield ok(f"{ref} is a pull Secret")
