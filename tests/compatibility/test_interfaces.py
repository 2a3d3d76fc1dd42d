"""All that release 2.0.0 offered is still offered. Additions are fine, unless they are required."""

import inspect

import pytest

from tests.compatibility import listings
from tests.compatibility.samples import lost, sample
from tests.compatibility.scenes import metrics_of, run_every_process
from tests.harness.waiting import eventually

PYTHON_NAMES = sample("python-names")


def test_commands_keep_their_options_arguments_and_defaults():
    today, broken = listings.commands(), []
    for command, old in sample("commands").items():
        assert command in today
        new = today[command]
        broken += [
            f"{command}: {name} was {facts}, and is {new.get(name)}"
            for name, facts in old.items()
            if name not in new or not _takes_the_same(facts, new[name])
        ]
        required = {name for name, facts in new.items() if facts.get("required")}
        broken += [f"{command}: {name} is new and required" for name in required - old.keys()]
    assert broken == []


def _takes_the_same(old, new):
    choices = new.get("choices")
    return (
        old.get("switch") == new.get("switch")
        and (old.get("required") or (not new.get("required") and old["default"] == new["default"]))
        and (new.get("repeats") or not old.get("repeats"))
        and (not choices or ("choices" in old and set(old["choices"]) <= set(choices)))
    )


def test_charts_keep_their_values():
    today = listings.chart_values()
    gone = [
        f"{chart}: {path}"
        for chart, paths in sample("chart-values").items()
        for path in paths
        if not any(f"{each}.".startswith(f"{path}.") for each in today.get(chart, []))
    ]
    assert gone == []


def test_metrics_keep_their_names_types_and_labels(fleet, catalog):
    processes = run_every_process(fleet, catalog)

    def are_all_there():
        assert lost(sample("metrics"), {name: metrics_of(each) for name, each in processes.items()}) == []

    eventually(are_all_there)


@pytest.mark.parametrize("module", PYTHON_NAMES)
def test_python_names_keep_working(module):
    """The values of enums too, which pins the states, condition types and reasons in `api.reasons`."""
    broken = [
        f"{name} was `{old}`, and is `{new or 'gone'}`"
        for name, old in PYTHON_NAMES[module].items()
        if not stands_in(old, new := listings.describe(module, name))
    ]
    assert broken == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def (a, b=...)", "def (a, b=..., c=..., *, d=...)", True),
        ("def (a, *, b, c=...)", "def (a=..., c=..., b=...)", True),
        ("class (*, a)", "class (*, b=..., a)", True),
        ("value", "class (a)", True),
        ("value", None, False),
        ("member Ready", "member Done", False),
        ("def (a)", "async def (a)", False),
        ("class (a)", "def (a)", False),
        ("def (a)", "def (b)", False),
        ("def (a)", "def (a, /)", False),
        ("def (a)", "def (*, a)", False),
        ("def (a, b)", "def (b, a)", False),
        ("def (a, b=...)", "def (a)", False),
        ("def (a, b=...)", "def (a, b)", False),
        ("def (a, b=...)", "def (a, c=..., b=...)", False),
        ("def (a)", "def (a, *, b)", False),
        ("def (*, a=...)", "def (*, b=...)", False),
        ("def (*a)", "def (b=..., *a)", False),
        ("def (**a)", "def ()", False),
    ],
)
def test_what_counts_as_compatible(old, new, expected):
    assert stands_in(old, new) == expected


def stands_in(old, new):
    """Whether each use of the name still works, given two results of `listings.describe`."""
    if new is None or "(" not in old:
        return old == new or (old == "value" and new is not None)
    if old.partition("(")[0] != new.partition("(")[0]:
        return False
    before, after = _parameters(old), _parameters(new)
    by_position, by_name = _positional(before), _named(before)
    takes_more = {each.kind for each in before if _is_variadic(each)}
    return (
        _positional(after)[: len(by_position)] == by_position
        and by_name <= _named(after)
        and takes_more <= {each.kind for each in after}
        and _required(after) <= _required(before)
    )


def _parameters(description):
    listed = description.partition("(")[2].removesuffix(")")
    return list(inspect.signature(eval(f"lambda {listed}: None")).parameters.values())


def _is_variadic(parameter):
    return parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)


def _positional(parameters):
    return ["*" if _is_variadic(each) else each.name for each in parameters if each.kind < each.KEYWORD_ONLY]


def _named(parameters):
    return {each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}


def _required(parameters):
    return {each.name for each in parameters if each.default is each.empty and not _is_variadic(each)}
