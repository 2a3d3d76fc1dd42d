"""An install and a spec edit, beside Helm doing the same with the same objects."""

import asyncio
import os
import subprocess
import time
from statistics import median

from application_connector.api import names
from application_connector.api.reasons import CertificateSource
from application_connector.api.spec import Spec
from application_connector.kube.objects import Ref
from application_connector.render.certificates import certificate_objects
from application_connector.render.context import RenderContext
from application_connector.render.documents import dump_documents
from application_connector.render.helm import Helm
from application_connector.render.renderer import Renderer
from benchmarks.rig import Row, answered_at, furnish, ratio_row, timed
from tests.harness.waiting import eventually

ROUNDS = 7
# Looking while the work is under way would take the CPU from it.
UNDISTURBED_SECONDS = 1


def measure(rig):
    module = rig.connector()
    objects = asyncio.run(Renderer(Helm()).render(Spec(), RenderContext(module.domain)))
    objects += certificate_objects(CertificateSource.CERT_MANAGER, None, module.domain)
    chart = write_chart(module.cluster.plane.workspace.directory / "chart", objects)
    helms = {"Helm 4": rig.programs.helm, "Helm 3": rig.programs.helm3}

    ours, theirs = [], {name: [] for name in helms}
    for _ in range(ROUNDS):
        ours.append(with_operator(module, objects))
        for name, helm in helms.items():
            theirs[name].append(with_helm(module.cluster, helm, chart))

    def beside_the_faster_helm(work, column, command, at_most):
        name = min(theirs, key=lambda name: median(each[column] for each in theirs[name]))
        baseline = [each[column] for each in theirs[name]]
        return ratio_row(work, [each[column] for each in ours], f"{command} ({name})", baseline, at_most)

    most_writes = max(each[2] for each in ours)
    return [
        beside_the_faster_helm(
            f"CR created until {len(objects)} objects are applied", 0, "helm upgrade --install", 0.5
        ),
        beside_the_faster_helm("Spec edit until the Deployment has it", 1, "helm upgrade", 0.25),
        Row("Objects written for that edit", str(most_writes), "", str(most_writes), "1", most_writes == 1),
    ]


def with_operator(module, objects):
    cluster, operator = module.cluster, module.operator
    start_over(cluster)
    operator.start().wait_until_ready()
    eventually(lambda: operator.metric("application_connector_passes_total"))
    time.sleep(UNDISTURBED_SECONDS)

    wanted = {(ref.kind.plural, ref.namespace, ref.name) for ref in map(Ref.of, objects)}
    install, _ = until_written(module, module.create, wanted)
    gateway = {("deployments", names.NAMESPACE, names.GATEWAY)}
    edit, writes = until_written(module, lambda: module.set_spec(appGateway={"logLevel": "debug"}), gateway)
    operator.kill()
    return (
        install,
        edit,
        sum(each.resource not in ("events", "applicationconnectors/status") for each in writes),
    )


def until_written(module, act, wanted):
    module.cluster.mark()
    started = time.time()
    act()
    time.sleep(UNDISTURBED_SECONDS)
    module.wait_until_settled()
    writes = module.cluster.writes()
    first = {(each.resource, each.namespace, each.name): each for each in reversed(writes) if each.code < 300}
    return max(answered_at(first[key]) for key in wanted) - started, writes


def with_helm(cluster, helm, chart):
    def upgrade(level):
        command = [
            helm,
            "upgrade",
            "--install",
            "bench",
            chart,
            "-n",
            names.NAMESPACE,
            "--set",
            f"level={level}",
        ]
        env = os.environ | {"KUBECONFIG": str(cluster.kubeconfig), "HOME": str(chart.parent)}
        seconds = timed(lambda: subprocess.run(command, env=env, check=True, capture_output=True))
        time.sleep(UNDISTURBED_SECONDS)
        return seconds

    start_over(cluster)
    time.sleep(UNDISTURBED_SECONDS)
    return upgrade("info"), upgrade("debug")


def write_chart(folder, objects):
    """Already rendered but for one value, which spares Helm the work of our templates."""
    (folder / "templates").mkdir(parents=True)
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: bench\nversion: 1.0.0\n")
    text = dump_documents(objects).replace("--logLevel=info", "--logLevel={{ .Values.level }}")
    (folder / "templates" / "objects.yaml").write_text(text)
    return folder


def start_over(cluster):
    cluster.reset()
    furnish(cluster)
