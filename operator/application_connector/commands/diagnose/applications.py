"""Each Application, by the rules that the operator applies too."""

from application_connector.api.problems import Severity
from application_connector.applications.index import judge_all
from application_connector.applications.rules import Verdict
from application_connector.applications.secrets import KnownSecrets, secret_names
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Finding, Findings, Level, ok
from application_connector.errors import sentence
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, by_name
from application_connector.module import refs


async def check_applications(context: CheckContext) -> Findings:
    applications, secrets = await context.reader.list(refs.APPLICATION), KnownSecrets()
    if named := {name for each in applications for name in secret_names(each.get("spec"))}:
        try:
            found = await context.reader.secrets()
            secrets = KnownSecrets.of({name: found[name] for name in named & found.keys()})
        except KubeError as error:
            yield Finding(Level.UNKNOWN, f"Their Secrets are not checked: {sentence(error)}")
    verdicts, sound = judge_all(applications, secrets, context.now), 0
    for name, application in by_name(applications).items():
        results = results_of(application, verdicts[name])
        sound += all(each.level == Level.NOTE for each in results) and not verdicts[name].unchecked_secrets
        for result in results:
            yield result
    yield ok(f"In order: {sound} of {len(applications)}" if applications else "There are none")


def results_of(application: Object, verdict: Verdict) -> list[Finding]:
    owner = " (from Compass, so fix it there)" if refs.is_from_compass(application) else ""
    return [
        Finding(
            Level.NOTE if each.severity == Severity.NOTE else Level.PROBLEM,
            f"{Ref.of(application)}{owner}: {each.message} ({each.reason})",
        )
        for each in verdict.distinct
    ]
