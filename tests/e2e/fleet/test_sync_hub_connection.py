"""A cluster's identity on the hub."""

from datetime import UTC, datetime

from application_connector.fleet import names
from tests.harness.fleet import requests_by
from tests.harness.fleet_data import link_problem, listed, wait_for_beats


def make_renewal_due(member, enrolment):
    token = enrolment.token.model_copy(update={"renew_at": datetime.now(UTC)})
    due = enrolment.model_copy(update={"token": token})
    member.cluster.patch(names.ENROLMENT, {"data": due.to_secret()["data"]})


def token_in_use(member):
    last = requests_by(names.syncer_account(member.name), member.fleet.hub)[-1]
    return last.entry["user"]["extra"]["authentication.kubernetes.io/credential-id"]


def test_the_token_is_renewed_when_due_even_while_the_exchange_fails(fleet):
    alpha = fleet.alpha.start()
    wait_for_beats(alpha, 1)
    first, first_in_use = alpha.enrolment(), token_in_use(alpha)

    make_renewal_due(alpha, first)
    fleet.eventually(lambda: alpha.enrolment().token.value != first.token.value)
    second = alpha.enrolment()
    assert second.token.renew_at > datetime.now(UTC)
    assert second.model_copy(update={"token": first.token}) == first
    wait_for_beats(alpha)
    assert token_in_use(alpha) != first_in_use
    assert alpha.syncer.metric("application_connector_fleet_operations_total", operation="token") == 1

    fleet.hub.delete(names.heartbeat("alpha"))
    fleet.eventually(lambda: link_problem(alpha))
    make_renewal_due(alpha, second)
    fleet.eventually(lambda: alpha.enrolment().token.value != second.token.value)


def test_a_second_cluster_with_the_same_enrolment_gets_and_says_nothing(fleet):
    alpha, beta = fleet.alpha, fleet.beta
    fleet.controller.start()
    alpha.start()
    fleet.secret("login", username="erp", password="first")
    fleet.apply_policy("base", applications=[listed("erp", "login")], secrets=["login"])
    alpha.wait_for_item("base", "Application/erp")
    alpha.syncer.stop()

    # As after a restore of alpha's backup into a new cluster.
    beta.install_without_operator()
    make_renewal_due(beta.join(), alpha.enrolment())
    mark = fleet.hub.mark()
    beta.syncer.start()

    assert "alpha is another cluster" in fleet.eventually(lambda: link_problem(beta))
    assert (beta.application("erp"), beta.secret("login")) == (None, None)
    asked = requests_by(names.syncer_account("alpha"), fleet.hub, mark)
    assert {(each.resource, each.is_write) for each in asked} == {("connectorclusters", False)}
