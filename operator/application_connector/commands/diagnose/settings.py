"""Two optional settings: who may reach the validator, and which CAs the gateway trusts."""

from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, from_condition, needs, note, ok, problem
from application_connector.module import refs
from application_connector.module.dependencies import NO_AUTHORIZATION_POLICIES, istio_condition
from application_connector.module.trusted_cas import config_map_of, digest_or_problem


async def check_ingress_only(context: CheckContext) -> Findings:
    if context.spec is None:
        return
    version = context.facts.istio_security_version
    if not context.spec.app_conn_validator.ingress_only:
        yield note(
            "The module does not keep other pods from sending events as any Application; unless your own "
            "workloads call the validator directly, set spec.appConnValidator.ingressOnly to true"
        )
    elif not istio_condition(context.facts).status:
        yield needs("Istio")
    elif version is None:
        yield from_condition(NO_AUTHORIZATION_POLICIES)
    elif await context.reader.get(policy := refs.ingress_only_policy(version)):
        yield ok(f"{policy} exists")
    else:
        yield problem(
            f"{policy} does not exist, so any pod can reach the validator", "a leading operator restores it"
        )


async def check_trusted_cas(context: CheckContext) -> Findings:
    if context.spec and (source := context.spec.app_gateway.trusted_cas):
        ref = config_map_of(source)
        found = digest_or_problem(source, await context.reader.get(ref))
        yield (
            ok(f"{ref} has certificates under {source.key}")
            if isinstance(found, str)
            else from_condition(found)
        )
