"""The same files, environment and flags lead real kubectl and us to the same server, as the same user."""

import asyncio
import json
import os
import socket
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from urllib.parse import quote

import pytest
import yaml

from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.errors import KubeError
from application_connector.pki import issuing
from application_connector.sandbox.workspace import LOOPBACK
from tests.harness.operator import Operator
from tests.harness.waiting import eventually
from tests.helpers.kube.scalars import AMBIGUOUS, KUBECTLS_VALUES
from tests.helpers.kube.scene import HIDDEN_HOST, PROXY_LOGIN, WIDE_LOGIN, Scene, encoded

V1, V1BETA1 = (f"client.authentication.k8s.io/{version}" for version in ("v1", "v1beta1"))
ALICE, BOB = {"token": "$alice"}, {"token": "$bob"}
ALICES_PAIR = {"client-certificate-data": "$alice_crt_data", "client-key-data": "$alice_key_data"}
NO_CA = {"certificate-authority-data": None}
EXPIRED = f"e30.{encoded(json.dumps({'exp': 1000000000})).rstrip('=')}.c2ln"


@dataclass
class Refused:
    """Both fail, and nothing is let in. We say these words."""

    words: str


@dataclass
class Row:
    outcome: str | Refused
    files: dict
    """`$name` stands for one of the `values`. KUBECONFIG lists those whose names end in a digit."""
    env: dict = field(default_factory=dict)
    flags: dict = field(default_factory=dict)
    encoding: str = "utf-8"
    kubectl: str | Refused | None = None
    """Only where kubectl does something else."""


def config(server="$a", user=ALICE, cluster=None, *, name="x", current="x", **more):
    cluster = {"server": server, "certificate-authority-data": "$ca_data"} | (cluster or {})
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "current-context": current,
    } | more


def one(outcome, content=None, *, files=None, user=ALICE, server="$a", cluster=None, **options):
    content = config(server, user, cluster) if content is None else content
    return Row(outcome, {"in/1": content} | (files or {}), **options)


def answer(version=V1, **status):
    return json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})


def plugin(outcome, script, *, user=None, cluster=None, kubectl=None, **fields):
    section = {"apiVersion": V1, "command": "./login", "interactiveMode": "Never"} | fields
    files = {"in/login": f"#!/bin/sh\n{script}\n"}
    return one(outcome, user={"exec": section} | (user or {}), cluster=cluster, files=files, kubectl=kubectl)


def says(text):
    return f"printf %s '{text}'"


def oidc(**more):
    issuer = {"idp-issuer-url": "$issuer", "client-id": "cli", "idp-certificate-authority-data": "$ca_data"}
    return {"auth-provider": {"name": "oidc", "config": issuer | more}}


A, B = config(), config("$b", BOB)
OTHER = config("$b", BOB, name="other", current="other")
TEXT = yaml.safe_dump(A)
LOGS_IN = says(answer(token="$bob"))

