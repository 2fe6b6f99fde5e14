from playwright.sync_api import expect

from connectors.models.sources import Connection
from tests.connectors.sources.stand_ins import TOKEN, Slack, message


def test_an_admin_connects_slack_replays_a_failure_and_watches_a_backfill(visit, admin, run_jobs):
    with Slack() as slack:
        slack.history = [message(f"Message {second}", second) for second in range(3)]
        page = visit(admin, "/sources/", phone=True)
        page.get_by_role("button", name="Connect Slack").click()
        expect(page.get_by_text('"request_url"')).to_be_visible()
        page.get_by_label("Signing secret").fill(Slack.SECRET)
        page.get_by_label("Bot token").fill(TOKEN)
        page.get_by_label("API address").fill(f"{slack.url}/api")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("Saved the settings")).to_be_visible()
        page.get_by_label("Channel", exact=True).fill("#security")
        page.get_by_label("Project", exact=True).fill("shop")
        page.get_by_role("button", name="Map", exact=True).click()
        expect(page.get_by_text("#security now feeds shop")).to_be_visible()

        slack.connection = Connection.objects.get()
        slack.once["users.info"] = (200, {}, {"ok": False, "error": "missing_scope"})
        slack.say(message("Live", 9), channel="C0000SECURITY")
        run_jobs()
        page.get_by_role("button", name="Backfill").click()
        expect(page.get_by_text("Backfill running")).to_be_visible()
        expect(page.get_by_text("the whole team can read shop")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.get_by_role("button", name="Replay", exact=True).click()
        expect(page.get_by_text("Replaying 1")).to_be_visible()
        run_jobs()

        expect(page.get_by_text("Backfill done")).to_be_visible()
        expect(page.get_by_role("link", name="4 memories")).to_be_visible()
