"""There are no settings to write: the few choices come from HIPPOCAMPUS_* variables. See docs/configuration.md."""

from hippocampus.settings.accounts import *  # noqa: F403
from hippocampus.settings.core import *  # noqa: F403
from hippocampus.settings.database import *  # noqa: F403
from hippocampus.settings.deployment import *  # noqa: F403
from hippocampus.settings.oauth import *  # noqa: F403
