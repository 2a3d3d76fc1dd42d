from application_connector.api.spec import parse_spec
from tests.helpers.render.rendered import GATEWAY

DEPLOYMENT, CERTIFICATE = ("Deployment", GATEWAY), ("Certificate", "application-connector-gateway")


def add(path, value):
    return {"op": "add", "path": path, "value": value}


def remove(path):
    return {"op": "remove", "path": path}


def patches(target, *lists_of_operations):
    raw = [
        {"target": {"kind": target[0], "name": target[1]}, "operations": each} for each in lists_of_operations
    ]
    return parse_spec({"patches": raw}).patches


HOST, THEIRS = "gateway.example.com", "theirs.example.org"
