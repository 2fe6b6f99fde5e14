from memories.actions import continuity as actions


def test_handoffs_and_trails_show_to_their_author_as_text_and_to_nobody_else(writer, admin, client):
    handoff = actions.save_handoff(writer.actor, "shop", {"summary": "<b>Refunds</b>", "session": "a/b"})
    actions.add_events(writer.actor, "shop", "a/b", [{"text": "<b>Refunds</b>"}])

    for address in ("/handoffs/", handoff.get_absolute_url(), "/handoffs/trails/?session=a%2Fb"):
        assert "&lt;b&gt;Refunds" in writer.web.get(address).text
        assert "Refunds" not in admin.web.get(address).text
        assert client.get(address).status_code == 302
    assert ["a%2Fb" in person.web.get("/handoffs/trails/").text for person in (writer, admin)] == [
        True,
        False,
    ]


def test_a_handoff_is_shared_resumed_and_deleted(writer, teammate):
    address = actions.save_handoff(writer.actor, "shop", {"summary": "Refunds"}).get_absolute_url()
    assert teammate.web.post(f"{address}resume/").status_code == 404

    writer.web.post(f"{address}share/", {"shared": ""})

    assert "resumed by teammate" in teammate.web.post(f"{address}resume/", follow=True).text
    assert teammate.web.post(f"{address}delete/").status_code == 403
    assert "No handoffs yet" in writer.web.post(f"{address}delete/", follow=True).text


def test_a_trail_is_deleted(writer):
    actions.add_events(writer.actor, "shop", "one", [{"text": "make"}])

    assert (
        "No trails yet" in writer.web.post("/handoffs/trails/delete/", {"session": "one"}, follow=True).text
    )
