"""`hippocampus hook AGENT`: read one event from standard input, and answer in the agent's own format.

The agent waits for this process, so it imports as little as it can (`python -m benchmarks.hooks`), ends
by a deadline, and exits 0 whatever happens: exit 2 would block the user's prompt.
"""

import _thread
import os
import sys
import time

from connectors.agents import AGENTS

# Set for our background work. An agent that it starts inherits this, and its hooks then do nothing.
NESTED_VARIABLE = "HIPPOCAMPUS_NESTED"
# Set by `doctor`: check the way to the server, and change nothing.
PROBE_VARIABLE = "HIPPOCAMPUS_PROBE"

# Under the promised 2 s by enough for a slow interpreter start.
_DEADLINE_SECONDS = 1.6
_started = 0.0


def main(argv: list[str]) -> None:
    if not argv or argv[0] not in AGENTS:
        usage = f"Usage: hippocampus hook {{{'|'.join(AGENTS)}}} < EVENT.json"
        print(usage, file=sys.stdout if argv[:1] in (["-h"], ["--help"]) else sys.stderr)
        return
    # Socket timeouts don't cover a hanging name lookup or an input that never closes.
    global _started
    _started = time.monotonic()
    _thread.start_new_thread(_exit_at_deadline, ())
    try:
        raw = sys.stdin.buffer.read()
        if not os.environ.get(NESTED_VARIABLE):
            from hippocampus.client.hooks.handlers import answer

            sys.stdout.write(answer(argv[0], raw))
            sys.stdout.flush()
    except Exception:
        from hippocampus.client.hooks.problems import log_exception

        log_exception(f"hook {argv[0]}")
    finally:
        os._exit(0)


def seconds_left() -> float:
    return _DEADLINE_SECONDS - (time.monotonic() - _started if _started else 0)


def _exit_at_deadline() -> None:
    time.sleep(_DEADLINE_SECONDS)
    os._exit(0)
