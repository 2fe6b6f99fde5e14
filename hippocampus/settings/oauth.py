"""OAuth 2.1, for MCP clients that cannot be handed a token, such as claude.ai."""

from urllib.request import getproxies_environment

from hippocampus.settings.environment import env

_DAY = 24 * 3600
_IS_BEHIND_A_PROXY = bool({"https", "all"} & set(getproxies_environment()))

OAUTH2_PROVIDER = {
    "SCOPES": {
        "read": "Search and read the memories that you can see",
        "write": "Propose memories and changes as you",
    },
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * _DAY,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "OAUTH2_VALIDATOR_CLASS": "api.rotation.Validator",
    # A client that is offered metadata documents does not fall back on registering, and they are never
    # fetched through a proxy, which would choose the address itself.
    "CIMD_ENABLED": env.bool("OAUTH_CLIENT_DOCUMENTS", not _IS_BEHIND_A_PROXY),
    "CIMD_METADATA_FETCHER": "api.client_metadata.DocumentFetcher",
    "CIMD_REGISTRATION_PERMISSION_CLASSES": ["api.client_metadata.OnlyForConsent"],
    "CIMD_FETCH_TIMEOUT_SECONDS": 5,
    "CIMD_MAX_DOCUMENT_SIZE": 16_384,
    "DCR_ENABLED": True,
    # Registering gives a client nothing until a signed-in person consents.
    "DCR_REGISTRATION_PERMISSION_CLASSES": ["oauth2_provider.dcr.AllowAllDCRPermission"],
    # Registration holds http to loopback. The last two are editors' own schemes.
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", "cursor", "vscode"],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "OAUTH2_RESPONSE_TYPES_SUPPORTED": ["code"],
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none", "client_secret_post", "client_secret_basic"],
    "OAUTH2_PROTECTED_RESOURCE_NAME": "Hippocampus",
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}
