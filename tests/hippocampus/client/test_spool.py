import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from hippocampus.client import spool
from hippocampus.client.http import Client, ClientError


@pytest.fixture(autouse=True)
def away(laptop, on_laptop, scripted):
    laptop.connect(scripted.url, "dummy")
    scripted.answer = 503


def come_back(server, answer=None):
    server.answer = answer or {"id": 1}
    server.received.clear()


def test_writes_wait_masked_and_are_sent_in_order_once(scripted):
    for body in ("first postgres://app:hunter2@db/x", "second"):
        assert spool.send_or_spool("memories/", {"body": body}) is None
    assert "hunter2" not in spool.waiting()[0].read_text()
    assert spool.flush() == 0
    come_back(scripted)

    assert (spool.flush(), spool.flush()) == (2, 0)
    assert [sent["body"].split()[0] for sent in scripted.sent_to("memories/")] == ["first", "second"]


def test_flushes_at_the_same_time_send_nothing_twice(scripted):
    client = Client.from_config()
    for number in range(20):
        spool.send_or_spool("memories/", {"body": number}, client)
    come_back(scripted)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: spool.flush(), range(4)))

    assert sorted(sent["body"] for sent in scripted.sent_to("memories/")) == list(range(20))


def test_a_refusal_is_raised_now_or_kept_with_its_reason_later(scripted):
    spool.send_or_spool("memories/", {"body": "later"})
    come_back(scripted, 403)

    with pytest.raises(ClientError, match="No"):
        spool.send_or_spool("memories/", {"body": "now"})
    spool.flush()

    assert spool.waiting() == []
    assert ["later" in file.read_text() for file in spool.refused()] == [True]


def test_writes_outlast_an_expired_token_and_never_go_to_another_server(laptop, scripted):
    spool.send_or_spool("memories/", {"body": "kept"})
    come_back(scripted, 401)
    spool.flush()
    come_back(scripted)
    laptop.connect(f"{scripted.url}/other", "dummy")

    spool.flush()

    assert (len(spool.waiting()), scripted.received) == (1, [])


def test_a_write_claimed_by_a_process_that_died_is_sent_later(scripted):
    spool.send_or_spool("memories/", {"body": "orphan"})
    claimed = spool.waiting()[0].rename(spool.waiting()[0].with_suffix(".sending"))
    come_back(scripted)
    assert spool.flush() == 0

    os.utime(claimed, (0, 0))

    assert spool.flush() == 1


def test_the_client_waits_out_a_rate_limit(scripted):
    def limit_once(output):
        scripted.answer = {"id": 1}
        output.write(b"HTTP/1.0 429 Slow\r\nRetry-After: 0\r\n\r\n")

    scripted.answer = limit_once

    assert spool.send_or_spool("memories/", {"body": "busy"}) == {"id": 1}


def test_the_next_prompt_tells_of_a_refused_write_once(laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop)
    spool.send_or_spool("memories/", {"body": "later"})
    come_back(scripted, 403)
    spool.flush()
    come_back(scripted)

    first, second = (laptop.hook("UserPromptSubmit", shop, prompt=prompt) for prompt in ("one", "two"))

    assert "refused 1 write(s) that had waited on this machine. It said: No." in first["systemMessage"]
    assert "systemMessage" not in second
    assert len(spool.refused()) == 1


def test_a_terminal_is_told_of_a_refused_write_at_once(scripted, capsys, monkeypatch):
    spool.send_or_spool("memories/", {"body": "later"})
    come_back(scripted, 403)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)

    spool.flush()

    assert "refused 1 write(s)" in capsys.readouterr().err
