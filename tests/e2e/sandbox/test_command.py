"""`application-connector sandbox`, run as people run it."""

import base64
import os
import re
import shlex
import signal
import socket
import subprocess

import pytest
import urllib3

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from application_connector.sandbox import stand_ins
from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.api import Api
from tests.harness.clients import new_client
from tests.harness.program import program
from tests.harness.users_data import application
from tests.harness.waiting import eventually, eventually_passes
from tests.helpers.dashboards.shipped import EXTENSIONS
from tests.helpers.sandbox.command import RUNNING, USERS_KUBECONFIG, Sandbox, is_alive

STARTING = "Starting the control plane"


@pytest.fixture
def start(programs, tmp_path):
    started = []

    def start(*arguments):
        started.append(Sandbox(tmp_path, *arguments))
        return started[-1]

    yield start
    for sandbox in started:
        sandbox.process.kill()
        sandbox.process.wait()


def test_once_shows_the_module_going_ready_and_leaves_nothing(start):
    sandbox = start("--once")
    assert sandbox.process.wait() == 0, sandbox.output
    for expected in (
        "Simulated",
        r"CertificateReady +True",
        "The module is Ready",
        "gateway.sandbox.example.com",
    ):
        assert re.search(expected, sandbox.output)
    assert "\x1b" not in sandbox.output
    assert sandbox.users_kubeconfig.read_text() == USERS_KUBECONFIG
    assert list(sandbox.scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("missing", "reason"),
    [("istio", "IstioMissing"), ("cert-manager", "NoCertificateProvider"), ("shoot-info", "DomainMissing")],
)
def test_once_without_a_dependency_names_it_and_exits_with_1(start, missing, reason):
    sandbox = start("--once", "--without", missing)
    assert sandbox.process.wait() == 1, sandbox.output
    assert reason in sandbox.output
    assert "The module is Error" in sandbox.output


@pytest.mark.parametrize(
    ("number", "moment"),
    [
        pytest.param(number, moment, id=f"{number.name} when {name}")
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)
        for name, moment in (("starting", STARTING), ("running", RUNNING))
    ],
)
def test_no_process_or_file_is_left_however_it_ends(start, number, moment):
    sandbox = start()
    sandbox.wait_for(moment)
    eventually(lambda: "kube-apiserver" in [each.name() for each in sandbox.descendants()])
    descendants = sandbox.descendants()

    os.killpg(sandbox.process.pid, number)

    assert sandbox.process.wait() == (-number if number == signal.SIGKILL else 0), sandbox.output
    eventually(lambda: not any(map(is_alive, descendants)))
    eventually(lambda: not list(sandbox.scratch.iterdir()))
    assert "Traceback" not in sandbox.output


def test_diagnose_finds_nothing_on_an_untouched_sandbox_and_all_that_is_then_broken(start):
    sandbox = start()
    sandbox.wait_for(RUNNING)
    kubeconfig = re.search("export KUBECONFIG=(.*)", sandbox.output)[1]
    untouched = program("diagnose", "--kubeconfig", kubeconfig)
    assert untouched.returncode == 0, untouched.stdout
    assert not re.search("^unknown", untouched.stdout, re.MULTILINE)

    cluster = Api(kubeconfig)
    for ref in (stand_ins.INGRESS_GATEWAY, stand_ins.PUBLISHER, refs.module_secret("sample")):
        cluster.delete(ref)

    def are_found():
        report = program("diagnose", "--kubeconfig", kubeconfig).stdout
        assert set(re.findall(r"^problem +(\S+)", report, re.MULTILINE)) == {
            "istio",
            "publisher",
            "applications",
        }

    eventually_passes(are_found)


