"""Signing a machine in through the browser.

The machine makes up a secret, and its user confirms a code that is a hash of it. Only the holder of the
secret can then collect a token. Nothing is stored until someone who is signed in decides, so strangers
cannot fill a table with requests.
"""

import base64
import datetime as dt
import hashlib
import re

from django.utils import timezone

from api import tokens
from api.models.machines import LoginDecision
from memories import actions
from memories.actor import READ, WRITE, Actor
from memories.errors import Clash, Forbidden, Invalid

LIFETIME = dt.timedelta(minutes=10)
_CODE = re.compile(r"[A-Z2-7]{4}(-[A-Z2-7]{4}){3}")


def code_for(secret: str) -> str:
    letters = base64.b32encode(hashlib.sha256(secret.encode(errors="replace")).digest()).decode()
    return "-".join(letters[start : start + 4] for start in range(0, 16, 4))


def checked_code(code: str) -> str:
    if not _CODE.fullmatch(code := code.strip().upper()):
        raise Invalid("This link has no valid code. Run `hippocampus login` again, and open the whole link.")
    return code


@actions.writing()
def decide(actor: Actor, code: str, *, approved: bool) -> None:
    LoginDecision.objects.filter(created__lt=timezone.now() - LIFETIME).delete()
    answer = {"user": actor.user, "approved": approved}
    decision, _ = LoginDecision.objects.get_or_create(code=checked_code(code), defaults=answer)
    if (decision.user_id, decision.approved) != (actor.user.pk, approved):
        raise Clash("This code has been answered already. Run `hippocampus login` again.")


def collect(secret: str, machine_name: str) -> str | None:
    """A new token, once. None while nobody has decided."""
    current = LoginDecision.objects.filter(code=code_for(secret), created__gte=timezone.now() - LIFETIME)
    if (decision := current.select_related("user").first()) is None:
        return None
    with actions.writing():
        if not decision.approved:
            raise Forbidden("The login was denied in the browser.", code="login_denied")
        if not current.filter(collected=False).update(collected=True):
            raise Forbidden("This login has been used. Run `hippocampus login` again.", code="login_used")
        actor = Actor(decision.user, source="login")
        return tokens.create_token(actor, decision.user, scopes=(READ, WRITE), name=machine_name)[1]
