from hypothesis import given, settings
from hypothesis import strategies as st

from application_connector.engine.fields import contains, describe, extract, outermost, paths, tree

CONTAINER = ("f:spec", "f:containers", 'k:{"name":"app"}')
PROXY = (*CONTAINER, "f:env", 'k:{"name":"PROXY"}')
POD = {
    "spec": {
        "containers": [
            {
                "name": "app",
                "image": "app:1",
                "env": [{"name": "A", "value": "1"}, {"name": "PROXY", "value": "p"}],
            },
            {"name": "other", "ports": [{"containerPort": 80}]},
        ]
    },
    "metadata": {"finalizers": ["a", "b"]},
}


@settings(derandomize=True, max_examples=100)
@given(st.sets(st.lists(st.sampled_from(["f:a", "f:b", 'k:{"x":1}']), min_size=1, max_size=4).map(tuple)))
def test_a_set_of_paths_survives_being_a_tree(members):
    assert paths(tree(members)) == members


def test_extract_keeps_the_keys_of_the_items_on_the_way():
    assert extract(POD, tree([(*PROXY, "f:value"), ("f:metadata", "f:finalizers", 'v:"b"')])) == {
        "spec": {"containers": [{"name": "app", "env": [{"name": "PROXY", "value": "p"}]}]},
        "metadata": {"finalizers": ["b"]},
    }


def test_contains_follows_keys_and_allows_for_a_defaulted_part():
    port = (
        "f:spec",
        "f:containers",
        'k:{"name":"other"}',
        "f:ports",
        'k:{"containerPort":80,"protocol":"TCP"}',
    )
    assert contains(POD, PROXY)
    assert contains(POD, port)
    assert not contains(POD, (*CONTAINER, "f:env", 'k:{"name":"B"}'))
    assert not contains(POD, (*CONTAINER, "f:image", "f:deeper"))


def test_paths_are_described_as_people_write_them():
    assert [describe(path) for path in outermost([PROXY, (*PROXY, "f:value")])] == [
        "spec.containers[app].env[PROXY]"
    ]
