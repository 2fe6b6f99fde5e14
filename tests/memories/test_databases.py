"""Our two database backends and the compiled queries, and what they rely on in Django's private API."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from memories import access, actions
from memories.access.compiled import served_to
from memories.models import Memory, Project
from memories.postgres import base as postgres
from memories.sql import Loader, columns, fetch, sql_of


@pytest.mark.parametrize(
    ("ours", "method", "parameters"),
    [
        (
            postgres.SchemaEditor,
            "_iter_column_sql",
            "column_db_type params model field field_db_params include_default",
        ),
        (
            postgres.SchemaEditor,
            "_alter_column_type_sql",
            "model old_field new_field new_type old_collation new_collation",
        ),
        (postgres.SchemaEditor, "_create_like_index_sql", "model field"),
        (postgres.Creation, "_destroy_test_db", "test_database_name verbosity"),
    ],
)
def test_django_still_has_the_private_methods_that_we_override(ours, method, parameters):
    theirs = getattr(ours.__base__, method)

    assert list(inspect.signature(theirs).parameters) == ["self", *parameters.split()]


def test_a_compiled_query_loads_what_a_queryset_does(writer):
    saved = writer.save(tags=["shop"], pinned=False, recheck_on="2040-01-01")
    writer.save("Another note.", name="another")
    own, theirs = columns(Memory), columns(Project)

    for queryset in (Memory.objects.order_by(), access.served(writer.actor)):
        (loaded,) = Loader(queryset, own, project=theirs).load([saved.pk])

        expected = Memory.objects.get(pk=saved.pk)
        for found, wanted, names in ((loaded, expected, own), (loaded.project, expected.project, theirs)):
            assert [repr(vars(found)[name]) for name in names] == [repr(vars(wanted)[name]) for name in names]
            assert vars(found).keys() == vars(wanted).keys()
            assert (found._state.db, found._state.adding) == (wanted._state.db, wanted._state.adding)
    assert fetch(*sql_of(Memory.objects.filter(name=saved.name).values("pk"))) == [(saved.pk,)]
    assert Loader(Memory.objects.filter(pk__in=[]), own).load([saved.pk]) == []


def test_kept_sql_follows_a_change_of_role(reviewer, outsider):
    reviewer.save()
    count = "SELECT count(*) FROM served"
    assert served_to(outsider.actor).rows(count) == [(1,)]

    outsider.user.is_guest = True

    assert served_to(outsider.actor).rows(count) == [(0,)]


def lengthen_half_life(project_id):
    try:
        with transaction.atomic():
            project = Project.objects.get(pk=project_id)
            project.half_life_days += 1
            project.save()
    finally:
        connection.close()


@pytest.fixture
def project(transactional_db, admin):
    return actions.ensure_project(admin.actor, "shop")


def test_transactions_that_read_and_then_write_take_turns(project):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lengthen_half_life, [project.pk] * 20))

    assert Project.objects.get(pk=project.pk).half_life_days == project.half_life_days + 20


def test_a_turn_ends_with_its_transaction_however_that_ends(project):
    def write_elsewhere():
        threads.submit(lengthen_half_life, project.pk).result(20)

    with ThreadPoolExecutor(1) as threads:
        with transaction.atomic():
            transaction.on_commit(write_elsewhere)
        with pytest.raises(ZeroDivisionError), transaction.atomic():
            raise ZeroDivisionError
        write_elsewhere()
        with transaction.atomic():
            connection.close()
        write_elsewhere()

    assert Project.objects.get(pk=project.pk).half_life_days == project.half_life_days + 3
