"""What a visitor does on the signed-out pages."""

import re

from django.contrib.auth import get_user

PASSWORD = "a long and unusual phrase"


def signed_in_as(client):
    return get_user(client).username


def sign_in(client, name, password, **extra):
    return client.post("/accounts/login/", {"login": name, "password": password}, **extra)


def fill_in(client, link, username="newcomer", password=PASSWORD):
    return client.post(link, {"username": username, "password1": password, "password2": password})


def invitation_link(admin, role="writer", **fields):
    page = admin.web.post("/people/", {"do": "invite", "role": role, "uses": 1, **fields})
    return re.search(r"/accounts/join/[\w-]+/", page.text)[0]
