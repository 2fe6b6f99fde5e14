"""The official MCP conformance suite against a real server, for what it offers: tools over Streamable HTTP.

It needs Node 22 or newer on PATH, and fetches the suite with npx. The suite's other scenarios call
tools, resources and prompts of its own example server.
"""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import Server

SUITE = "@modelcontextprotocol/conformance@0.1.16"
SCENARIOS = ("server-initialize", "ping", "tools-list", "dns-rebinding-protection")


def main() -> None:
    failed = []
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        # The suite sends no headers of ours, so the token goes in the path.
        url = f"{server.url}/mcp/{server.token('agent')}"
        for scenario in SCENARIOS:
            command = ["npx", "--yes", SUITE, "server", "--url", url, "--scenario", scenario]
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            print(
                f"{scenario}: {(done.stdout + done.stderr).partition('Test Results:')[2].strip() or done.stderr}"
            )
            failed += [scenario] if done.returncode else []
    raise SystemExit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
