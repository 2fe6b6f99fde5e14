"""The time and memory that capture takes on a large transcript, and then on a little more of it."""

import argparse
import json
import os
import resource
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from connectors.formats.transcripts import Transcript
from hippocampus.client import capturing
from hippocampus.client.config import Config
from hippocampus.client.transcripts import Found

_TOOL_CALLS_A_TURN = 6
_OUTPUT = "src/shop/orders.py:41: def total(self) -> Decimal: return sum(self.lines)\n" * 100


def records(data: Path) -> Iterator[dict[str, Any]]:
    """Real conversations over and over, with the tool output that fills real transcripts."""
    spoken = [
        turn for path in sorted(data.glob("sessions/cli/transcripts/*"))[:20] for turn in Transcript(path)
    ]
    spoken = [turn for turn in spoken if turn.role != "tool"]
    for number, turn in enumerate(cycle(spoken)):
        yield {"type": turn.role, "message": {"content": f"{turn.text}\n{number}"}}
        for _ in range(_TOOL_CALLS_A_TURN if turn.role == "assistant" else 0):
            call = {
                "type": "tool_use",
                "id": "1",
                "name": "Bash",
                "input": {"command": f"pytest -k case{number}"},
            }
            yield {"type": "assistant", "message": {"content": [call]}}
            yield {
                "type": "user",
                "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": _OUTPUT}]},
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--data", type=Path, required=True)
    source, offset = records(parser.parse_args().data), 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HIPPOCAMPUS_HOME"] = folder
        path = Path(folder) / "transcript.jsonl"
        for title, megabytes in (("first reading", parser.parse_args().megabytes), ("next reading", 1)):
            with path.open("a", encoding="utf-8") as file:
                while file.tell() < offset + megabytes * 1_000_000:
                    print(json.dumps(next(source)), file=file)
            started, found = time.process_time(), Found("claude-code", "one", path, folder)
            # With a model on, which keeps more of each turn. It is not asked.
            capture = capturing.SessionCapture(Config({"options": {"llm": "agent"}}), found)
            calls = len(capture.entries())
            capture.note_as_read()
            seconds, offset = time.process_time() - started, path.stat().st_size
            print(f"{title}: {megabytes} MB in {seconds:.1f} s of CPU, as {calls} part(s) for the model")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
