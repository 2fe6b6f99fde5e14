import io
import zipfile

import pytest
from django.apps import apps
from django.contrib import admin as django_admin
from django.urls import reverse

from hippocampus.web.admin_site import OUR_APPS
from memories import recall, search
from memories.models import Memory, Project

LIST = "/admin/memories/memory/"


def run(admin, action, *memories, **more):
    return admin.web.post(
        LIST, {"action": action, "_selected_action": [one.pk for one in memories], **more}, follow=True
    )


def test_every_model_has_pages_and_none_shows_anothers_private_memory(admin, writer):
    admin.save("See [[other]].", tags=["ops"])
    writer.save(
        "The zanzibar plan for [[zanzibar-two]] on node-99.", name="zanzibar", tags=["zanzibar"], private=True
    )
    recall.recall(writer.actor, "zanzibar plan node-99", session="zanzibar")
    assert "Vectors" in admin.web.get("/admin/").text

    for model in (model for model in apps.get_models() if model._meta.app_label in OUR_APPS):
        assert django_admin.site.is_registered(model)
        listing = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        pages = [listing, *(f"{listing}{row.pk}/change/" for row in model._default_manager.all()[:5])]
        for page in (admin.web.get(url, follow=True) for url in pages):
            assert page.status_code == 200
            assert "zanzibar" not in page.text


def test_the_admins_sign_in_is_the_throttled_one(client, db):
    assert client.get("/admin/login/").url.startswith("/accounts/login/")


@pytest.mark.parametrize(
    ("action", "value", "field", "expected"),
    [
        ("approve", None, "review", "approved"),
        ("reject", None, "review", "rejected"),
        ("set_status", "resolved", "status", "resolved"),
        ("set_trust", "verified", "trust", "verified"),
        ("tag", "a, b", "tags", ["old", "a", "b"]),
        ("untag", "old", "tags", []),
        ("move", "blog", "project", "blog"),
    ],
)
def test_a_bulk_action_leaves_a_revision(admin, writer, action, value, field, expected):
    memories = [writer.save(f"Note {n}.", tags=["old"]) for n in range(2)]
    if value:
        assert 'name="value"' in run(admin, action, *memories).text

    run(admin, action, *memories, **({"value": value} if value else {}))

    for memory in memories:
        revision = memory.revisions.get(version=2)
        assert (revision.snapshot[field], revision.source) == (expected, "admin")


def test_archiving_takes_a_memory_out_of_search(admin):
    memory = admin.save()

    run(admin, "archive", memory)

    assert search.search(admin.actor, "node-07") == []


def test_erasing_asks_first(admin):
    memory = admin.save()

    run(admin, "erase", memory, value="yes")
    assert Memory.objects.exists()
    run(admin, "erase", memory, value="erase")
    assert not Memory.objects.exists()


def test_a_refused_row_is_named_and_the_others_go_through(admin, writer, teammate):
    page = run(admin, "approve", writer.save("A.", name="db"), teammate.save("B.", name="db"))

    assert "Done for 1." in page.text
    assert "already has a memory named" in page.text


def test_export_is_a_zip_of_notes(admin):
    packed = b"".join(run(admin, "export", admin.save(name="db")).streaming_content)

    assert b"node-07" in zipfile.ZipFile(io.BytesIO(packed)).read("shop/db.md")


def test_the_form_writes_through_the_actions(admin):
    form = {"project_name": "shop", "name": "db", "body": "postgres://app:hunter2@db/x", "triggers": "[]"}
    form |= {"type": "project", "status": "active", "trust": "observed"}

    admin.web.post(f"{LIST}add/", form)
    memory = Memory.objects.get()
    admin.web.post(f"{LIST}{memory.pk}/change/", form | {"body": "one\r\ntwo", "seen_version": 1})
    refused = admin.web.post(f"{LIST}add/", form | {"body": "What I typed."})

    assert "hunter2" not in memory.body
    assert [revision.snapshot["body"] for revision in memory.revisions.order_by("version")][1:] == [
        "one\ntwo"
    ]
    assert "already has a memory named" in refused.text
    assert "What I typed." in refused.text


def test_projects_members_and_users_are_managed_with_an_audit_trail(admin, writer):
    admin.web.post(
        "/admin/memories/project/add/", {"name": "Payroll", "restricted": "on", "half_life_days": 90}
    )
    project = Project.objects.get(key="payroll", restricted=True, half_life_days=90)
    admin.web.post(
        "/admin/memories/membership/add/", {"project": project.pk, "user": writer.user.pk, "role": "reader"}
    )
    admin.web.post("/admin/memories/projectalias/add/", {"project": project.pk, "name": "wages"})
    admin.web.post(f"/admin/memories/user/{writer.user.pk}/change/", {"reviews_all": "on"})

    texts = set(admin.user.events.values_list("text", flat=True))
    assert texts >= {"made writer a reader", "added the alias wages", "made writer a reviewer"}
