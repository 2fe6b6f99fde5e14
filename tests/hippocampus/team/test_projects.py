import pytest

from memories.models import Project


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
