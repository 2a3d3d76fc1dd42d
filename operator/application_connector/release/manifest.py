"""The operator's own install manifest."""

import yaml

from application_connector import bundled
from application_connector.api import names
from application_connector.kube.objects import Object
from application_connector.render.helm import Helm


async def install_manifest(helm: Helm) -> list[Object]:
    crd = yaml.safe_load((bundled.CRDS / f"{names.GROUP}_{names.PLURAL}.yaml").read_text(encoding="utf-8"))
    return [crd, *await helm.template(bundled.CHARTS / "manager", {}, namespace=names.NAMESPACE)]
