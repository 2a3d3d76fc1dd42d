from application_connector.api import names
from application_connector.kube import kinds
from application_connector.pki import issuing

CA, OTHER_CA = (issuing.issue(common_name=name, is_ca=True) for name in ("one", "two"))
CAS = kinds.CONFIG_MAP.named("corporate", names.NAMESPACE)


def holding(text):
    return CAS.new(data={"ca.crt": text})
