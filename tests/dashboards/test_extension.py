import re
from datetime import timedelta

import jsonschema
import pytest
import yaml

from application_connector import __version__
from application_connector.api import names
from application_connector.api.reasons import State
from application_connector.kube import kinds
from application_connector.refs import INGRESS_SERVICE
from tests.dashboards.busola import Page, expressions
from tests.dashboards.shipped import EXTENSION, FOLDER, ROOT
from tests.harness.cluster import real_schemas
from tests.harness.waiting import eventually

LIST, DETAILS, FORM = (EXTENSION[key] for key in ("list", "details", "form"))
CRD = yaml.safe_load(next((ROOT / "crds").glob("*.yaml")).read_text())["spec"]


def view(resource, events=(), evaluated=None):
    page = Page(resource, events, evaluated)
    sections = {key: DETAILS[key] for key in ("header", "health", "body")}
    sections |= {"list": LIST, "status": DETAILS["status"]["header"] + DETAILS["status"]["body"]}
    return {key: page.show(widgets) for key, widgets in sections.items()}


def test_what_it_shows_of_resources_that_the_operator_wrote(cluster, operator, connector):
    evaluated = set()

    def look(module=connector):
        return view(module.get(), cluster.list(kinds.EVENT, names.NAMESPACE), evaluated)

    cluster.set_shoot_domain()
    connector.create(tls={"secretName": "mine"})
    check_no_status(look())

    operator.start()
    connector.wait_for("Error", "IstioMissing")
    eventually(lambda: connector.events("IstioMissing"))
    check_istio_missing(look())
    eventually(lambda: operator.metric("application_connector_passes_total", outcome="success"))

    cluster.install_istio()
    cluster.tls_secret("mine", validity=timedelta(days=40, hours=12))
    connector.wait_until_settled()
    check_ready(look(), connector)

    cluster.apply(INGRESS_SERVICE.new(spec={"ports": [{"port": 443}], "externalIPs": ["192.0.2.7"]}))
    eventually(lambda: look()["header"]["Ingress address"] == "192.0.2.7")

    connector.set_spec(catalog={"enabled": True})
    connector.wait_for_condition("CatalogReady", True)
    assert look()["header"]["Catalog URL"] == names.CATALOG_URL

    cluster.tls_secret("mine", validity=timedelta(days=2, hours=12), age=timedelta(days=80))
    connector.wait_for("Warning")
    check_expiring(look())

    second = connector.named("second")
    second.create()
    second.wait_for("Warning", "Duplicate")
    eventually(second.events)
    shown = look(second)
    assert shown["status"]["Conditions"] == {"Ready": "False"}
    assert list(shown["body"]) == ["Warning", "Needs attention", "Events"]
    assert set(shown["body"]["Events"]) == {"Duplicate"}

    operator.kill()
    connector.set_spec(suspend=True)
    assert "not reported on the latest change" in look()["body"]["Outdated"][1]

    assert evaluated == expressions([LIST, DETAILS])


def check_no_status(shown):
    assert shown["list"] == {
        "State": ("Unknown", None, "The operator has not described this resource yet."),
        "Reason": None,
        "Domain": None,
        "Version": None,
    }
    assert shown["status"] == {
        "State": ("Unknown", None),
        "Summary": "No status yet; if this lasts, check that the operator is running.",
    }
    assert (shown["health"], shown["body"]) == ({}, {"Events": []})


def check_istio_missing(shown):
    summary = shown["status"]["Summary"]
    assert re.fullmatch("Istio is missing.*install Istio.*", summary)
    assert shown["list"]["State"] == ("Error", "critical", summary)
    assert shown["list"]["Reason"] == "IstioMissing"
    assert shown["status"]["State"] == ("Error", "critical")
    assert shown["status"]["Conditions"].items() >= {"IstioReady": "False", "DomainReady": "True"}.items()
    assert shown["body"]["Error"] == ("error", summary)
    assert "Warning" not in shown["body"]
    rows = {row["Condition"]: row for row in shown["body"]["Needs attention"]}
    assert (rows["IstioReady"]["Reason"], rows["IstioReady"]["Message"]) == ("IstioMissing", summary)
    assert re.fullmatch(r"at \d{4}-.*Z", rows["IstioReady"]["Since"])
    assert "DomainReady" not in rows
    assert "IstioMissing" in shown["body"]["Events"]
    assert "Server certificate" not in shown["health"]


