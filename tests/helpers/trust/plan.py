from application_connector.api import names
from application_connector.module.facts import Facts, IstioAPI, Unknown

UNKNOWN = Unknown("timed out")
FACTS = Facts(IstioAPI("v1"), True, None, frozenset(), False, ())
PLAIN = {"spec": {"servers": [{"tls": {"credentialName": "mine"}}]}}
NAMING = {"spec": {"servers": [{"tls": {"caCertCredentialName": names.TRUST_BUNDLE}}]}}
ROUTES = {"spec": {"http": [{"route": "to the validator"}]}}
