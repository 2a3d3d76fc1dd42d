import asyncio

import pytest

from application_connector.api.spec import parse_spec
from application_connector.render.context import RenderContext
from application_connector.render.helm import Helm
from application_connector.render.renderer import MODULE_CHART, Renderer
from tests.render.rendered import Rendered


@pytest.fixture(scope="session")
def render(programs):
    """Takes a spec as a user writes it, and the fields of RenderContext."""
    renderer = Renderer(Helm(str(programs.helm)))

    def render(spec=None, domain="example.com", **context):
        return Rendered(asyncio.run(renderer.render(parse_spec(spec), RenderContext(domain, **context))))

    return render


@pytest.fixture(scope="session")
def everything(render):
    """Every object that the chart can give."""
    return render({"networkPoliciesEnabled": True}, agent_configured=True)


@pytest.fixture(scope="session", params=["helm", "helm3"])
def any_helm(request, programs):
    return str(getattr(programs, request.param))


@pytest.fixture(scope="session")
def template(any_helm):
    """Takes chart values, which no spec has vetted."""
    return lambda values: Rendered(
        asyncio.run(Helm(any_helm).template(MODULE_CHART, values, namespace="kyma-system"))
    )
