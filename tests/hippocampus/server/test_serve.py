import json
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from benchmarks.harness import Server, wait_for


def running(processes):
    alive = []
    for process in processes:
        try:
            alive += [process] if process.status() != psutil.STATUS_ZOMBIE else []
        except psutil.NoSuchProcess:
            continue
    return alive


def titled(server, title):
    try:
        return [process for process in running(server.processes()) if title in " ".join(process.cmdline())]
    except psutil.NoSuchProcess:
        return []


def test_a_first_run_and_the_ways_it_ends(tmp_path):
    with Server(tmp_path, embedder=str(tmp_path / "no-such-model"), HIPPOCAMPUS_DATABASE_URL="") as server:
        assert f"{server.url}/setup/" in server.log.read_text()
        assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
        assert stat.S_IMODE((server.data / "hippocampus.sqlite3").stat().st_mode) == 0o600

        api = server.client()
        api.post(
            "memories/", json={"project": "shop", "name": "db", "body": "postgres://app:hunter2@node-07/x"}
        )
        wait_for(lambda: server.health()["vectors"] == "off")
        assert api.post("search/", json={"query": "node-07"}).json()["results"][0]["name"] == "db"

        for title in ("idle", "gunicorn: master", "hippocampus: model"):
            victim = wait_for(lambda title=title: titled(server, title))[0]
            victim.kill()
            wait_for(lambda title=title, victim=victim: set(titled(server, title)) - {victim})
        wait_for(lambda: len(running(server.processes())) == 9 and server.health()["worker"])

        processes = server.processes()
        server.process.kill()
        wait_for(lambda: not running(processes), what="the orphans to exit")

        for lost in server.data.glob("*.sqlite3*"):
            lost.unlink()
        assert "1 created" in server.run("sync", "--full").stdout
        server.start()
        server.run("user", "add", "admin", "--admin")
        api.headers["Authorization"] = (
            f"Bearer {server.run('token', 'create', '--user', 'admin').stdout.strip()}"
        )
        assert api.post("search/", json={"query": "node-07"}).json()["results"][0]["author"] == "admin"

        processes = server.processes()
        server.process.terminate()
        assert server.process.wait(20) == 0
        wait_for(lambda: not running(processes), what="every process to exit")
    assert "Traceback" not in server.log.read_text()
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize(("bind", "cause"), [("nowhere", "is not HOST:PORT"), (None, "Cannot listen on")])
def test_an_address_that_cannot_be_used_is_named(server, tmp_path, bind, cause):
    failed = server.run("serve", "--bind", bind or server.bind, check=False, HIPPOCAMPUS_DATA=str(tmp_path))

    assert (failed.returncode > 0, cause in failed.stderr, "Traceback" in failed.stderr) == (
        True,
        True,
        False,
    )


def test_a_token_is_listed_and_revoked_but_never_shown_again(server):
    secret = server.token("leaver")
    listed = server.run("token", "list", "--user", "leaver").stdout

    server.run("token", "revoke", listed.split()[0])

    assert secret not in listed
    assert server.client("leaver").get("memories/").status_code == 401


def test_eight_agents_write_at_once_while_a_job_runs(server):
    api = server.client()

    def write(agent):
        notes = ({"project": "crowd", "body": f"Agent {agent} learnt fact {n}."} for n in range(10))
        return [api.post("memories/", json=note).status_code for note in notes]

    with ThreadPoolExecutor(9) as pool:
        job = pool.submit(server.run, "sync", "--full")
        statuses = [status for found in pool.map(write, range(8)) for status in found]
        job.result()

    assert statuses == [201] * 80
    assert len(list((server.data / "memories/crowd").iterdir())) == 80


def test_a_chunked_body_is_read(server):
    chunks = iter([json.dumps({"project": "chunks", "body": "In pieces."}).encode()])

    assert server.client().post("memories/", content=chunks).status_code == 201


def test_debug_pages_are_off(server):
    assert "URLconf" not in httpx.get(f"{server.url}/no/such/page/", trust_env=False).text
