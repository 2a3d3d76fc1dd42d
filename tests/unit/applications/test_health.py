from collections import Counter

import pytest

from application_connector.api.problems import Problem, ProblemReason
from application_connector.applications.health import health_of, problem_event

ERROR = Problem(ProblemReason.CREDENTIALS_MISSING, "spec.a", "It is gone.")
WARNING = Problem(ProblemReason.CREDENTIALS_EXPIRING, "spec.b", "It ends soon.")


@pytest.mark.parametrize(
    ("total", "problems", "status", "words", "failing", "listed", "omitted"),
    [
        (0, {}, True, "There are no Applications.", 0, {}, None),
        (2, {}, True, "No Application has a problem", 0, {}, None),
        (2, {"a": [WARNING]}, False, "Application a: It ends soon.", 0, {"a": 1}, None),
        (
            2,
            {"a": [WARNING], "b": [ERROR] * 5},
            False,
            "b: It is gone. 2 Applications",
            1,
            {"b": 3, "a": 1},
            2,
        ),
        (
            50,
            {f"{n:02}": [ERROR, WARNING] for n in range(40)},
            False,
            "40 Applications have",
            40,
            {f"{n:02}": 1 for n in range(30)},
            50,
        ),
    ],
)
def test_the_status_lists_the_worst_and_counts_the_rest(
    total, problems, status, words, failing, listed, omitted
):
    health = health_of(total, problems)

    assert (health.condition.status, health.condition.state) == (status, "Ready")
    assert words in health.condition.message
    assert (health.status.total, health.status.failing, health.status.omitted) == (total, failing, omitted)
    assert [*Counter(each.application for each in health.status.problems).items()] == [*listed.items()]
    assert health.counts.get(ERROR.reason, 0) == failing


def test_an_event_tells_of_the_new_problem():
    event = problem_event("erp", [ERROR.message], [ERROR, WARNING])
    assert (event.reason, event.is_warning) == ("CredentialsExpiring", True)
    assert event.message == "Application erp, spec.b: It ends soon. It has 2 problems in all."
