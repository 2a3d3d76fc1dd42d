"""All that a command prints takes one way out, which keeps text as text and tells of a failed write."""

from typer.testing import CliRunner

from application_connector.api import names
from application_connector.commands import program as commands
from tests.harness.go_manager import data_crds
from tests.helpers.commands.backup.scene import ENV, application_with


def test_the_commands_print_no_code_from_a_cluster(connector, cluster, tmp_path):
    escape = "\x1b[2J"
    target = {"kind": "Service", "name": names.GATEWAY}
    patch = [{"op": "remove", "path": f"/absent{escape}"}]
    connector.create(domainName="example.com", patches=[{"target": target, "operations": patch}])
    status = {"state": "Error", "served": "True", "description": f"Failed{escape}\nforged"}
    cluster.patch(connector.ref, {"status": status}, subresource="status")
    cluster.install(data_crds({}))
    erp = application_with("erp", credentials={"type": "Basic", "secretName": f"login{escape}"})
    erp["spec"]["services"][0]["displayName"] = f"Orders{escape}"
    cluster.apply(erp)

    saved = tmp_path / "saved"
    for words in ("status", "diff", f"backup -o {saved}", f"restore {saved}", "app show erp", "catalog list"):
        arguments = [*words.split(), f"--kubeconfig={cluster.kubeconfig}"]
        # With colour, since the runner would otherwise strip the codes itself.
        printed = (
            CliRunner().invoke(commands.app, arguments, env=ENV, color=True, catch_exceptions=False).output
        )
        assert ("[2J" in printed, "\x1b" in printed, "\nforged" in printed) == (True, False, False), printed
