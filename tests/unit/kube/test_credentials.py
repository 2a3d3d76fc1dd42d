import asyncio
import json
import os
import pty
import select
import signal
import ssl
import subprocess
from pathlib import Path

import psutil
import pytest

from application_connector.kube import credentials as credentials_module
from application_connector.kube.credentials import Credentials
from application_connector.kube.errors import CredentialsError
from application_connector.kube.kubeconfig import exec_plugin, loader
from application_connector.pki import issuing
from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.program import COMMAND
from tests.harness.waiting import TIMEOUT, eventually

VERSION = "client.authentication.k8s.io/v1"


def kubeconfig(folder, user, **cluster):
    config = {
        "clusters": [{"name": "c", "cluster": {"server": f"https://{LOOPBACK}:{free_port()}"} | cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "here", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "here",
    }
    (folder / "config").write_text(json.dumps(config))
    return folder / "config"


@pytest.fixture
def always_old(monkeypatch):
    monkeypatch.setattr(credentials_module, "_REREAD_SECONDS", -1)


@pytest.mark.parametrize(("host", "server"), [("api.test", "api.test:8443"), ("::1", "[::1]:8443")])
async def test_a_pod_reads_its_service_account(tmp_path, monkeypatch, host, server):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(credentials_module, "_ACCOUNT", tmp_path)
    monkeypatch.delenv("KUBECONFIG", raising=False)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", host)
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "8443")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:3128")
    ca = issuing.issue(common_name="cluster", is_ca=True).certificate_pem
    for name, text in {"token": "first\n", "ca.crt": ca}.items():
        with pytest.raises(CredentialsError, match="ServiceAccount is unusable"):
            Credentials()
        (tmp_path / name).write_text(text)

    credentials = Credentials()
    (tmp_path / "token").write_text("second")

    assert (credentials.server, credentials.certificate_authority()) == (f"https://{server}", ca)
    assert credentials.proxy is None
    assert (credentials.tls.verify_mode, len(credentials.tls.get_ca_certs())) == (ssl.CERT_REQUIRED, 1)
    assert await credentials.authorization() == "Bearer first"
    assert await credentials.authorization(refused="Bearer first") == "Bearer second"


async def test_a_token_file_is_read_again_after_a_refusal(tmp_path):
    (tmp_path / "token").write_text("first\n")
    credentials = Credentials(kubeconfig(tmp_path, {"tokenFile": "token"}))
    (tmp_path / "token").write_text("second\n")
    assert await credentials.authorization() == "Bearer first"
    assert await credentials.authorization(refused="Bearer first") == "Bearer second"


async def test_a_token_is_kept_while_the_kubeconfig_cannot_be_read(tmp_path, always_old):
    path = kubeconfig(tmp_path, {"token": "first"})
    credentials = Credentials(path)
    path.write_text("users: [{token: confidential")
    assert await credentials.authorization() == "Bearer first"
    with pytest.raises(CredentialsError, match="is unusable") as refusal:
        await credentials.authorization(refused="Bearer first")
    assert "confidential" not in str(refusal.value)


def test_a_pod_uses_its_account_unless_a_context_is_chosen(tmp_path, monkeypatch):
    monkeypatch.setattr(credentials_module, "_ACCOUNT", tmp_path)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", LOOPBACK)
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "8443")
    for name, text in {
        "token": "t",
        "ca.crt": issuing.issue(is_ca=True, common_name="ca").certificate_pem,
    }.items():
        (tmp_path / name).write_text(text)

    assert Credentials().server == f"https://{LOOPBACK}:8443"  # KUBECONFIG names an empty file.
    with pytest.raises(CredentialsError, match="has no context here"):
        Credentials(context="here")
    with pytest.raises(CredentialsError, match="There is no kubeconfig"):
        Credentials(tmp_path / "absent")


@pytest.mark.parametrize("change", [{"as": "carol"}, {"server": "https://127.0.0.1:1"}])
async def test_server_and_user_do_not_change_halfway(tmp_path, always_old, change):
    server = "https://127.0.0.1:2"
    credentials = Credentials(kubeconfig(tmp_path, {"token": "first"}, server=server))
    kubeconfig(tmp_path, {"token": "second"} | change, server=change.get("server", server))
    assert await credentials.authorization() == "Bearer first"
    with pytest.raises(CredentialsError, match="start again"):
        await credentials.authorization(refused="Bearer first")


async def test_a_kubeconfig_from_a_pipe_is_remembered(tmp_path):
    with subprocess.Popen(["cat", kubeconfig(tmp_path, {"token": "t"})], stdout=subprocess.PIPE) as cat:  # noqa: ASYNC220
        credentials = Credentials(Path(f"/dev/fd/{cat.stdout.fileno()}"))
        assert await credentials.authorization(refused="Bearer t") == "Bearer t"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[" * 200_000, "nested more than 64 levels deep"),
        (" " * (loader.LARGEST_FILE + 1), "larger than 16 MiB"),
        ("hi", "be a map"),
    ],
    ids=["deep", "large", "text"],
)
def test_what_is_no_kubeconfig_is_refused(tmp_path, content, words):
    (tmp_path / "config").write_text(content)
    with pytest.raises(CredentialsError, match=words):
        Credentials(tmp_path / "config")


