"""The product's settings, on a scratch data folder and whatever the developer's own environment holds."""

import atexit
import os
import shutil
import tempfile

_KEPT = ("HIPPOCAMPUS_DATABASE_URL",) if os.environ.get("HIPPOCAMPUS_TEST_POSTGRES") else ()
for _name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
    if _name not in _KEPT and not _name.startswith("HIPPOCAMPUS_TEST_"):
        del os.environ[_name]
_scratch = tempfile.mkdtemp(prefix="hippocampus-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ |= {"HIPPOCAMPUS_DATA": _scratch, "HIPPOCAMPUS_EMBEDDER": "none"}

from hippocampus.settings import *  # noqa: E402, F403
from hippocampus.settings import DATABASES, Q_CLUSTER  # noqa: E402

if DATABASES["default"]["ENGINE"] == "memories.sqlite":
    # A file, as in production: an in-memory database has no WAL and locks differently.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA synchronous = OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
Q_CLUSTER["poll"] = 0
