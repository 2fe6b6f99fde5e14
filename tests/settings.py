"""The product's settings, on a scratch data folder and whatever the developer's own environment holds."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
    if not _name.startswith("HIPPOCAMPUS_TEST_"):
        del os.environ[_name]
_scratch = tempfile.mkdtemp(prefix="hippocampus-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ |= {"HIPPOCAMPUS_DATA": _scratch, "HIPPOCAMPUS_EMBEDDER": "none"}
# `scripts/test-postgres` sets it.
if _postgres := os.environ.get("HIPPOCAMPUS_TEST_POSTGRES"):
    os.environ["HIPPOCAMPUS_DATABASE_URL"] = _postgres

from hippocampus.settings import *  # noqa: E402, F403
from hippocampus.settings import DATABASES, Q_CLUSTER  # noqa: E402

if _postgres:
    # A command that a test starts must not inherit the database from which the others are made.
    del os.environ["HIPPOCAMPUS_DATABASE_URL"]
    DATABASES["default"]["TEST"] = {"NAME": f"test_{os.getpid()}"}
    DATABASES["default"]["OPTIONS"]["options"] = "-c synchronous_commit=off"
else:
    # A file, as in production: an in-memory database has no WAL and locks differently.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA synchronous = OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
Q_CLUSTER["poll"] = 0
# Otherwise each test client lists every static file before its first request. A real server still does that.
WHITENOISE_AUTOREFRESH = True
