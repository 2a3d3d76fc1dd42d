from application_connector.fleet import names as fleet
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.users_data import application

ENTRY = "spec.services[0].entries[0]"
USE = f"{ENTRY}.credentials.secretName"


def erp(name="erp", **entry):
    obj = application(name)
    obj["spec"]["services"][0]["entries"][0] |= {
        "credentials": {"type": "Basic", "secretName": "login"}
    } | entry
    return obj


def login(namespace="kyma-system", **fields):
    content = fields or {"stringData": {"username": "svc", "password": "hunter2"}}
    return kinds.SECRET.named("login", namespace).new(**content)


def half_login(namespace="kyma-system"):
    return login(namespace, stringData={"password": "hunter2"})


def connector(namespace="kyma-system", name="sample", **spec):
    return refs.CONNECTOR.named(name, namespace).new(spec=spec)


def policy(*applications, namespace=fleet.HUB_NAMESPACE, **spec):
    listed = [{"name": each["metadata"]["name"], "spec": each["spec"]} for each in applications]
    return fleet.POLICY.named("all", namespace).new(spec={"applications": listed} | spec)


def problems(report, *keys):
    return [tuple(each[key] for key in keys or ("reason", "field")) for each in report["problems"]]


def unchecked(report):
    return " ".join(f"{each['file']}: {each['message']}" for each in report["unchecked"])
