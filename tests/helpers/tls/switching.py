from application_connector.api.names import SERVED_SECRET as SERVED
from application_connector.api.reasons import CertificateSource as Source
from application_connector.module.inventory import Serving
from application_connector.module.tls.domains import Domains
from application_connector.module.tls.inputs import TLSInput, secrets_that_matter
from application_connector.module.tls.issuance import Issuance
from application_connector.module.tls.plan import plan_switch
from application_connector.module.tls.source import ServerSecret
from tests.helpers.tls.samples import DAY, DOMAIN, NOW, tls_secret

OURS, MINE = ServerSecret(Source.CERT_MANAGER, SERVED, DOMAIN), ServerSecret(Source.SECRET, "mine", DOMAIN)
READY, PENDING, FAILED = Issuance(is_ready=True), Issuance(), Issuance(has_failed=True, message="quota")
OLD, NEW, AGED = tls_secret(), tls_secret(with_ca=True), tls_secret(age=85 * DAY)


def plan(current, target, secrets, issuance=READY, obstacle=None):
    serving = current and Serving(secret_name=current.secret_name, source=current.source)
    read = {name: secrets.get(name) for name in secrets_that_matter(target, serving)}
    return plan_switch(TLSInput(target, serving, read, issuance, NOW, Domains((DOMAIN,)), obstacle), [], None)


def key_pair(secret):
    return {key: secret["data"][key] for key in ("tls.crt", "tls.key")}
