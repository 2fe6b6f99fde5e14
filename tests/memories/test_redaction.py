import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.redaction import MASK, mask, redact

RANDOM = "q7Zk2LmP9xW4vB8nR3tY6uJ1hG5fD0sAeC7iO2pKw"
BEGIN, END = "-----BEGIN RSA " + "PRIVATE KEY-----", "-----END RSA " + "PRIVATE KEY-----"

SECRETS = [
    ("key {} here", "AKIA" + "IOSFODNN7EXAMPLE", "AWS key"),
    ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY", "secret"),
    ("use {}.", "ghp_" + RANDOM[:36], "GitHub token"),
    ("use {}", "github_pat_" + RANDOM, "GitHub token"),
    ("use {}", "xoxb-" + "1234567890-" + RANDOM, "Slack token"),
    ("use {}", "sk-ant-" + "api03-" + RANDOM, "API key"),
    ("use {}", "sk_live_" + RANDOM, "Stripe key"),
    ("use {}", "AIza" + RANDOM[:35], "Google key"),
    ("HIPPOCAMPUS_TOKEN={}", "hippo_" + RANDOM, "Hippocampus token"),
    ("cookie {} set", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + RANDOM, "JWT"),
    ("before\n{}\nafter", f"{BEGIN}\n{RANDOM}\nAb==\n{END}", "private key"),
    ("before\n{}\nand it was cut", f"{BEGIN}\n{RANDOM}\n{RANDOM}", "private key"),
    ("postgres://app:{}@db/x", "hunter2", "password"),
    ("redis://:{}@cache:6379/0", "p@ss:word", "password"),
    ("https://hooks.slack.com/services/{}", "T0123/B0456/" + RANDOM, "webhook"),
    ("curl -H 'Authorization: Bearer {}' x", RANDOM, "bearer token"),
    ("Authorization: Basic {}", "YWRtaW46aHVudGVy", "authorization header"),
    ("curl -s -u admin:{} localhost", "hunter2", "password"),
    ("DB_PASSWORD={} ./run", "swordfish", "password"),
    ("password: {}\nuser: app", "swordfish", "password"),
    ("The password: {} works on staging.", "hunter2", "password"),
    ("**Password:** `{}`", "swordfish", "password"),
    ("?password={}&user=app", "a&b!c", "password"),
    ('{{"password": "{}", "user": "app"}}', "two words", "password"),
    ("client_secret: '{}'", "abcdef", "secret"),
    ("api_key={}.", RANDOM, "API key"),
    ("login --password {} now", "hunter2hunter2", "password"),
]


@pytest.mark.parametrize(("template", "secret", "kind"), SECRETS)
def test_a_secret_is_masked_and_its_surroundings_stay(template, secret, kind):
    masked = template.format(MASK)

    assert redact(template.format(secret)) == (masked, (kind,))
    assert redact(masked) == (masked, ())


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, request 123e4567-e89b-12d3-a456-426614174000",
        "Authorization: Bearer $TOKEN, or Bearer <token>, or Authorization: Bearer YOUR_API_TOKEN",
        "password={{password}} secret=${SECRET} api_key=<key> token=%TOKEN% password=$DB_PASSWORD",
        "postgres://app:${DB_PASSWORD}@db/x and postgres://user:password@host/db",
        "http://localhost:8080/a@b ssh://git@example.com:22/x http://host:80?mail=a@b.c",
        "Password: ask the on-call engineer. The secret: always migrate first.",
        "Rotate the password every 90 days; bearer tokens expire.",
        "def login(password: str, token: Token) -> None: connect(password=password)",
        'password = os.environ["DB_PASSWORD"]\nsecret = settings.SECRET_KEY\nif password == other:',
        "max_token=4096 id-token: write PWD=/home/app secret: /run/secrets/db",
        "pip install sk-learn-is-not-the-name-of-the-package; task-0123456789abcdefghijklmn",
        f"The file starts with {BEGIN} and ends with {END}.",
        "ghp_" + "x" * 36,
    ],
)
def test_ordinary_technical_text_is_left_alone(text):
    assert redact(text) == (text, ())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*(s for _, s, _ in SECRETS), "password", "secret", "://", MASK, *"=: \n\"'@a1,"]),
        max_size=10,
    )
)
def test_masking_twice_changes_nothing(parts):
    once = mask("".join(parts))

    assert mask(once) == once
