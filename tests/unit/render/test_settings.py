"""Partial settings, images and the publisher's address."""

import pytest

from application_connector.api.spec import parse_spec
from application_connector.render.context import RenderContext
from application_connector.render.eventing import publisher_egress
from application_connector.render.images import default_images_from
from application_connector.render.values import chart_values
from tests.helpers.render.rendered import AGENT, GATEWAY, WORKLOADS


def gateway_values(**block):
    return chart_values(parse_spec({"appGateway": block}), RenderContext(None))[GATEWAY]


@pytest.mark.parametrize(
    ("value", "bounds"),
    [
        ({"minReplicas": 5}, (5, 5)),
        ({"minReplicas": 1}, (1, 2)),
        ({"maxReplicas": 1}, (1, 1)),
        ({"maxReplicas": 9}, (2, 9)),
    ],
)
def test_one_bound_moves_the_other_only_if_it_must(value, bounds):
    scaling = gateway_values(autoscaling=value)["autoscaling"]
    assert (scaling["minReplicas"], scaling["maxReplicas"]) == bounds


@pytest.mark.parametrize(
    ("value", "memory"),
    [
        ({"requests": {"memory": "1Gi"}}, ("1Gi", "1Gi")),
        ({"requests": {"memory": "130M"}}, ("130M", "128Mi")),
        ({"limits": {"memory": "32Mi"}}, ("32Mi", "32Mi")),
        ({"limits": {"memory": 10**9}}, ("64Mi", "1000000000")),
    ],
)
def test_a_default_amount_gives_way_only_if_it_must(value, memory):
    assert gateway_values(resources=value)["resources"] == {
        "requests": {"cpu": "20m", "memory": memory[0]},
        "limits": {"cpu": "500m", "memory": memory[1]},
    }


@pytest.mark.parametrize("field", ["controllerSyncPeriod", "minimalConfigSyncTime"])
@pytest.mark.parametrize(
    ("value", "rendered"),
    [("1ns", "1s"), ("0.999s", "1s"), ("1000ms", "1000ms"), ("1.5s", "1.5s"), ("3m", "3m")],
)
def test_the_agents_periods_are_at_least_a_second_and_otherwise_as_written(field, value, rendered):
    values = chart_values(parse_spec({"runtimeAgent": {field: value}}), RenderContext(None))
    assert values[AGENT][field] == rendered


def test_an_image_is_the_blocks_then_the_registrys_then_the_managers():
    defaults = default_images_from(
        {
            "IMAGE_CENTRAL_APPLICATION_GATEWAY": "a:1",
            "IMAGE_CENTRAL_APPLICATION_CONNECTIVITY_VALIDATOR": "b:1",
            "IMAGE_COMPASS_RUNTIME_AGENT": "c:1",
        }
    )

    def images(**spec):
        values = chart_values(parse_spec(spec), RenderContext(None), defaults)
        return [values[name]["image"] for name in WORKLOADS]

    assert images(appGateway={"image": "own"}) == ["own", "b:1", "c:1"]
    assert images(appGateway={"image": "own"}, images={"registry": "mirror"}) == ["own", "", ""]
    assert default_images_from({"IMAGE_COMPASS_RUNTIME_AGENT": " ", "IMAGE_OTHER": "d"}) == {}


PUBLISHER = {"podSelector": {"matchLabels": {"app.kubernetes.io/name": "eventing-publisher-proxy"}}}
EVENTS = {"podSelector": {}, "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "events"}}}
IPV4 = {"cidr": "0.0.0.0/0", "except": ["169.254.0.0/16"]}
METADATA = ["fd00:ec2::254/128", "fd00:ec2::23/128", "fd20:ce::254/128", "fd00:c1::a9fe:a9fe/128"]
IPV6 = {"cidr": "::/0", "except": ["fe80::/10", *METADATA]}


@pytest.mark.parametrize(
    ("host", "peers", "ports"),
    [
        ("eventing-publisher-proxy.kyma-system", [PUBLISHER], [8080, 15008]),
        ("eventing-publisher-proxy.events:80", [EVENTS | PUBLISHER], [8080, 15008]),
        ("mine", [{"podSelector": {}}], [80, 8080, 15008]),
        ("mine.events.svc.cluster.local:9000", [EVENTS], [9000, 15008]),
        ("192.0.2.7:81", [{"ipBlock": {"cidr": "192.0.2.7/32"}}], [81]),
        ("events.example.com", [{"ipBlock": IPV4}, {"ipBlock": IPV6}], [80]),
    ],
)
def test_the_policy_follows_the_publisher(host, peers, ports):
    rule = publisher_egress(host)
    assert (rule["to"], [each["port"] for each in rule["ports"]]) == (peers, ports)
