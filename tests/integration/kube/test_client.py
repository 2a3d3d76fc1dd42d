from itertools import pairwise

import pytest

from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import ApiError, ConflictError, NotLeaderError, UnreachableError
from application_connector.kube.objects import Ref

NOTE = kinds.CONFIG_MAP.named("note", "default")


async def test_a_listing_in_pages_is_one_snapshot(cluster, client):
    notes = [kinds.CONFIG_MAP.named(f"note-{number}", "default") for number in range(5)]
    for note in notes:
        cluster.apply(note.new({"paged": "yes"}))
    pages = []
    async for page in client.pages(kinds.CONFIG_MAP, "default", labels="paged=yes", size=2):
        pages.append([Ref.of(item) for item in page["items"]])
        cluster.delete(notes[-1])
    assert pages == [notes[:2], notes[2:4], notes[4:]]


async def test_awkward_characters_arrive_as_they_were_sent(cluster, client):
    data = {"text": '🙂 ü "\\ \x00\x1b\x7f\x85\xa0\u2028\u2029\ufeff\uffff\t\r\n: #', "word": "no"}
    await client.apply(NOTE.new(data=data))
    assert cluster[NOTE]["data"] == data

    role = kinds.CLUSTER_ROLE.named("a:b c?d#ü+")
    await client.apply(role.new())
    assert Ref.of(await client.get(role)) == role
    with pytest.raises(ConflictError):
        await client.delete(role, uid="of-an-earlier-one")
    await client.delete(role)
    assert await client.get(role) is None


async def test_retry_after_is_honoured_also_after_the_last_attempt(relay, client):
    relay.answer(429, headers={"Retry-After": "0"}, times=4)
    relay.answer(429, headers={"Retry-After": "1"}, times=1)
    with pytest.raises(ApiError):
        await client.apply(NOTE.new())
    await client.apply(NOTE.new())
    assert [request.status for request in relay.requests] == [429] * 5 + [201]
    assert [after.at - before.at for before, after in pairwise(relay.requests)][-1] >= 1


async def test_a_failed_read_is_never_taken_for_absence(relay, client):
    for status in (301, 401, 403, 500, 503):
        with relay.answer(status), pytest.raises(ApiError) as refusal:
            await client.get(NOTE)
        assert refusal.value.status == status

    answers = []
    async with Client(client.credentials, timeout=0.2) as impatient:
        impatient.on_answer = lambda *answer: answers.append(answer)
        with relay.stall(), pytest.raises(UnreachableError, match=relay.url):
            await impatient.get(NOTE)
    assert answers == [("GET", 0)]


async def test_the_fence_is_asked_again_after_waiting_for_credentials(cluster, relay, client):
    def fence():
        if relay.requests:
            raise NotLeaderError("The Lease has run out.")

    cluster.plane.write_kubeconfig("relayed", "outdated", relay.url)
    await client.credentials.authorization(refused=await client.credentials.authorization())
    cluster.plane.write_kubeconfig("relayed", cluster.plane.admin_token, relay.url)
    client.before_write = fence
    with pytest.raises(NotLeaderError):
        await client.apply(NOTE.new())
    assert [request.status for request in relay.requests] == [401]
