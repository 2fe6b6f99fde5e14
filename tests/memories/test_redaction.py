import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import masking
from memories.redaction import MASK, mask, redact, secrets_in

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
    ("DB_PASSWORD={}", "Xk9(mQ2$vL7p", "password"),
    ("DB_PASSWORD={}\r\nPORT=80", "$uper$ecret1", "password"),
    ("DB_PASSWORD=${{DB_PASSWORD:-{}}}", "Zq7vmP2x9", "password"),
    ('password: str = "{}"', "swordfish", "password"),
    ("os.environ['API_KEY'] = '{}'", "abc123def456", "API key"),
    ("RAILS_MASTER_KEY={}", "0f3a9c1e77b24d5f8a6b0c9d2e4f1a3b", "API key"),
    ("API_TOKEN={} make", RANDOM * 40, "token"),
    ("mysql -u root -p{} shop", "swordfish", "password"),
    ("echo '{}' | docker login -u ci --password-stdin", "swordfish", "password"),
    ("CREATE ROLE app WITH PASSWORD '{}';", "swordfish", "password"),
    ("<password>{}</password>", "swordfish", "password"),
    ("<password>{}", "Zq7!vmP2x9", "password"),
    ("- name: DB_PASSWORD\n  value: {}", "swordfish", "password"),
    ("postgres://app:{}@db/x", "p/ss9Word", "password"),
    ("app:{}@tcp(db:3306)/shop", "swordfish", "password"),
    ("the password is {}", "Zq7!vmP2x9", "password"),
    ("The wifi password is {}.", "hunter2", "password"),
    ("| password | {} |", "Zq7!vmP2x9", "password"),
    ("密码：{}", "Zq7!vmP2x9", "password"),
    ('if ("{}" == password) {{', "Zq7!vmP2x9", "password"),
    ("Use {} as the admin password.", "Zq7!vmP2x9", "password"),
    ("API_KEYS={}", RANDOM, "API key"),
    ("requirepass {}", "Zq7vmP2x9", "password"),
    ('auth=("app", "{}")', RANDOM, "secret"),
    ("curl -H 'Cookie: theme=dark; sessionid={}; lang=en' x", RANDOM, "cookie"),
    ('{{"set-cookie": "sid={}; Domain=d1x9zq7k2v0w.example.net"}}', RANDOM, "cookie"),
    ('gh secret set DEPLOY --repo a/b --body "{}"', "swordfish", "password"),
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
        "existingSecret: postgres-auth\nimagePullSecret: regcred\nsecret: my-app-secret-v2",
        "deploy ALL=(ALL) NOPASSWD:ALL\ndeploy ALL=(ALL) NOPASSWD: /usr/bin/systemctl",
        "tests_pass: 142",
        "Cookie: sessionid=<your-session-id>; consent=analytics_and_marketing; tz=America%2FSao_Paulo",
        'gh secret set DEPLOY --body "$(cat key.pem)"\ngh secret set DEPLOY < file && git checkout -b next',
        "gh secret set takes --body for the value",
        "PASSWORD_HASHER=argon2id arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-Xk9mQ2",
        "Token: 15-minute lifetime",
        "docker://alpine:3.19@sha256:ab12 git+ssh://git@example.com:team/repo@v1",
        "--- PASS: TestFoo2Bar (0.00s)",
        "mysql -u root -p shop; docker run -p 27017:27017 mongo",
        "The password is stored in 1Password. The token is base64-encoded, and the secret is SHA256.",
        "Changed the password in commit 9fceb02d0ae5",
        "cache key: v2-deps-9fceb02d0ae598e95dc970b74767f19372d61af8",
        'password = form.get("password1")\nprivate_key: PKCS7PrivateKeyTypes,\nconnect(secret=from_env)',
        "password: ${{ secrets.DB_PW_2 }}\npassword=$(openssl rand -base64 32)\npassword: !vault |",
        "password:\n  secretKeyRef:\n    name: db",
    ],
)
def test_ordinary_technical_text_is_left_alone(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize("shape", masking.SHAPES)
def test_under_one_random_secret_in_200_passes(shape):
    passed = [text for text, secret in masking.samples(shape, 1000, seed=7) if masking.passes(text, secret)]

    assert len(passed) < 5, passed


def test_a_secret_that_was_spared_once_is_masked_the_next_time():
    text = "DB_PASSWORD=swordfish"

    assert mask(text, only=()) == text
    assert mask(text) == mask(text) == f"DB_PASSWORD={MASK}"


def test_the_secrets_themselves_can_be_listed():
    assert secrets_in("PASSWORD=swordfish, and redis://:hunter2@cache") == [
        ("password", "hunter2"),
        ("password", "swordfish"),
    ]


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
