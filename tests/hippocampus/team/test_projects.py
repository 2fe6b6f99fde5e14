import pytest

from memories import actions
from memories.models import Project, ProjectAlias


def test_an_admin_restricts_a_project_and_lets_one_member_in(admin, writer, outsider):
    memory = admin.save()
    page = f"/projects/{memory.project_id}/"

    admin.web.post(page, {"do": "settings", "restricted": "on", "auto_approve": "on", "half_life_days": 30})
    admin.web.post(page, {"do": "member", "user": writer.user.pk, "role": "writer"})

    assert outsider.api.get(f"memories/{memory.pk}/").status_code == 404
    assert writer.save("Approved without review.").review == "approved"
    assert Project.objects.get().half_life_days == 30
    admin.web.post(f"{page}members/{writer.user.pk}/remove/")
    assert writer.web.get(page).status_code == 404


def test_an_alias_leads_to_its_project_until_it_is_removed(admin):
    page = f"/projects/{admin.save().project_id}/"

    admin.web.post(page, {"do": "alias", "name": "shop/web"})
    assert admin.save("One.", project="shop/web").project.name == "shop"
    admin.web.post(f"{page}aliases/remove/", {"name": "shop/web"})
    assert admin.save("Two.", project="shop/web").project.name == "shop/web"
    assert "is already a project" in admin.web.post(page, {"do": "alias", "name": "shop/web"}).text


def test_a_new_project_can_start_restricted_and_takes_no_existing_name(admin, vault):
    admin.web.post("/projects/", {"name": "payroll", "restricted": "on"})

    assert Project.objects.get(name="payroll").restricted
    assert "already names the project" in admin.web.post("/projects/", {"name": "VAULT"}).text
    assert Project.objects.get(name="vault").restricted


def test_the_list_shows_and_counts_only_what_the_reader_is_served(admin, writer, outsider, vault):
    admin.save()
    writer.save("A proposal.")

    page = outsider.web.get("/projects/")

    assert [(project.name, count) for project, count, _ in page.context["rows"]] == [("shop", 1)]
    assert "vault" not in page.text


@pytest.mark.parametrize("path", ["", "{0}/", "{0}/aliases/remove/", "{0}/members/{1}/remove/"])
def test_a_reviewer_changes_no_project(reviewer, writer, vault, path):
    form = {"do": "settings", "half_life_days": 1, "name": "other"}

    assert reviewer.web.post(f"/projects/{path.format(vault.pk, writer.user.pk)}", form).status_code == 403


def confirm(person, page):
    return person.web.post(page.request["PATH_INFO"], dict(page.context["sent"]), follow=True)


def test_a_stale_settings_page_changes_nothing(admin):
    page = f"/projects/{admin.save().project_id}/"
    seen = admin.web.get(page).context["settings_form"]["fingerprint"].value()
    actions.configure_project(admin.actor, Project.objects.get(), restricted=True)

    reply = admin.web.post(page, {"do": "settings", "half_life_days": 9, "fingerprint": seen}, follow=True)

    assert "nothing was saved" in reply.text
    assert list(Project.objects.values_list("restricted", "half_life_days")) == [(True, 365)]


def test_opening_a_project_is_a_step_of_its_own(admin, vault):
    admin.save(project="vault")

    asked = admin.web.post(
        f"/projects/{vault.pk}/", {"do": "settings", "half_life_days": 9, "verbosity": "quiet"}
    )

    assert "with its 1 memory" in asked.text and Project.objects.get().restricted
    confirm(admin, asked)
    assert list(Project.objects.values_list("restricted", "verbosity")) == [(False, "quiet")]


def test_over_rest_a_fingerprint_guards_the_settings_and_opening_then_takes_widen(admin, vault):
    def change(**asked):
        return admin.api.patch("projects/vault/", asked).json()

    stale = admin.api.get("projects/vault/").json()["fingerprint"]
    now = change(verbosity="generous", fingerprint=stale)

    assert now["verbosity"] == "generous"
    assert change(half_life_days=9, fingerprint=stale)["code"] == "stale_version"
    assert change(restricted=False, fingerprint=now["fingerprint"])["code"] == "widens"
    assert change(restricted=False, fingerprint=now["fingerprint"], widen=True)["restricted"] is False


def test_an_alias_cannot_take_an_empty_restricted_projects_name(admin, vault):
    page = admin.web.post(f"/projects/{admin.save().project_id}/", {"do": "alias", "name": "Vault"})

    assert "is already a project" in page.text
    assert admin.save("The safe.", project="vault").project == vault


def test_an_alias_that_was_stored_with_such_a_name_takes_none_of_its_writes(admin, vault):
    # The first release allowed it, and a mirror may still hold one.
    ProjectAlias.objects.create(project=admin.save().project, name="vault", key=vault.key)

    assert admin.save("The safe.", project="Vault").project == vault


def test_the_page_renames_merges_and_deletes(admin, vault):
    memory = admin.save(project="vault")
    shop, empty = (actions.ensure_project(admin.actor, name) for name in ("shop", "empty"))

    admin.web.post(f"/projects/{vault.pk}/", {"do": "rename", "name": "safe"})
    asked = admin.web.post(f"/projects/{vault.pk}/", {"do": "merge", "target": shop.pk})
    assert "Everyone on the team would newly read them" in asked.text and vault.memories.exists()
    assert "Merged &#x27;safe&#x27; into" in confirm(admin, asked).text
    confirm(admin, admin.web.post(f"/projects/{empty.pk}/", {"do": "delete"}))

    assert list(Project.objects.all()) == [shop] and list(shop.memories.all()) == [memory]
    assert sorted(shop.aliases.values_list("name", flat=True)) == ["safe", "vault"]
