"""The time and memory that capture takes on a large transcript, and then on a little more of it."""

import argparse
import json
import resource
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.capture import cases
from connectors.capture import Conversation
from connectors.formats.transcripts import Transcript
from hippocampus.client.capturing import read

_TOOL_CALLS_A_TURN = 6
_OUTPUT = "src/shop/orders.py:41: def total(self) -> Decimal: return sum(self.lines)\n" * 100


def records() -> Iterator[dict[str, Any]]:
    """The labelled conversations over and over, with the tool output that fills real transcripts."""
    spoken = [turn for case in cases() for turn in case.turns if turn.role != "tool"]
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
    source, conversation, offset = records(), Conversation(), 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "transcript.jsonl"
        for title, megabytes in (("first reading", parser.parse_args().megabytes), ("next reading", 1)):
            with path.open("a", encoding="utf-8") as file:
                while file.tell() < offset + megabytes * 1_000_000:
                    print(json.dumps(next(source)), file=file)
            transcript, started = Transcript(path, offset), time.process_time()
            read(transcript, conversation, with_llm=False)
            print(
                f"{title}: {(transcript.offset - offset) / 1e6:.0f} MB in {time.process_time() - started:.1f} s of CPU"
            )
            conversation, offset = Conversation.restored(conversation.state()), transcript.offset
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
