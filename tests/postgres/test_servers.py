import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psycopg
import pytest

from benchmarks.harness import Server, postgres_database, wait_for


def ask(url, sql):
    with psycopg.connect(url, autocommit=True) as database:
        cursor = database.execute(sql)
        return cursor.fetchall() if cursor.description else []


def found(api, query):
    return [hit["id"] for hit in api.post("search/", json={"query": query}).json()["results"]]


def test_two_servers_share_a_store_and_outlive_their_connections(tmp_path):
    first, second = Server(tmp_path, HIPPOCAMPUS_WEB_WORKERS="2"), Server(tmp_path)
    url = first.env["HIPPOCAMPUS_DATABASE_URL"]
    with ThreadPoolExecutor(8) as pool:
        try:
            list(pool.map(Server.start, (first, second)))
            apis = [first.client(), first.client()]
            apis[1].base_url = f"{second.url}/api/v1/"
            assert found(apis[1], "learnt") == []

            def write(number):
                note = {"project": "crowd", "name": f"n{number // 2}", "body": f"Learnt fact {number // 2}."}
                return apis[number % 2].post("memories/", json=note).status_code

            assert sorted(pool.map(write, range(16))) == [200] * 8 + [201] * 8
            assert len(found(apis[0], "learnt")) == len(found(apis[1], "learnt")) == 8
            assert len(list((first.data / "memories/crowd").iterdir())) == 8
            assert ask(url, "SELECT count(*) - count(DISTINCT name) FROM django_q_schedule") == [(0,)]

            wait_for(lambda: ask(url, "SELECT count(*) FROM django_q_ormq") == [(0,)], what="the jobs")
            ask(
                url,
                """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                WHERE datname = current_database() AND pid <> pg_backend_pid()""",
            )
            assert [write(16), write(19)] == [201, 201]
            wait_for(lambda: ask(url, "SELECT count(*) FROM django_q_ormq") == [(0,)], what="the jobs")

            elsewhere = {"check": False, "HIPPOCAMPUS_DATA": str(tmp_path / "elsewhere")}
            assert "different secret key" in first.run("serve", "--bind", ":0", **elsewhere).stderr
            assert "running on this database" in first.run("restore", **elsewhere).stderr

            first.kill()
            assert write(21) == 201 and second.health()["worker"]
        finally:
            for server in (first, second):
                if hasattr(server, "process"):
                    server.kill()


def test_a_sqlite_store_moves_over_whole_and_only_once(tmp_path):
    with Server(tmp_path, HIPPOCAMPUS_DATABASE_URL="") as old:
        api = old.client()
        note = {"project": "shop", "name": "db 🐘", "body": "On node-07.\t\\N", "tags": ["ops"]}
        pk = api.post("memories/", json=note).json()["id"]
        api.patch(f"memories/{pk}/", json={"body": "Now on node-08.\n\\.\n", "version": 1}).raise_for_status()
        routes = (f"memories/{pk}/", f"memories/{pk}/revisions/")
        before = [api.get(route).json() for route in routes]
    new = Server(tmp_path)

    assert "memories: 1, revisions: 2" in new.run("move-to-postgres").stdout
    assert "already holds" in new.run("move-to-postgres", check=False).stderr
    with new:
        api.base_url = f"{new.url}/api/v1/"
        assert [api.get(route).json() for route in routes] == before
        assert found(api, "node-08") == [pk]
        assert api.post("memories/", json={"project": "shop", "body": "Later."}).json()["id"] == pk + 1


@pytest.fixture
def plain_role_url(tmp_path):
    """A database whose owner may not install pgvector."""
    cluster, url = os.environ["HIPPOCAMPUS_TEST_POSTGRES"], urlsplit(postgres_database(tmp_path))
    name = url.path[1:]
    ask(cluster, f"CREATE ROLE {name} LOGIN PASSWORD 'plain'")
    ask(cluster, f"ALTER DATABASE {name} OWNER TO {name}")
    return url._replace(netloc=f"{name}:plain@{url.hostname}:{url.port}").geturl()


def test_a_missing_pgvector_is_named_and_a_plain_role_suffices(tmp_path, plain_role_url):
    server = Server(tmp_path, HIPPOCAMPUS_DATABASE_URL=plain_role_url)

    failed = server.run("user", "add", "admin", check=False)
    assert "CREATE EXTENSION vector" in failed.stderr and "Traceback" not in failed.stderr

    ask(postgres_database(tmp_path), "CREATE EXTENSION vector")
    server.run("backup")
    assert "Restored" in server.run("restore").stdout
