"""What an OAuth client says about itself, when it registers or in a document at the URL that is its id."""

from typing import Any
from urllib.parse import urlsplit

from oauth2_provider import cimd
from oauth2_provider.settings import oauth2_settings
from oauthlib.common import Request

from memories import fields, limits, outgoing
from memories.errors import Invalid, Refusal

LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A key of `request.META`. No header can set it, since those all start with HTTP_.
MAY_FETCH = "hippocampus.may_fetch_client"
_GRANT_TYPES = ("authorization_code", "refresh_token")


def check(client: Any) -> None:
    if not isinstance(client, dict):
        raise Invalid("The request body must be a JSON object.")
    if client.get("client_name", "") is None:
        raise Invalid("'client_name' must be text.")
    fields.clean_text("client_name", client.get("client_name", ""), limit=limits.LABEL_CHARS, one_line=True)
    grant_types, redirects = client.get("grant_types", []), client.get("redirect_uris")
    if not isinstance(grant_types, list) or any(one not in _GRANT_TYPES for one in grant_types):
        raise Invalid("'grant_types' may hold only authorization_code and refresh_token.")
    for uri in redirects if isinstance(redirects, list) else ():
        uri = fields.clean_text("redirect_uris", uri, limit=limits.ORIGIN_CHARS, one_line=True)
        try:
            target = urlsplit(uri)
        except ValueError:
            raise Invalid("A redirect URI is malformed.") from None
        if len(uri.split()) != 1 or (target.scheme == "http" and target.hostname not in LOOPBACK):
            raise Invalid("A redirect URI must be https, or http on this computer's loopback address.")


class OnlyForConsent:
    """A document is fetched for a signed-in person on the consent page, and for no one else."""

    def has_permission(self, request: Request, client_id: str) -> bool:
        return MAY_FETCH in request.headers


class DocumentFetcher(cimd.SafeMetadataFetcher):
    """The library refuses addresses that are not public, connects to the very one that it checked, follows
    no redirect and caps the size. Its timeout holds for each read only, so the deadline is added here."""

    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        fetch, seconds = super().fetch, oauth2_settings.CIMD_FETCH_TIMEOUT_SECONDS
        try:
            document, max_age = outgoing.begin(seconds, lambda deadline: fetch(client_id))()
            client = _for_this_server(document)
            check(client)
        except (outgoing.Late, Refusal) as error:
            raise cimd.CIMDError(str(error)) from None
        if not client.get("client_name"):
            raise cimd.CIMDError("the document has no client_name")
        return client, max_age


def _for_this_server(document: dict[str, Any]) -> dict[str, Any]:
    """One document serves every server, so it may offer more than this one has.

    VS Code's lists the device grant, and ChatGPT's prefers a private key to `none`.
    """
    client = dict(document)
    if isinstance(offered := client.get("grant_types"), list):
        client["grant_types"] = [one for one in offered if one in _GRANT_TYPES]
    if isinstance(offered := client.get("token_endpoint_auth_methods_supported"), list) and "none" in offered:
        client["token_endpoint_auth_method"] = "none"
    return client
