"""The daily message that tells someone what waits for them, by email or Slack incoming webhook."""

import logging
from collections import Counter

import httpx
from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Count, Min
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.timesince import timesince

from hippocampus.addresses import base_url
from memories import access, actions, outgoing, waiting
from memories.actor import Actor
from memories.errors import Invalid
from memories.models.users import Digest

logger = logging.getLogger(__name__)

SLACK_HOST = "hooks.slack.com"
WEBHOOK_CHARS = 500
_LISTED_PROJECTS = 10


def check_webhook(address: str) -> httpx.URL:
    """Any user can give one, so it must not aim the server at a host that the operator did not choose."""
    try:
        # Parsed by the library that will call it: two parsers may disagree on the host.
        url = httpx.URL(address)
        named = url.scheme in ("http", "https") and url.netloc.decode() in settings.WEBHOOK_HOSTS
        slack = (url.scheme, url.host, url.port) == ("https", SLACK_HOST, None)
    except (httpx.InvalidURL, UnicodeError):
        named = slack = False
    if not (named or slack) or url.userinfo or len(address) > WEBHOOK_CHARS:
        raise Invalid(
            f"A webhook's address starts with https://{SLACK_HOST}/. "
            "The server's operator can allow other hosts in HIPPOCAMPUS_WEBHOOK_HOSTS."
        )
    return url


def of(actor: Actor) -> Digest:
    return Digest.objects.filter(user=actor.user).first() or Digest(user=actor.user)


@actions.writing()
def subscribe(actor: Actor, *, by_email: bool, webhook: str) -> Digest:
    if by_email and not settings.SENDS_EMAIL:
        raise Invalid("This server sends no email. Its operator can set HIPPOCAMPUS_EMAIL_URL.")
    if by_email and not actor.user.email:
        raise Invalid("Save your email address first.")
    if webhook:
        check_webhook(webhook)
    digest = of(actor)
    digest.by_email, digest.webhook, digest.problem = by_email, webhook, ""
    digest.save()
    return digest


def compose(actor: Actor) -> tuple[str, str] | None:
    """The subject and the text, or None when nothing waits. It leaves the server, so it quotes no memory."""
    by_project: Counter[str] = Counter()
    kinds, dates = [], []
    for found, project, label in (
        (waiting.new_memories(actor), "project__name", "New memories"),
        (access.proposals_awaiting_review(actor), "memory__project__name", "Proposed changes"),
        (access.conflicts_waiting_for(actor), "first__project__name", "Conflicts"),
        (access.doubts_waiting_for(actor), "memory__project__name", "Notes to check again"),
    ):
        rows = list(found.order_by().values_list(project).annotate(Count("pk"), Min("created")))
        if rows:
            kinds.append(f"{label}: {sum(count for _, count, _ in rows):,}")
            by_project.update({name: count for name, count, _ in rows})
            dates += [oldest for _, _, oldest in rows]
    if not (total := by_project.total()):
        return None
    listed = [f"- {name}: {count:,}" for name, count in by_project.most_common(_LISTED_PROJECTS)]
    if len(by_project) > len(listed):
        listed.append(f"- and {len(by_project) - len(listed)} more")
    age = timesince(min(dates), depth=1).replace("\xa0", " ")
    # A writer has no queue, and is asked only about their own notes.
    page = "review" if access.reviewed_projects(actor).exists() else "upkeep"
    lines = [*kinds, f"The oldest has waited {age}.", "", *listed, "", f"Review them: {base_url()}/{page}/"]
    return f"{total:,} item{pluralize(total, ' waits,s wait')} for your review", "\n".join(lines)


def _mail(address: str, subject: str, text: str) -> str:
    if not settings.SENDS_EMAIL:
        return "The email was not sent: this server no longer sends email."
    if not address:
        return "The email was not sent: your account has no email address."
    try:
        footer = f"\n\nTo stop these messages: {base_url()}/account/\n"
        send_mail(f"Hippocampus: {subject}", text + footer, None, [address])
    except (OSError, ValueError) as error:
        return f"The email was not sent: {error}."
    return ""


def _post(webhook: str, subject: str, text: str) -> str:
    # Slack reads <...> as a mention or a link, and a project's name is anyone's text.
    escaped = (
        f"Hippocampus: {subject}\n{text}".replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    )
    try:
        # Checked again, as the operator may have withdrawn the host.
        url = check_webhook(webhook)
        reply = outgoing.send("POST", url, json={"text": escaped}, seconds=10, most_bytes=2**20)
    except Invalid as refusal:
        return refusal.message
    except outgoing.NoReply as error:
        return f"The webhook could not be reached ({error})."
    return "" if reply.is_success else f"The webhook answered with HTTP {reply.status_code}."


def deliver(digest: Digest, subject: str, text: str) -> str:
    """Send by each chosen way. Returns what went wrong, which the account page also shows."""
    problems = []
    if digest.by_email:
        problems.append(_mail(digest.user.email, subject, text))
    if digest.webhook:
        problems.append(_post(digest.webhook, subject, text))
    problem = " ".join(filter(None, problems))
    Digest.objects.filter(pk=digest.pk).update(problem=problem)
    return problem


def send_digests() -> None:
    """The daily job."""
    today = timezone.now().date()
    due = (
        Digest.objects.filter(user__is_active=True).exclude(by_email=False, webhook="").exclude(sent_on=today)
    )
    for digest in due.select_related("user"):
        message = compose(Actor(digest.user))
        # Claimed before it is sent, because a job can run twice.
        if (
            message
            and due.filter(pk=digest.pk).update(sent_on=today)
            and (problem := deliver(digest, *message))
        ):
            logger.warning("The digest of %s did not arrive. %s", digest.user, problem)
