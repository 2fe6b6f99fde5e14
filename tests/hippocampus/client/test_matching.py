import pytest

from hippocampus.client.hooks.matching import matches_command, matches_error, matches_file, normalise_error


@pytest.mark.parametrize(
    ("pattern", "path", "fits"),
    [
        ("*.sql", "db/migrations/001.sql", True),
        ("settings.py", "shop/settings.py", True),
        ("settings.py", "shop/test_settings.py", False),
        ("db/*.sql", "db/a.sql", True),
        ("db/*.sql", "db/old/a.sql", False),
        ("db/*.sql", "vendor/db/a.sql", False),
        ("./db/a.sql", "db/a.sql", True),
        ("/Makefile", "docs/Makefile", False),
        ("src/**/*.ts", "src/a.ts", True),
        ("src/**/*.{ts,tsx}", "src/a/b/c.tsx", True),
        ("src/**/*.{ts,tsx}", "src/a/b/c.css", False),
        ("migrations/", "shop/migrations/0001.py", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("my docs/*.md", "my docs/a.md", True),
        ("**/" * 100 + "x", "a/" * 50 + "xx", False),
    ],
)
def test_file_patterns(pattern, path, fits):
    assert matches_file(pattern, path) is fits


@pytest.mark.parametrize(
    ("pattern", "command", "fits"),
    [
        ("git push --force", "git push origin main --force", True),
        ("git push --force", "cd shop && git -C . push --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force", "git push; rm --force x", False),
        ("git push --force", 'git commit -m "never git push --force"', False),
        ("git push --force", "echo git push --force", False),
        ("git push --force", "bash -lc 'git push --force'", True),
        ("git push --force*", "git push --force-with-lease", True),
        ("manage.py migrate", "DEBUG=1 uv run python ./manage.py \\\n migrate", True),
        ("terraform apply", "terraform plan\nterraform apply -auto-approve", True),
        ("helm upgrade --namespace", "helm upgrade --namespace=prod shop", True),
        ("npm ci && npm test", "npm ci && npm test", True),
        ("npm ci && npm test", "npm ci", False),
        ("make", "cmake .", False),
        ("make deploy", "make deploy # it's Friday", True),
    ],
)
def test_command_patterns(pattern, command, fits):
    assert matches_command(pattern, command) is fits


@pytest.mark.parametrize(
    ("pattern", "fits"),
    [
        ("connection  REFUSED", True),
        ("port * failed: connection", True),
        ("refused * port", False),
        ("*", False),
    ],
)
def test_error_patterns(pattern, fits):
    error = normalise_error("Exit code 2\npsql: port 5432 failed: Connection\n  refused")

    assert matches_error(pattern, error) is fits
