import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import time_machine
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django_q.models import OrmQ

from hippocampus.operations import backups, restoring
from hippocampus.server.leases import LEASE_SECONDS, LeasingBroker
from memories.models import Memory, Proposal
from memories.models.index import Document, Section
from memories.postgres import bulk
from memories.search import search
from memories.search.backends import postgres
from memories.sql import execute, fetch


def test_text_that_postgres_cannot_hold_is_replaced(reviewer):
    memory = reviewer.save("A note.")

    Memory.objects.update(citations=["\x00", "\\u0000", "\ud83d", "😀"])
    memory.refresh_from_db()

    assert memory.citations == ["\ufffd", "\\u0000", "\ufffd", "😀"]
    assert not Memory.objects.filter(name="a\x00").exists()


def test_text_sorts_by_code_point_in_any_locale(db):
    sql = """SELECT DISTINCT collation_name FROM information_schema.columns
        WHERE data_type = ANY(%s) AND table_name = ANY(%s)"""

    assert fetch(sql, [["text", "character varying"], bulk.our_tables()]) == [("C",)]


@pytest.mark.parametrize("hidden", [0, 150, 298])
def test_the_graph_finds_the_nearest_among_what_is_allowed(reviewer, monkeypatch, hidden):
    document = reviewer.save("A note.").documents.get()
    rejected = {
        "memory": document.memory,
        "author": reviewer.user,
        "state": "rejected",
        "changes": {},
        "base": {},
    }
    documents = Document.objects.bulk_create(
        Document(memory=document.memory, proposal=proposal, length=1, sitting=0)
        for proposal in Proposal.objects.bulk_create(Proposal(**rejected) for _ in range(300))
    )
    # The nth differs from the query in n bits.
    Section.objects.bulk_create(
        Section(document=each, position=0, model=1, bits=np.packbits(np.arange(384) < at).tobytes())
        for at, each in enumerate(documents)
    )
    ids = [each.pk for each in documents]
    allowed = np.isin(np.arange(ids[-1] + 1), ids[hidden:])
    monkeypatch.setattr(postgres, "EXACT_DOCUMENTS", 0)

    found = postgres.nearest(1, np.zeros(384), bytes(48), allowed, 5)

    assert sorted(found) == ids[hidden : hidden + 5]
    assert fetch("SELECT pg_stat_get_xact_numscans('section_graph'::regclass)")[0][0] > 0


def test_a_job_passes_on_only_when_its_claim_is_not_renewed(db):
    first, second = LeasingBroker(), LeasingBroker()
    first._renewer = second._renewer = threading.current_thread()
    job = first.enqueue("payload")

    with time_machine.travel(timezone.now(), tick=False) as clock:
        clock.shift(1)
        assert first.dequeue() == [(job, "payload")]
        for _ in range(3):
            clock.shift(LEASE_SECONDS - 1)
            assert second.dequeue() == []
            first.renew()
        clock.shift(LEASE_SECONDS + 1)
        assert second.dequeue() == [(job, "payload")]
    assert OrmQ.objects.count() == 1


def test_a_backup_neither_waits_for_a_writer_nor_holds_its_work(transactional_db, reviewer):
    def back_up():
        try:
            return backups.make()
        finally:
            connection.close()

    reviewer.save("Before.")
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        reviewer.save("During.")
        backup = pool.submit(back_up).result(120)
    restoring.restore(backup, keep_newer=False)

    assert [memory.body for memory in Memory.objects.all()] == ["Before."]
    assert reviewer.save("After.").pk > Memory.objects.get(body="Before.").pk + 1


def test_a_backup_of_an_older_schema_is_restored_and_migrated(transactional_db, reviewer):
    reviewer.save("On node-07.")
    MigrationExecutor(connection).migrate([("sessions", None)])
    execute("CREATE TABLE another_programs AS SELECT 1")

    restoring.restore(backups.make(), keep_newer=False)

    assert {"django_session", "another_programs"} <= set(connection.introspection.table_names())
    assert search(reviewer.actor, "node-07")
