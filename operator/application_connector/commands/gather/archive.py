"""One archive for a support ticket. All that goes into it passes through the Redactor."""

import asyncio
import io
import json
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import yaml
from rich.progress import Progress

from application_connector import __version__
from application_connector.api import names
from application_connector.commands.diagnose.chain import walk
from application_connector.commands.diagnose.context import check_context
from application_connector.commands.gather.evidence import find_events, find_objects, find_secrets
from application_connector.commands.shared.cached_reader import CachedReader
from application_connector.commands.shared.findings import Diagnosis, Finding, diagnosis_screen
from application_connector.commands.shared.redaction import Redactor
from application_connector.errors import sentence
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Kind, Object, Ref, dig
from application_connector.screen import Screen

FOLDER = "application-connector"
LOG_LINES = 5000
_LOG_SECONDS = 60
_LOGS_AT_ONCE = 8
_FastDumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


@dataclass(frozen=True)
class Gathered:
    objects: int
    events: int
    logs: int
    unread: int
    diagnosis: Diagnosis


@dataclass(frozen=True)
class _Log:
    pod: Ref
    container: str
    is_previous: bool

    @property
    def file(self) -> str:
        return f"logs/{self.pod.name}/{self.container}{'.previous' if self.is_previous else ''}.log"


async def gather(client: Client, file: BinaryIO, progress: Progress) -> Gathered:
    reader = CachedReader(client)
    context = await check_context(reader)
    diagnosis = await walk(context, lambda checks: progress.track(checks, description="Diagnosing"))
    objects = await find_objects(context)
    secrets = await find_secrets(context, objects)
    objects += secrets.named
    redactor = Redactor([*objects, *secrets.others])

    events, logs, unread = [], {}, []
    if secrets.are_complete:
        events = await find_events(context, objects)
        logs = await _read_logs(reader, list(_logs_of(objects)), progress)
    else:
        unread.append(
            "Events and logs: left out, since the values of unread Secrets cannot be taken out of them."
        )
    unread += [f"{what}: {sentence(error)}" for what, error in reader.failures.items()]

    diagnosis = Diagnosis(
        {
            name: [Finding(each.level, redactor.text(each.message)) for each in results]
            for name, results in diagnosis.checks.items()
        }
    )
    about = {"gatheredAt": context.now.isoformat(), "version": __version__, "logLines": LOG_LINES}
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as archive:

        def add(name: str, text: str) -> None:
            content = text.encode(errors="replace")
            entry = tarfile.TarInfo(f"{FOLDER}/{name}")
            entry.size, entry.mode, entry.mtime = len(content), 0o600, int(context.now.timestamp())
            archive.addfile(entry, io.BytesIO(content))

        add("about.json", json.dumps(about, indent=2))
        add("diagnosis.txt", _plain(diagnosis))
        add("diagnosis.json", json.dumps(diagnosis.to_json(), indent=2))
        add("unread.txt", "".join(f"{redactor.text(line)}\n" for line in unread))
        add("events.yaml", _yaml([redactor.clean(event) for event in events]))
        by_kind = defaultdict(list)
        for obj in progress.track(objects, description="Redacting objects"):
            by_kind[Kind.of(obj)].append(redactor.clean(obj))
        for kind, cleaned in by_kind.items():
            add(f"objects/{kind.crd_name.rstrip('.')}.yaml", _yaml(cleaned))
        for name in progress.track(sorted(logs), description="Redacting logs"):
            add(name, redactor.text(logs[name]))
    return Gathered(len(objects), len(events), len(logs), len(unread), diagnosis)


def _logs_of(objects: list[Object]) -> Iterator[_Log]:
    """Not those of the ingress pods, which log other workloads' traffic too."""
    for pod in (obj for obj in objects if Kind.of(obj) == kinds.POD):
        if (ref := Ref.of(pod)).namespace == names.ISTIO_NAMESPACE:
            continue
        for group in ("initContainerStatuses", "containerStatuses"):
            for status in dig(pod, "status", group, default=[]):
                yield _Log(ref, status["name"], is_previous=False)
                if dig(status, "lastState", "terminated"):
                    yield _Log(ref, status["name"], is_previous=True)


async def _read_logs(reader: CachedReader, wanted: list[_Log], progress: Progress) -> dict[str, str]:
    logs, semaphore = {}, asyncio.Semaphore(_LOGS_AT_ONCE)
    bar = progress.add_task("Reading logs", total=len(wanted))

    async def read(log: _Log) -> None:
        query = {
            "container": log.container,
            "previous": "true" if log.is_previous else "",
            "tailLines": str(LOG_LINES),
            "timestamps": "true",
        }
        path = f"{log.pod.path}/log"
        try:
            async with semaphore, reader.client.open("GET", path, query, seconds=_LOG_SECONDS) as answer:
                logs[log.file] = (await answer.read()).decode(errors="replace")
        except KubeError as error:
            reader.failures[log.file] = error
        progress.advance(bar)

    await asyncio.gather(*map(read, wanted))
    return logs


def _plain(diagnosis: Diagnosis) -> str:
    page = io.StringIO()
    Screen(page).show(diagnosis_screen(diagnosis))
    return page.getvalue()


def _yaml(objects: list[Object]) -> str:
    return yaml.dump_all(objects, Dumper=_FastDumper, allow_unicode=True, width=10_000)