def test_a_kubeconfig_may_be_larger_than_a_manifest(tmp_path):
    path = kubeconfig(tmp_path, {"token": "t"}, server=f"https://{LOOPBACK}:1")
    config = json.loads(path.read_text())
    config["users"] += [{"name": f"user-{number}", "user": {"token": "t" * 250}} for number in range(15_000)]
    path.write_text(f"# YAML, since JSON has no limit on its values\n{json.dumps(config)}")
    assert Credentials(path).server == f"https://{LOOPBACK}:1"


async def test_a_half_rotated_key_pair_is_not_used(tmp_path, always_old):
    old, new = issuing.issue(common_name="old"), issuing.issue(common_name="new")
    (tmp_path / "crt").write_text(old.certificate_pem)
    (tmp_path / "key").write_text(old.key_pem)
    credentials = Credentials(kubeconfig(tmp_path, {"client-certificate": "crt", "client-key": "key"}))
    before = credentials.tls
    for name, pem, is_replaced in [("crt", new.certificate_pem, False), ("key", new.key_pem, True)]:
        (tmp_path / name).write_text(pem)
        await credentials.authorization()
        assert (credentials.tls is not before) == is_replaced


def with_plugin(folder, script, mode="Never"):
    """The script runs in the folder, and `answer TOKEN` prints an ExecCredential."""
    reply = json.dumps({"apiVersion": VERSION, "kind": "ExecCredential", "status": {"token": "%s"}})
    script = f"""cd "$0"; answer() {{ printf '{reply}' "$1"; }}; {script}"""
    section = {"apiVersion": VERSION, "command": "sh", "args": ["-c", script, str(folder)]}
    return kubeconfig(folder, {"exec": section | {"interactiveMode": mode}})


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_plugin_is_asked_again_only_after_a_refusal_and_then_once(tmp_path, always_old):
    credentials = Credentials(with_plugin(tmp_path, "echo >> runs; [ ! -e fail ] && answer $(wc -l < runs)"))
    assert await credentials.authorization() == "Bearer 1"
    refusals = [credentials.authorization(refused="Bearer 1") for _ in range(3)]
    assert await asyncio.gather(*refusals) == ["Bearer 2"] * 3
    (tmp_path / "fail").touch()
    assert await credentials.authorization() == "Bearer 2"
    with pytest.raises(CredentialsError, match="plugin sh failed with exit status 1"):
        await credentials.authorization(refused="Bearer 2")


@pytest.mark.parametrize(("command", "words"), [("sleep 100", "within 0.5 s"), ("yes", "more than 1 MiB")])
def test_a_plugin_that_does_not_end_is_ended_with_its_children(tmp_path, monkeypatch, command, words):
    monkeypatch.setattr(exec_plugin, "UNATTENDED_SECONDS", 0.5)
    monkeypatch.setattr(exec_plugin, "_has_terminal", lambda: False)
    with pytest.raises(CredentialsError, match=words):
        Credentials(with_plugin(tmp_path, f"sleep 100 & echo $! > pid; {command}"))
    eventually(lambda: has_ended(tmp_path / "pid"), 5)


async def test_a_plugin_is_ended_when_nobody_waits_for_it(tmp_path):
    script = "[ -e once ] && echo $$ > new && mv new pid && exec sleep 100; touch once; answer t"
    credentials = Credentials(with_plugin(tmp_path, script))
    renewal = asyncio.create_task(credentials.authorization(refused="Bearer t"))
    await asyncio.to_thread(eventually, lambda: (tmp_path / "pid").exists())
    renewal.cancel()
    await asyncio.to_thread(eventually, lambda: has_ended(tmp_path / "pid"), 5)


@pytest.mark.parametrize("command", ["status --kubeconfig", "fleet leave a --hub-only --hub-kubeconfig"])
def test_a_plugin_is_ended_with_the_command(tmp_path, command):
    path = with_plugin(tmp_path, "echo $$ > new; mv new pid; exec sleep 100")
    with subprocess.Popen([*COMMAND, *command.split(), path]) as process:
        eventually(lambda: (tmp_path / "pid").exists())
        process.terminate()
        assert process.wait(4) == -signal.SIGTERM
    assert has_ended(tmp_path / "pid")


def test_a_plugins_prompt_is_shown_and_answered(tmp_path):
    script = 'printf "Code: " >&2; read code; echo "$code $KUBERNETES_EXEC_INFO" > typed; exit 1'
    command = [*COMMAND, "status", "--kubeconfig", with_plugin(tmp_path, script, "IfAvailable")]
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=theirs, stderr=theirs) as process:
        try:
            assert select.select([ours], [], [], TIMEOUT)[0]
            assert os.read(ours, 100) == b"Code: "
            os.write(ours, b"123\n")
            assert process.wait(TIMEOUT) == 2
            shown = os.read(ours, 1000).decode().splitlines()
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    code, request = (tmp_path / "typed").read_text().split(maxsplit=1)
    assert (code, json.loads(request)["spec"]) == ("123", {"interactive": True})
    assert shown[1:] == [
        "Error: The credential plugin sh failed with exit status 1; "
        "log in again, or run it by hand to see why."
    ]


@pytest.mark.parametrize("flag", ["~/config", "{home}/absent:{home}/config"])
def test_the_flag_takes_a_tilde_and_a_list(tmp_path, monkeypatch, flag):
    monkeypatch.setenv("HOME", str(tmp_path))
    kubeconfig(tmp_path, {"token": "t"}, server=f"https://{LOOPBACK}:1")
    assert Credentials(Path(flag.format(home=tmp_path))).server == f"https://{LOOPBACK}:1"
