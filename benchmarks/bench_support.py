"""How `diagnose`, `backup` and `restore` grow from 500 to 5,000 Applications, each with a Secret."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from benchmarks.rig import ratio_row, timed
from tests.harness.program import program
from tests.harness.users_data import application

FEW, MANY = 500, 5_000
PASSPHRASE = {"APPLICATION_CONNECTOR_PASSPHRASE": "for the benchmark"}


def measure(rig):
    source = rig.module().cluster
    targets = {count: rig.cluster() for count in (MANY, FEW)}
    # Beforehand, since the server delays creations under a new CRD, which would flatter the ratio.
    crd = refs.crd_of(refs.APPLICATION)
    for target in targets.values():
        target.install([crd.new(spec=source[crd]["spec"])])
    file = source.plane.workspace.directory / "backup"

    seconds = {}
    for first, count in ((0, FEW), (FEW, MANY)):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(partial(_store, source), range(first, count)))
        target = targets[count]
        seconds["diagnose", count] = _time(source, "diagnose", statuses=(0, 1))
        seconds["backup", count] = _time(source, "backup", "--output", file)
        seconds["restore", count] = _time(target, "restore", file)
        assert len(target.list(refs.APPLICATION)) == count
    return [
        ratio_row(
            f"{command} with {MANY:,} Applications",
            [seconds[command, MANY]],
            f"with {FEW}",
            [seconds[command, FEW]],
            12,
        )
        for command in ("diagnose", "backup", "restore")
    ]


def _store(cluster, number):
    name = f"app-{number}"
    obj = application(name)
    obj["spec"]["services"][0]["entries"][0]["credentials"] = {"type": "Basic", "secretName": name}
    cluster.create(obj)
    login = {"username": name, "password": f"password of {name}"}
    cluster.create(kinds.SECRET.named(name, names.NAMESPACE).new(stringData=login))


def _time(cluster, *arguments, statuses=(0,)):
    def run():
        result = program(*arguments, on=cluster, env=PASSPHRASE)
        assert result.returncode in statuses, result.stderr

    return timed(run)
