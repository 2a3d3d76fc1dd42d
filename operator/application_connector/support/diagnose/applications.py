"""Each Application: whether the gateway can find its APIs, and has what it needs to call them."""

import base64
from collections.abc import Iterator, Mapping

from pydantic import TypeAdapter, ValidationError

from application_connector import refs
from application_connector.api.routing import API, ENTRY_PORT, SERVICE_PORT, apis_of, routes
from application_connector.kube.objects import Object, Ref, dig
from application_connector.lifecycle.conditions import listing
from application_connector.support.diagnose.context import CheckContext
from application_connector.support.diagnose.results import CheckResult, CheckResults, Level, note, ok, problem

Secrets = Mapping[str, Object]

# The gateway takes a missing key for an empty one, and only the external system complains.
CREDENTIAL_KEYS = {
    "Basic": ("username", "password"),
    "OAuth": ("clientId", "clientSecret"),
    "OAuthWithCert": ("clientId", "crt", "key"),
    "CertificateGen": ("crt", "key"),
}
_OAUTH_TYPES = ("OAuth", "OAuthWithCert")
_PARAMETER_KEYS = ("headers", "queryParameters")
_PARAMETERS: TypeAdapter[object] = TypeAdapter(dict[str, list[str | None] | None] | None)


async def check_applications(context: CheckContext) -> CheckResults:
    applications, sound = await context.reader.list(refs.APPLICATION), 0
    for application in applications:
        results = judge_application(application, await context.reader.secrets())
        sound += all(result.level != Level.PROBLEM for result in results)
        for result in results:
            yield result
    yield ok(f"In order: {sound} of {len(applications)}" if applications else "There are none")


def judge_application(application: Object, secrets: Secrets) -> list[CheckResult]:
    apis, is_from_compass = apis_of(application), refs.is_from_compass(application)
    results = list(_judge_routes(apis, is_from_compass))
    for api in apis:
        results += _judge_secrets(api.entry, secrets)
    if dig(application, "spec", "skipVerify"):
        results.append(problem("TLS verification is off for its APIs", "set spec.skipVerify to false"))
    subject = f"{Ref.of(application)}{' (from Compass, so mend it there)' if is_from_compass else ''}"
    return [CheckResult(each.level, f"{subject}: {each.message}") for each in dict.fromkeys(results)]


def secrets_named(application: Object) -> set[str]:
    entries = [api.entry for api in apis_of(application)]
    named = [dig(each, "credentials", "secretName") for each in entries]
    return set(filter(None, named + [each.get("requestParametersSecretName") for each in entries]))


def _judge_routes(apis: list[API], is_from_compass: bool) -> Iterator[CheckResult]:
    for api in apis:
        if api.path(SERVICE_PORT) is None:
            yield problem(
                f"no path reaches the service {_title(api)}", "give its displayName an ASCII letter or digit"
            )
    for path, matches in routes(apis, SERVICE_PORT).items():
        if len(matches) == 1:
            continue
        services = list({id(api.service): _title(api) for api in matches}.values())
        if len(services) > 1:
            yield problem(
                f"the services {listing(services)} share the path {path}, where the gateway answers 400",
                "give them displayNames that differ in a letter or digit",
            )
        elif len(routes(matches, ENTRY_PORT)) < len(matches):
            yield problem(
                f"the gateway cannot tell the API entries of the service {services[0]} apart",
                f"give them names that differ in a letter or digit, and call them on port {ENTRY_PORT}",
            )
        elif not is_from_compass:
            yield note(f"{path} matches several API entries; call {path}/<entry> on port {ENTRY_PORT}")


def _judge_secrets(entry: Object, secrets: Secrets) -> Iterator[CheckResult]:
    # The runtime agent writes an empty block for an API without credentials.
    if any((credentials := entry.get("credentials") or {}).values()):
        yield from _judge_credentials(credentials, secrets)
    if name := entry.get("requestParametersSecretName"):
        if name in secrets:
            yield from _judge_parameters(secrets[name])
        else:
            yield _missing(name, "create it, or remove requestParametersSecretName")


def _judge_credentials(credentials: Object, secrets: Secrets) -> Iterator[CheckResult]:
    type_, name = credentials.get("type", ""), credentials.get("secretName", "")
    if type_ not in CREDENTIAL_KEYS:
        yield problem(
            f"the gateway does not know the credentials type {type_!r}, and sends none",
            f"use one of {', '.join(CREDENTIAL_KEYS)}",
        )
        return
    keys = list(CREDENTIAL_KEYS[type_])
    if not name:
        yield problem(f"its {type_} credentials name no Secret", "set credentials.secretName")
    elif name not in secrets:
        yield _missing(name, f"create it with the keys {listing(keys)}")
    elif missing := [key for key in keys if not dig(secrets[name], "data", key)]:
        remedy = f"give it {listing(keys)}, as {type_} needs"
        yield problem(f"{refs.module_secret(name)} lacks {listing(missing)}", remedy)
    if type_ in _OAUTH_TYPES:
        if not credentials.get("authenticationUrl"):
            yield problem(f"its {type_} credentials have no token URL", "set credentials.authenticationUrl")
        if name in secrets:
            yield from _judge_parameters(secrets[name])


def _judge_parameters(secret: Object) -> Iterator[CheckResult]:
    for key in _PARAMETER_KEYS:
        try:
            if value := dig(secret, "data", key):
                _PARAMETERS.validate_json(base64.b64decode(value))
        except ValidationError:
            yield problem(
                f"the gateway cannot read the key {key} of {Ref.of(secret)}",
                'write it as JSON, such as {"name": ["value"]}',
            )


def _title(api: API) -> str:
    return repr(api.service.get("displayName", ""))


def _missing(secret: str, remedy: str) -> CheckResult:
    return problem(f"{refs.module_secret(secret)} does not exist", remedy)