def check_ready(shown, connector):
    status, body = connector.status(), shown["body"]
    assert shown["list"] == {
        "State": ("Ready", "positive", "The module is rolled out and serving."),
        "Reason": None,
        "Domain": connector.domain,
        "Version": __version__,
    }
    url = f"https://gateway.{connector.domain}"
    assert shown["header"] == {"Operator version": __version__, "Gateway URL": url}
    assert set(shown["status"]["Conditions"].values()) == {"True"}, "nothing is red on a Ready module"
    assert shown["health"] == {
        "Pods": {"Ready": 4, "Updated": 4, "Desired": 4},
        "Server certificate": {"Days left": 40},
    }
    assert list(body) == ["Client CA", "Runtime agent", "Components", "Certificate", "Events", "History"]
    assert body["Client CA"] == ("information", connector.condition("ClientCAReady")["message"])
    assert body["Runtime agent"] == ("information", connector.condition("RuntimeAgentReady")["message"])
    pods = {
        names.GATEWAY: ("2 / 2", "positive"),
        names.VALIDATOR: ("2 / 2", "positive"),
        names.RUNTIME_AGENT: ("0 / 0", None),
    }
    assert body["Components"] == [
        {
            "Deployment": (name, f"Deployment kyma-system/{name}"),
            "Pods": badge,
            "Image": connector.container(name)["image"],
        }
        for name, badge in pods.items()
    ]
    assert body["Certificate"] == {
        "Secret": ("mine", "Secret istio-system/mine"),
        "Source": "Secret",
        "Expires": f"at {status['tls']['notAfter']}",
    }
    assert body["History"][0] == {
        "Applied": f"at {status['history'][0]['appliedAt']}",
        "Generation": 1,
        "Version": __version__,
        "Outcome": "Ready",
        "Reason": "Ready",
    }


def check_expiring(shown):
    assert shown["status"]["State"] == ("Warning", "warning")
    assert shown["list"]["Reason"] == "Expiring"
    assert shown["health"]["Server certificate"] == {"Days left": 2}
    assert shown["body"]["Warning"] == ("warning", shown["status"]["Summary"])
    assert [row["Reason"] for row in shown["body"]["Needs attention"]] == ["Expiring"]


def test_every_state_has_a_colour_even_in_a_status_of_the_go_manager():
    shown = {state: view({"metadata": {}, "status": {"state": state.value}})["status"] for state in State}
    assert {state: each["State"][1] for state, each in shown.items()} == {
        "Ready": "positive",
        "Processing": "informative",
        "Deleting": "informative",
        "Warning": "warning",
        "Error": "critical",
    }
    assert shown[State.ERROR]["Summary"] == "See the conditions."


@pytest.mark.parametrize(("ready", "colour"), [(0, "critical"), (1, "warning"), (3, "positive")])
def test_the_colour_of_a_component_that_wants_two_pods(ready, colour):
    component = {"name": "a", "image": "b", "ready": ready, "desired": 2}
    shown = view({"metadata": {"namespace": "c"}, "status": {"components": [component]}})
    assert shown["body"]["Components"][0]["Pods"] == (f"{ready} / 2", colour)


def form_fields(fields=FORM, prefix=""):
    for field in fields:
        path = prefix + field["path"]
        yield path, field["widget"]
        yield from form_fields(field.get("children", []), f"{path}.")


@pytest.mark.parametrize(("path", "widget"), list(form_fields()))
def test_a_form_field_is_in_the_crd_with_the_type_of_its_widget(path, widget):
    schema = CRD["versions"][0]["schema"]["openAPIV3Schema"]
    for step in path.split("."):
        schema = schema["properties"][step]
    types = {"Text": "string", "Switch": "boolean", "Number": "integer", "FormGroup": "object"}
    assert schema["type"] == (types | {"KeyValuePair": "object"})[widget]


def test_the_modules_page_finds_it():
    general = EXTENSION["general"]
    version = CRD["versions"][0]["name"]
    assert general["resource"] == {"kind": CRD["names"]["kind"], "group": CRD["group"], "version": version}
    assert (general["urlPath"], general["scope"]) == (CRD["names"]["plural"], "namespace")


def test_no_expression_has_a_hyphen_that_the_dashboard_would_rewrite():
    assert [each for each in expressions([LIST, DETAILS]) if re.search(r"\w-\w", each)] == []


def test_no_file_has_the_separator_at_which_kyma_splits_a_manifest():
    assert [path for path in FOLDER.rglob("*.*") if "---" in path.read_text()] == []


@pytest.mark.parametrize("section", EXTENSION)
def test_a_section_fits_busolas_schema(section):
    schema = yaml.safe_load((real_schemas() / f"schemas/busola/schema-{section}.yaml").read_text())
    if section == "form":
        # The schema has rules for both, and forgets to list them.
        schema["$defs"]["component"]["properties"]["widget"]["enum"] += ["Switch", "Number"]
    errors = jsonschema.Draft7Validator(schema).iter_errors(EXTENSION[section])
    assert [f"{error.json_path}: {error.message}" for error in errors] == []