def test_the_things_to_try_work_as_printed(start, tmp_path):
    sandbox = start("--without", "istio", "--without", "cert-manager", "--without", "shoot-info")
    sandbox.wait_for(RUNNING)
    catalog = re.search(r"sample Applications, is at (\S+)", sandbox.output)[1]
    retries = urllib3.Retry(total=50, backoff_factor=0.05, backoff_max=0.5, status_forcelist=[503])
    assert (
        b"/commerce/product-catalog" in urllib3.request("GET", f"{catalog}/api/v1/all", retries=retries).data
    )
    exports = re.findall(r"^  (export .*)", sandbox.output, re.MULTILINE)
    exports.append(f"export KUBECACHEDIR={shlex.quote(str(tmp_path / 'cache'))}")
    commands = dict(re.findall(r"^  # (.*)\n  (kubectl .*)", sandbox.output, re.MULTILINE))
    effects = {
        "Add istio": "IstioReady +True",
        "Add cert-manager": "",
        "Add shoot-info": "State +Ready",
        "Crash some pods": "GatewayReady +False.*CrashLoopBackOff",
        "Let them recover": "GatewayReady +True",
        "Switch the agent on": "RuntimeAgentReady +True",
        "Uninstall": "State +Absent",
        "Install again": "State +Ready",
    }
    assert effects.keys() <= commands.keys()
    for purpose, command in commands.items():
        printed = len(sandbox.output)
        subprocess.run("\n".join([*exports, command]), shell=True, check=True)
        sandbox.wait_for(effects.get(purpose, ""), after=printed)


def test_traffic_listens_on_loopback_and_shows_the_event_that_its_curl_line_sends(start, tmp_path):
    port = free_port()
    sandbox = start("--traffic", "--traffic-port", str(port))
    sandbox.wait_for(RUNNING)
    variables = dict(re.findall(r"^  export (\w+)=(.*)", sandbox.output, re.MULTILINE))
    assert variables["INGRESS"] == f"{LOOPBACK}:{port}"

    cluster, (client, pair) = Api(variables["KUBECONFIG"]), new_client()
    config_maps = [each["metadata"]["name"] for each in cluster.list(kinds.CONFIG_MAP, names.NAMESPACE)]
    assert {
        name.partition(".")[0].removeprefix("application-connector-") for name in config_maps
    } >= EXTENSIONS.keys()
    cluster.apply(application("erp"))
    cluster.apply(client)
    (tmp_path / "erp").mkdir()
    (tmp_path / "erp/client.crt").write_text(pair.certificate_pem)
    (tmp_path / "erp/client.key").write_text(pair.key_pem)
    (tmp_path / "erp/server-ca.crt").write_bytes(
        base64.b64decode(cluster[refs.ISSUED_SECRET]["data"]["ca.crt"])
    )
    curl = re.search(r"# Send an event\n(.*?)\n  #", sandbox.output, re.DOTALL)[1]
    env = {"PATH": os.environ["PATH"], "INGRESS": variables["INGRESS"]}

    def is_accepted():
        result = subprocess.run(curl, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert re.match("HTTP/2 204.*x-sandbox: stand-in-validator", result.stdout, re.DOTALL), result

    eventually_passes(is_accepted)
    sandbox.wait_for("Event from erp at the stand-in validator: .*order.created.v1")
    descendants = sandbox.descendants()
    [envoy] = [each for each in descendants if each.name() == "envoy"]
    assert [tuple(each.laddr) for each in envoy.net_connections() if each.status == "LISTEN"] == [
        (LOOPBACK, port)
    ]

    os.killpg(sandbox.process.pid, signal.SIGINT)
    assert sandbox.process.wait() == 0, sandbox.output
    eventually(lambda: not any(map(is_alive, descendants)))
    assert "Traceback" not in sandbox.output


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--traffic --traffic-port {taken}", "choose another --traffic-port"),
        ("--traffic-port {taken}", "add --traffic"),
        ("--traffic --fleet", "leave out --fleet and --once"),
    ],
)
def test_traffic_refuses_bad_options_before_it_starts_anything(start, arguments, remedy):
    with socket.create_server((LOOPBACK, 0)) as taken:
        sandbox = start(*arguments.format(taken=taken.getsockname()[1]).split())
        assert sandbox.process.wait() == 2
    assert remedy in sandbox.output
    assert STARTING not in sandbox.output
