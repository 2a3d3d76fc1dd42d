"""What the sandbox prints for a status."""

from application_connector.sandbox.display import Display

CAUSE = "Istio is missing."


def test_the_parts_come_before_the_whole_and_a_cause_is_told_once(capsys):
    conditions = [
        {"type": type_, "status": "False", "reason": reason, "message": CAUSE}
        for type_, reason in (
            ("Ready", "IstioMissing"),
            ("Installed", "ApplyObjError"),
            ("IstioReady", "IstioMissing"),
        )
    ]
    Display().show({"status": {"state": "Error", "conditions": conditions}})

    assert [" ".join(line.split()[1:]) for line in capsys.readouterr().out.splitlines()] == [
        f"IstioReady False IstioMissing: {CAUSE}",
        "Ready False IstioMissing",
        "Installed False ApplyObjError",
        "State Error",
    ]


def test_a_module_in_error_is_not_said_to_serve(capsys):
    Display().conclude({"state": "Error", "description": CAUSE, "gatewayURL": "https://gateway.example.com"})

    assert capsys.readouterr().out.strip().splitlines() == ["The module is Error.", CAUSE]
