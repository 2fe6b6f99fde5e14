import pytest

from tests.hippocampus.team.visitors import PASSWORD, invitation_link

ODD = ["", "\x00", "9" * 30, "-1", "x" * 2_000, "<b>\r\n\u202e🦛"]


@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_no_field_of_any_form_breaks_the_server(admin, writer, vault, client, odd):
    project, person = f"/projects/{vault.pk}/", f"/people/{writer.user.pk}/"
    forms = [
        ("/tokens/", {"name": "a", "user": "", "scopes": "read", "projects": "vault", "days": 7}),
        ("/people/", {"do": "invite", "role": "writer", "project": vault.pk, "email": "", "uses": 1}),
        ("/people/", {"do": "service", "username": "ci"}),
        ("/account/", {"do": "digest", "webhook": ""}),
        ("/account/", {"do": "email", "email": ""}),
        ("/agents/", {"name": "a"}),
        ("/projects/", {"name": "a"}),
        (project, {"do": "member", "user": writer.user.pk, "role": "reader"}),
        (project, {"do": "settings", "half_life_days": 1}),
        (project, {"do": "alias", "name": "b"}),
        (f"{project}aliases/remove/", {"name": "b"}),
        (f"{person}role/", {"role": "writer"}),
        (f"{person}disable/", {"successor": ""}),
        ("/accounts/login/", {"login": "admin", "password": "guess", "next": "/"}),
        (invitation_link(admin), {"username": "new", "password1": PASSWORD, "password2": PASSWORD}),
    ]
    for path, form in forms:
        visitor = client if path.startswith("/accounts/") else admin.web
        for field in form.keys() - {"do"}:
            reply = visitor.post(path, form | {field: odd})

            assert reply.status_code in (200, 302) and "<b>\r" not in reply.text, (path, field)
