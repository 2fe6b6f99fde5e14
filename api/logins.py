"""Signing a machine in through the browser.

The machine makes up a secret, and its user confirms a code that is a hash of it. Only the holder of the
secret can then collect a token. Nothing is stored until someone who is signed in decides, so strangers
cannot fill a table with requests.
"""

import base64
import datetime as dt
import hashlib
import re

from django.db.models import QuerySet
from django.utils import timezone

from api import machines, tokens
from api.models import Token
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


def _current(code: str) -> QuerySet[LoginDecision]:
    return LoginDecision.objects.filter(code=code, created__gte=timezone.now() - LIFETIME)


def decision_of(actor: Actor, code: str) -> LoginDecision | None:
    return _current(code).filter(user=actor.user).first()


@actions.writing()
def _retire(replaced: QuerySet[Token]) -> None:
    # A token that was made by hand and pasted may be in use elsewhere too.
    for token in tokens.live(replaced).filter(by_login=True).select_related("user"):
        tokens.revoke_token(Actor(token.user, source="login"), token.pk)


def retire(old_secret: str) -> None:
    """End the token that a machine held before it logged in again."""
    _retire(tokens.with_secret(old_secret))


def collect(secret: str, machine_name: str, *, retires_old: bool = False) -> str | None:
    """A new token, once. None while nobody has decided.

    It ends the person's earlier logins from a machine of that name, unless the client `retires_old` tokens
    itself, which tells two laptops with one name apart.
    """
    current = _current(code_for(secret))
    if (decision := current.select_related("user").first()) is None:
        return None
    with actions.writing():
        if not decision.approved:
            raise Forbidden("The login was denied in the browser.", code="login_denied")
        if not current.filter(collected=False).update(collected=True):
            raise Forbidden("This login has been used. Run `hippocampus login` again.", code="login_used")
        actor = Actor(decision.user, source="login")
        token, new_secret = tokens.create_token(actor, decision.user, scopes=(READ, WRITE), name=machine_name)
        if token.name:
            if not retires_old:
                _retire(decision.user.tokens.filter(name=token.name))
            machines.note_contact(actor, machine_name, secret=new_secret, at_once=True)
        Token.objects.filter(pk=token.pk).update(by_login=True)
        return new_secret
