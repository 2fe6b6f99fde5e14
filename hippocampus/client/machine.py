"""How this machine introduces itself to the server."""

import _socket
import sys

from hippocampus import __version__


def describe(agent: str = "") -> dict[str, str]:
    name = _socket.gethostname()[:100] or "unnamed"
    return {"name": name, "version": __version__, "system": sys.platform, "agent": agent}