FINDING = {
    "the first current context wins": Row("a alice", {"1": A, "2": OTHER}),
    "and so in the other order": Row("b bob", {"1": OTHER, "2": A}),
    "an empty current context is none": Row("b bob", {"1": config(current=""), "2": OTHER}),
    "the context is in a later file": Row("b bob", {"1": {"current-context": "other"}, "2": A, "3": OTHER}),
    "the first entry of a name wins": Row("a alice", {"1": A, "2": B}),
    "entries are not mixed": Row("a alice", {"1": A, "2": config("$b", BOB | {"as": "carol"})}),
    "user and cluster from two files": Row("b alice", {"1": config(clusters=None), "2": B}),
    "an empty file": Row("a alice", {"1": "", "2": "# nothing\n", "3": A}),
    "missing, blank and repeated paths": Row("a alice", {"1": A}, {"KUBECONFIG": ":absent::1:1:"}),
    "a broken file in the list": Row(Refused("2 is unusable .line 2"), {"1": A, "2": "a: [$alice\n"}),
    "a folder in the list": Row(Refused("Is a directory"), {"1": A, "d/f": ""}, {"KUBECONFIG": "d:1"}),
    "the default file": Row("a alice", {".kube/config": A}),
    "KUBECONFIG hides the default file": Row("b bob", {".kube/config": A, "1": B}),
    "the default file in a pod": Row("a alice", {".kube/config": A}, {"KUBERNETES_SERVICE_HOST": LOOPBACK}),
    "--kubeconfig hides KUBECONFIG": Row("b bob", {"1": A, "own": B}, flags={"kubeconfig": "own"}),
    "--kubeconfig is one path": Row("b bob", {"1": A, "1:own": B}, flags={"kubeconfig": "1:own"}),
    "--kubeconfig must exist": Row(Refused("no kubeconfig at gone"), {"1": A}, flags={"kubeconfig": "gone"}),
    "--context": Row("b bob", {"1": A, "2": OTHER}, flags={"context": "other"}),
    "an unknown --context": Row(Refused("has no context z"), {"1": A}, flags={"context": "z"}),
    "an unknown current context": one(Refused("has no context z"), config(current="z")),
    "no current context": one(Refused("no context that is current"), config(current="")),
    "no kubeconfig": Row(Refused("There is no kubeconfig"), {}),
    "an unknown cluster": one(Refused("no cluster 'x'"), config(clusters=[])),
    "an unknown user": one(Refused("no user 'x'"), config(users=[])),
    "KUBERNETES_MASTER": Row(
        Refused("KUBERNETES_MASTER is not supported"),
        {},
        {"KUBERNETES_MASTER": "$plain"},
        kubectl="plain bob",
    ),
}
SAVING = {
    "UTF-8 with a BOM": one("a alice", encoding="utf-8-sig"),
    "UTF-16 from PowerShell": one("a alice", "\ufeff" + TEXT.replace("\n", "\r\n"), encoding="utf-16-le"),
    "UTF-16, big-endian": one("a alice", "\ufeff" + TEXT, encoding="utf-16-be"),
    "UTF-16 without a BOM": one(Refused("UTF-8 or UTF-16"), encoding="utf-16-le"),
    "Windows-1252": one(Refused("UTF-8 or UTF-16"), "# Müller\n" + TEXT, encoding="cp1252"),
    "CRLF": one("a alice", TEXT.replace("\n", "\r\n")),
    "JSON with tabs": one("a alice", json.dumps(A, indent="\t")),
    "JSON in UTF-16": one("a alice", json.dumps(A), encoding="utf-16"),
    "two documents": one("a alice", f"---\n{TEXT}---\n{yaml.safe_dump(B)}"),
    "two files run together": one("b bob", TEXT + yaml.safe_dump(B)),
    "two entries of one name": one(Refused("two users are named x"), config(users=A["users"] + B["users"])),
    "no kind or apiVersion": one("a alice", config(kind=None, apiVersion=None)),
    "another kind": one(Refused("kind should be"), config(kind="Secret")),
    "unknown fields and nulls": one("a alice", user=ALICE | {"colour": 1, "As": "carol", "exec": None}),
    "a date as a name": one("a alice", TEXT.replace(": x", ": 2026-01-31")),
    "a number as a token": one(Refused("users.0.user.token should be"), user={"token": 12345}),
    "anchors": one("a alice", "base: &b {token: $alice}\n" + TEXT.replace("token: $alice", "<<: *b")),
    "wrapped base64": one("a alice", cluster={"certificate-authority-data": "$ca_wrapped"}),
    "bytes, as a Python script dumps them": one(
        "a alice", TEXT.replace("$ca_data", "!!binary $ca_data_data")
    ),
    "text, as Python 2 dumped it": one("a alice", TEXT.replace("$alice", "!!python/unicode '$alice'")),
    "a time of day as a name": one("a alice", TEXT.replace(": x", ": 10:30")),
    "a bare y as a name": one(Refused("should be a valid string"), TEXT.replace(": x", ": y")),
    "a broken second document": one("a alice", f"{TEXT}---\na: [\n"),
    "no base64": one(Refused("should be base64"), cluster={"certificate-authority-data": "DATA+OMITTED!"}),
}
SERVERS = {
    "a path in the server": one("a/prefix alice", server="$a/prefix/"),
    "no credentials over http": one("plain bob", server="$plain"),
    "no scheme is http": one("plain bob", server="$plain_address"),
    "a relative CA": one(
        "a alice", cluster=NO_CA | {"certificate-authority": "../ca"}, files={"ca": "Büro\n$ca"}
    ),
    "an absent CA": one(Refused("No such file"), cluster=NO_CA | {"certificate-authority": "gone"}),
    "a CA twice": one(Refused("both"), cluster={"certificate-authority": "../ca"}, files={"ca": "$ca"}),
    "a CA that is none": one(Refused("no PEM"), cluster={"certificate-authority-data": encoded("hello")}),
    "another CA": one(Refused("verify failed"), cluster={"certificate-authority-data": "$other_ca_data"}),
    "the system's CAs": one("a alice", cluster=NO_CA, files={"ca": "$ca"}, env={"SSL_CERT_FILE": "ca"}),
    "insecure": one("named alice", server="$named", cluster=NO_CA | {"insecure-skip-tls-verify": True}),
    "insecure with a CA": one(Refused("both"), cluster={"insecure-skip-tls-verify": True}),
    "another host's certificate": one(Refused("verify failed"), server="$named"),
    "tls-server-name": one("named alice", server="$named", cluster={"tls-server-name": "named.test"}),
}
USERS = {
    "a relative tokenFile": one("a bob", user={"tokenFile": "t"}, files={"in/t": "$bob\r\n"}),
    "tokenFile and token": one("a bob", user=ALICE | {"tokenFile": "t"}, files={"in/t": "$bob"}),
    "an absent tokenFile": one(Refused("tokenFile .*No such file"), user={"tokenFile": "t"}),
    "an absent tokenFile and a token": one("a alice", user=ALICE | {"tokenFile": "t"}),
    "a password": one("a bob", user={"username": "bob", "password": "pass:wörd"}),
    "a password and a token": one(Refused("both a token"), user=ALICE | {"username": "bob"}),
    "a wrong token": one(Refused("refused the credentials"), user={"token": "confidential"}),
    "no credentials": one(Refused("has no credentials"), user={}),
    "an embedded certificate": one("a alice", user=ALICES_PAIR),
    "a certificate in files": one(
        "a alice",
        user={"client-certificate": "both.pem", "client-key": "both.pem"},
        files={"in/both.pem": "$alice_key$alice_crt"},
    ),
    "no key": one(Refused("no client-key"), user=ALICES_PAIR | {"client-key-data": None}),
    "another's key": one(Refused("PEM pair"), user=ALICES_PAIR | {"client-key-data": "$bob_key_data"}),
    "as": one("a alice as carol", user=ALICE | {"as": "carol"}),
    "as, with all that goes with it": one(
        "a alice as Jörg 7 dev ops acme.com/team a%=p,q",
        user=ALICE
        | {"as": "Jörg", "as-uid": "7", "as-groups": ["dev", "ops"]}
        | {"as-user-extra": {"acme.com/team a%": ["p", "q"]}},
    ),
    "as over http": one("plain bob as carol", server="$plain", user={"as": "carol"}),
    "as-groups alone": one(Refused("without as"), user=ALICE | {"as-groups": ["dev"]}),
    "oidc": one("a alice", user=oidc(**{"id-token": "$alice"})),
    "oidc, expired": one("a bob", user=oidc(**{"id-token": EXPIRED, "refresh-token": "first"})),
    "oidc, spent": one(Refused("OIDC login .* failed"), user=oidc(**{"refresh-token": "spent"})),
    "gcp": one(Refused("no auth-provider 'gcp'"), user={"auth-provider": {"name": "gcp"}}),
}
PLUGINS = {
    "a token": plugin("a bob", LOGS_IN),
    "v1beta1": plugin("a bob", says(answer(V1BETA1, token="$bob")), apiVersion=V1BETA1, interactiveMode=None),
    "v1alpha1": plugin(Refused("apiVersion"), LOGS_IN, apiVersion=f"{V1}alpha1"),
    "v1 without interactiveMode": plugin("a bob", LOGS_IN, interactiveMode=None, kubectl=Refused("")),
    "a certificate": plugin(
        "a alice", says(answer(clientCertificateData="$alice_crt_json", clientKeyData="$alice_key_json"))
    ),
    "on the PATH, with args and env": plugin(
        "a bob",
        "exit 1",
        command="sh",
        args=["-c", 'printf %s "$$ANSWER"'],
        env=[{"name": "ANSWER", "value": answer(token="$bob")}, {"name": "PATH", "value": "/absent"}],
    ),
    "is told of the cluster": plugin(
        "a bob",
        f'printf %s "$$KUBERNETES_EXEC_INFO" > told; {LOGS_IN}',
        provideClusterInfo=True,
        cluster={"extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"size": 1}}]},
    ),
    "is told no more unless it asks": plugin(
        "a bob", f'printf %s "$$KUBERNETES_EXEC_INFO" > told; {LOGS_IN}'
    ),
    "with as": plugin("a bob as carol", LOGS_IN, user={"as": "carol"}),
    "a token goes first": plugin("a alice", "exit 1", user=ALICE),
    "a certificate goes first": plugin("a alice", "exit 1", user=ALICES_PAIR),
    "fails": plugin(Refused("login failed with exit status 3"), f"{LOGS_IN}; exit 3"),
    "is absent": plugin(Refused("not installed; Ask IT."), "", command="no-login", installHint="Ask\nIT."),
    "needs a terminal": plugin(Refused("no terminal"), LOGS_IN, interactiveMode="Always"),
    "prints something else": plugin(Refused("printed no ExecCredential"), "echo $bob"),
    "answers in another version": plugin(Refused("answered in"), says(answer(V1BETA1, token="$bob"))),
    "gives nothing": plugin(Refused("neither a token"), says(answer())),
}
THROUGH = "a alice through http"
PROXIES = {
    "HTTPS_PROXY": one(THROUGH, server="$hidden", env={"HTTPS_PROXY": "$http", "https_proxy": "$socks"}),
    "https_proxy, no scheme": one(THROUGH, server="$hidden", env={"https_proxy": "$http_address"}),
    "NO_PROXY for others": one(
        THROUGH, server="$hidden", env={"HTTPS_PROXY": "$http", "NO_PROXY": "pi.test,.api.test,api.test:1"}
    ),
    "not for loopback": one("a alice", env={"HTTPS_PROXY": "$http"}),
    "proxy-url, also for loopback": one(THROUGH, cluster={"proxy-url": "$http"}),
    "proxy-url goes first": one(
        THROUGH,
        server="$hidden",
        cluster={"proxy-url": "$http"},
        env={"HTTPS_PROXY": "$socks", "NO_PROXY": "*"},
    ),
    "a login": one(f"{THROUGH} with a login", cluster={"proxy-url": f"http://{PROXY_LOGIN}@$http_address"}),
    "a wrong login": one(
        Refused("through the proxy .*407"), cluster={"proxy-url": "http://you:confidential@$http_address"}
    ),
    "a login that is not ASCII": one(
        f"{THROUGH} with a login", cluster={"proxy-url": f"http://{quote(WIDE_LOGIN, ':')}@$http_address"}
    ),
    "a proxy that speaks no HTTP": one(
        Refused("through the proxy"), cluster={"proxy-url": f"http://{PROXY_LOGIN}@$ssh_address"}
    ),
    **{
        f"the OIDC issuer through {proxy}": one(
            "a bob",
            user=oidc(**{"idp-issuer-url": "$hidden_issuer", "refresh-token": "first"}),
            env={"HTTPS_PROXY": f"${proxy}", "NO_PROXY": no_proxy},
        )
        for proxy, no_proxy in {"http": ".api.test", "socks": ""}.items()
    },
    "socks5": one("a alice through socks", server="$hidden", env={"HTTPS_PROXY": "$socks"}),
    **{
        f"{proxy} with tls-server-name and a certificate": one(
            f"named alice through {proxy}",
            server="$hidden_named",
            user=ALICES_PAIR,
            cluster={"proxy-url": f"${proxy}", "tls-server-name": "named.test"},
        )
        for proxy in ("http", "socks")
    },
    "ftp": one(Refused("proxy-url that is no http"), cluster={"proxy-url": "ftp://$http_address"}),
}
GROUPS = {
    "find": FINDING,
    "saved": SAVING,
    "server": SERVERS,
    "user": USERS,
    "exec": PLUGINS,
    "proxy": PROXIES,
}
ROWS = {f"{group}: {name}": row for group, rows in GROUPS.items() for name, row in rows.items()}


@pytest.fixture(scope="module")
def scene(shared_cluster):
    shared_cluster.reset()
    with Scene(shared_cluster) as scene:
        yield scene
    shared_cluster.reset()


@pytest.fixture(scope="module")
def values(scene):
    pems = {
        "ca": scene.ca.certificate_pem,
        "other_ca": issuing.issue(common_name="o", is_ca=True).certificate_pem,
    }
    for name, pair in scene.pairs.items():
        pems |= {f"{name}_crt": pair.certificate_pem, f"{name}_key": pair.key_pem}
    return {
        **scene.tokens,
        **pems,
        **{f"{name}_data": encoded(pem) for name, pem in pems.items()},
        **{f"{name}_json": json.dumps(pem)[1:-1] for name, pem in pems.items()},
        **{name: scene.url(name) for name in scene.ports},
        **{f"{name}_address": f"{LOOPBACK}:{port}" for name, port in scene.ports.items()},
        "ca_data_data": encoded(encoded(pems["ca"])),
        "hidden_issuer": scene.url("issuer", HIDDEN_HOST),
        "ca_wrapped": f'"{encoded(pems["ca"])[:64]}\\n{encoded(pems["ca"])[64:]}"',
        "hidden": scene.url("a", HIDDEN_HOST),
        "hidden_named": scene.url("named", HIDDEN_HOST),
    }


@pytest.fixture
def set_up(scene, values, tmp_path, monkeypatch):
    """Writes a row's files and sets its environment, for this process and so for its children."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        assert host == LOOPBACK
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.chdir(tmp_path)

    def set_up(row):
        for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
            monkeypatch.delenv(name)
        listed = ":".join(name for name in row.files if name[-1].isdigit())
        # With no server of its own kubectl would try localhost:8080, which is not this test's.
        usual = {"HOME": str(tmp_path), "KUBECONFIG": listed, "KUBERNETES_MASTER": "$a", "KUBERC": "off"}
        for name, value in (usual | row.env).items():
            monkeypatch.setenv(name, Template(value).safe_substitute(values))
        for name, content in row.files.items():
            text = content if isinstance(content, str) else yaml.safe_dump(content)
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(Template(text).substitute(values).encode(row.encoding))
            Path(name).chmod(0o700)
        scene.forget()

    return set_up


def kubectl(programs, flags):
    command = [programs.kubectl, "get", "--raw=/version", *(f"--{flag}={flags[flag]}" for flag in flags)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


async def ask(kubeconfig=None, context=None):
    async with Client(Credentials(kubeconfig and Path(kubeconfig), context)) as client:
        await client.request("GET", "/version")


def told():
    """What the row's plugin got as its request, if it wrote that down."""
    with_file = [json.loads(path.read_text()) for path in Path().glob("told")]
    Path("told").unlink(missing_ok=True)
    return with_file


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
async def test_the_same_server_user_and_proxy(row, set_up, scene, programs):
    set_up(row)
    result, expected, kubectl_told = kubectl(programs, row.flags), row.kubectl or row.outcome, told()
    wanted = (True, []) if isinstance(expected, Refused) else (False, [expected])
    assert (bool(result.returncode), scene.seen()) == wanted, f"kubectl: {result.stderr}"

    set_up(row)
    if isinstance(row.outcome, Refused):
        with pytest.raises(KubeError, match=row.outcome.words) as refusal:
            await ask(**row.flags)
        assert not any(secret in str(refusal.value) for secret in ("\n", "confidential", "eyJ"))
        assert scene.seen() == []
    else:
        await ask(**row.flags)
        assert (scene.seen(), told()) == ([row.outcome], kubectl_told)


async def test_a_kubeconfig_has_kubectls_values(set_up, programs):
    row = PLUGINS["is told of the cluster"]
    text = yaml.safe_dump(row.files["in/1"]).replace("size: 1", f"values: {AMBIGUOUS}")
    set_up(Row(row.outcome, row.files | {"in/1": text}))
    assert kubectl(programs, {}).returncode == 0
    [by_kubectl] = told()
    await ask()
    assert told() == [by_kubectl]
    assert repr(by_kubectl["spec"]["cluster"]["config"]["values"]) == repr(KUBECTLS_VALUES)


@pytest.mark.parametrize("name", ["x", "'y'", "'1e3'"])
def test_kubectl_can_go_on_after_we_have_spent_a_refresh_token(name, set_up, scene, programs):
    text = yaml.safe_dump(ROWS["user: oidc, expired"].files["in/1"])
    set_up(one("a bob", text.replace(": x\n", f": {name}\n")))
    asyncio.run(ask())
    saved = yaml.safe_load(Path("in/1").read_text())["users"][0]["user"]["auth-provider"]["config"]
    assert saved["refresh-token"] == scene.refresh_token == "second"
    assert (kubectl(programs, {}).stderr, scene.seen()) == ("", ["a bob", "a bob"])
    assert [(path.name, path.stat().st_mode & 0o777) for path in Path("in").iterdir()] == [("1", 0o600)]


@pytest.mark.parametrize("cause", ["refused", "expired"])
async def test_a_plugins_new_certificate_is_used_at_once(cause, set_up, scene, tmp_path):
    expiry = {"expirationTimestamp": "2020-01-01T00:00:00Z"} if cause == "expired" else {}
    row = plugin("", "cat answer")
    for file, name in {"answer": "alice", "next": "bob"}.items():
        pair = {"clientCertificateData": f"${name}_crt_json", "clientKeyData": f"${name}_key_json"}
        row.files[file] = answer(**pair, **expiry)
    set_up(row)
    following = tmp_path / "next"
    async with Client(Credentials()) as client:
        await client.request("GET", "/version")
        following.replace("answer")
        if cause == "refused":
            scene.revoked.add("alice")
        await client.request("GET", "/version")
    assert scene.seen() == ["a alice", "a bob"]


async def test_a_slow_login_is_not_taken_for_a_slow_server(set_up, scene):
    set_up(
        plugin(
            "", f"[ -e once ] || {{ touch once; {says(answer(token='old'))}; exit; }}; sleep 1.2; {LOGS_IN}"
        )
    )
    async with Client(Credentials(), timeout=1) as client:
        await client.request("GET", "/version")
    assert scene.seen() == ["a bob"]


def test_the_operator_and_its_kopf_are_impersonated_and_proxied(set_up, scene, shared_cluster):
    user = ALICE | {"as": "carol", "as-groups": ["system:masters"]}
    set_up(one("", user=user, cluster={"proxy-url": "$http"}))
    operator = Operator(shared_cluster).start(kubeconfig=Path("in/1").absolute())
    try:
        eventually(lambda: any("applicationconnectors?watch=true" in path for path in scene.paths))
    finally:
        operator.kill()
    assert set(scene.seen()) == {"a alice as carol system:masters through http"}
