from application_connector.api import names
from application_connector.module import refs
from tests.harness.ingress import HOST

GATEWAY, ROUTES = refs.istio_objects("v1")
TO_VALIDATOR = {"route": [{"destination": {"host": names.VALIDATOR, "port": {"number": 8080}}}]}


def gateway(**tls):
    port = {"name": "https", "number": 443, "protocol": "HTTPS"}
    server = {"hosts": [HOST], "port": port, "tls": {"mode": "MUTUAL", "credentialName": "mine"} | tls}
    return GATEWAY.new(spec={"selector": {"istio": "ingressgateway"}, "servers": [server]})


def routes(**route):
    return ROUTES.new(spec={"hosts": [HOST], "gateways": [GATEWAY.name], "http": [TO_VALIDATOR | route]})
