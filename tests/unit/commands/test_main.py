import pytest

from application_connector.cli import main
from application_connector.commands import program as commands
from application_connector.commands.run.go_flags import from_go_spelling


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("-leader-elect", "--leader-elect"),
        ("--leader-elect=true -zap-log-level=debug", "--leader-elect --zap-log-level=debug"),
        ("-leader-elect=false -metrics-bind-address :80", "--metrics-bind-address :80"),
        ("--leader-elect=maybe", "--leader-elect=maybe"),
    ],
)
def test_flags_may_be_spelt_as_for_go(written, meant):
    assert from_go_spelling(written.split()) == meant.split()


def test_a_bug_is_one_sentence_that_quotes_no_data(monkeypatch, capsys):
    monkeypatch.delenv(main.TRACEBACK_VARIABLE, raising=False)
    monkeypatch.setattr(commands, "app", lambda *_, **__: {}["a token"])

    with pytest.raises(SystemExit, match="2"):
        main.main()
    assert capsys.readouterr().err == (
        "Error: This is a bug (KeyError); report it, with what APPLICATION_CONNECTOR_TRACEBACK=1 prints.\n"
    )
