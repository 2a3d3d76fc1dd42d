"""All that the latest release offered is still offered. Additions are fine, unless they are required."""

from tests.compatibility import listings
from tests.compatibility.samples import sample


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


def test_states_condition_types_and_reasons_keep_their_words():
    today = listings.words()
    gone = [
        f"{name}.{word}"
        for name, words in sample("words").items()
        for word in words
        if word not in today[name]
    ]
    assert gone == []
