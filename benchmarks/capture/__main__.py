"""Capture real sessions in order, and have a model judge the notes against the sessions and their labels.

python -m benchmarks.capture --data DATA --llm claude-code --judge claude-code:opus
python -m benchmarks.capture --data DATA --llm off --judge claude-code:opus

`--llm` and `--judge` take any value of the option `llm`, and spend that model's quota.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.capture import judging, reversals
from benchmarks.capture.replay import Replay, Step, labels_of
from benchmarks.harness import Server
from connectors.llm import Model
from hippocampus.client.config import Config
from hippocampus.client.writer import writer_for

# The prompts were written on the sessions before these.
_SCORED = ("cli:29-160", "evaluator:17-98")
_OTHER_FATES = ("superseded in another session", "refined", "left standing", "never stored")

Scored = tuple[Counter[str], list[str]]  # A session's counts, and a line for each verdict.


class Sessions(NamedTuple):
    team: str
    transcripts: list[Path]
    labels: dict[str, judging.Note]
    folder: Path  # For the server's data and the laptop's.


def _retired(steps: Iterable[Step]) -> set[int]:
    return {old["id"] for step in steps for note in step.captured for old in note.get("retires", ())}


def _fate(judge: Model, steps: dict[str, Step], step: Step, old: judging.Note) -> str:
    """What became of the stored note that says what a label says, when this session replaced that label."""
    near = {note["id"]: note for at in (steps[old["session"]], step) for note in at.nearest[old["id"]]}
    stored = {note["id"] for note in judging.saying_the_same(judge, old, list(near.values()))}
    fates = {
        "superseded": _retired([step]),
        "superseded in another session": _retired(steps.values()),
        "refined": {note["id"] for note in step.captured if "refines" in note},
        "left standing": stored,
    }
    return next((fate for fate, notes in fates.items() if stored & notes), "never stored")


def _score(judge: Model, steps: dict[str, Step], step: Step) -> Scored:
    counts, lines = step.counts + Counter(sessions=1), []
    verdicts = judging.worth(judge, step.dialogue, step.captured) if step.captured else []
    for note, verdict in zip(step.captured, verdicts, strict=True):
        counts.update(captures=1, kept=verdict["keep"], refinements="refines" in note)
        lines.append(f"{'keep' if verdict['keep'] else 'JUNK'}: {note['description']} ({verdict['reason']})")
        for old in note.get("retires", ()):
            counts.update(supersessions=1, wrong=not verdict["retires_rightly"])
            lines.append(f"{'retires' if verdict['retires_rightly'] else 'WRONGLY'}: {old['description']}")
    for label in step.labelled:
        if label["worth"] == "must":
            candidates = {note["id"]: note for note in (*step.captured, *step.nearest[label["id"]])}
            is_caught = bool(judging.saying_the_same(judge, label, list(candidates.values())))
            counts.update(must=1, caught=is_caught)
            lines.append(f"{'caught' if is_caught else 'MISSED'}: {label['description']}")
        for old in (old for old in label["replaces"] if old["session"] in steps):
            fate = _fate(judge, steps, step, old)
            counts.update(["reversals", fate])
            lines.append(f"reversal, old note {fate}: {old['description']} → {label['description']}")
    return counts, [f"{step.transcript.stem} {line}" for line in lines]


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def _report(name: str, counts: Counter[str]) -> None:
    sessions, superseded = counts["sessions"], counts["superseded"]
    standing = superseded + counts["refined"] + counts["left standing"]
    rows: dict[str, object] = {
        "Reversals that supersede the right note": _share(superseded, counts["reversals"]),
        "  where the old note stood in the store": _share(superseded, standing),
        "  the others' old note": {fate: counts[fate] for fate in _OTHER_FATES},
        "Wrong supersessions": _share(counts["wrong"], counts["supersessions"]),
    }
    if counts["captures"] or counts["must"]:
        rows |= {
            "Captures worth keeping as written": _share(counts["kept"], counts["captures"]),
            "Labelled `must` notes that are caught": _share(counts["caught"], counts["must"]),
            "Captures a session": f"{counts['captures'] / sessions:.2f}, with {counts['refinements']} refinements",
            "Calls a session": f"{counts['calls'] / sessions:.2f}",
            "Characters sent a session": f"{counts['characters'] / sessions:,.0f}",
            "Other drafts": {
                kind: counts[kind] for kind in ("told again", "dropped by the checks", "waiting")
            },
        }
    print(f"\n{name}: {sessions} sessions")
    for title, figure in rows.items():
        print(f"  {title:42} {figure}", flush=True)


def _model(llm: str) -> Model | None:
    return writer_for(Config({"options": {"llm": llm, "llm_daily_calls": 100_000}}), "claude-code")


def _replayed(options: argparse.Namespace, server: Server, judge: Model, sessions: Sessions) -> list[Scored]:
    replay = Replay(server, sessions.folder, sessions.team, options.llm)
    steps = {step.transcript.stem: step for step in replay.run(sessions.transcripts, sessions.labels)}
    captured = {name: step.captured for name, step in steps.items()}
    (sessions.folder / "captured.json").write_text(json.dumps(captured))
    with ThreadPoolExecutor(options.jobs) as pool:
        return list(pool.map(partial(_score, judge, steps), steps.values()))


def _reversals(options: argparse.Namespace, server: Server, judge: Model, sessions: Sessions) -> list[Scored]:
    reversing = [path for path in sessions.transcripts if reversals.reversed_by(path, sessions.labels)]
    replays = [Replay(server, sessions.folder / path.stem, path.stem, options.llm) for path in reversing]
    with ThreadPoolExecutor(options.jobs) as pool:
        return list(pool.map(partial(reversals.score, judge, sessions.labels), replays, reversing))


def _team(options: argparse.Namespace, folder: Path, judge: Model, chosen: str) -> Counter[str]:
    name, _, span = chosen.partition(":")
    team = options.data / "sessions" / name
    first, last = map(int, span.split("-")) if span else (1, None)
    transcripts = sorted((team / "transcripts").glob("*.jsonl"))[first - 1 : last]
    sessions = Sessions(name, transcripts, labels_of(team), folder / name)
    with Server(sessions.folder / "server", embedder=None) as server:
        server.wait_for_vectors()
        scored = (_reversals if options.reversals else _replayed)(options, server, judge, sessions)
    if options.verbose:
        print("\n".join(line for _, lines in scored for line in lines))
    total = sum((counts for counts, _ in scored), Counter())
    _report(chosen, total)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--llm", default="off")
    parser.add_argument("--judge", help="default: the same as --llm")
    parser.add_argument("--sessions", nargs="+", default=_SCORED, metavar="TEAM[:FIRST-LAST]")
    parser.add_argument(
        "--keep", type=Path, help="leave the servers' data in this new folder, to read the queue"
    )
    parser.add_argument("--jobs", type=int, default=4, help="how many questions the judge gets at once")
    parser.add_argument(
        "--reversals", action="store_true", help="only sessions that reverse a note, among the labelled notes"
    )
    parser.add_argument("--verbose", action="store_true", help="print each verdict")
    options = parser.parse_args()
    options.data = options.data.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        os.environ["HIPPOCAMPUS_HOME"] = str(folder / "judge")
        os.environ.pop("HIPPOCAMPUS_LLM", None)
        if not (judge := _model(options.judge or options.llm)):
            parser.error("--judge has to name a model")
        totals = [_team(options, folder, judge, chosen) for chosen in options.sessions]
    if len(totals) > 1:
        _report("All", sum(totals, Counter()))


if __name__ == "__main__":
    main()
