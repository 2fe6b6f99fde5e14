"""Precision and recall of capture without an LLM, on model-labelled conversations.

The rules were tuned on all the sets but one. That one is held out: its mistakes are never listed.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from connectors.capture import Finding, extract
from connectors.formats.transcripts import Turn

DATA = Path(__file__).parent / "data"


@dataclass
class Case:
    name: str
    language: str
    held_out: bool
    turns: list[Turn] = field(default_factory=list)
    expected: list[tuple[str, list[str]]] = field(default_factory=list)
    given_up: list[str] = field(default_factory=list)

    def add(self, label: str, text: str) -> None:
        if label in ("U", "A"):
            self.turns.append(Turn("user" if label == "U" else "assistant", text))
        elif label in ("T", "F"):
            command, _, output = text.partition(" =>")
            self.turns.append(Turn("tool", output.strip(), command=command, failed=label == "F"))
        elif label == "E":
            self.turns.append(Turn("tool", "", files=(text,)))
        elif label == "old":
            self.given_up.append(text.lower())
        else:
            self.expected.append((label.removeprefix("keep "), text.lower().split(" ; ")))


def cases() -> Iterator[Case]:
    for path in sorted(DATA.glob("conversations-*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n## ")[1:]:
            name, *lines = block.strip().split("\n")
            case = Case(name, "pt" if name.startswith("pt-") else "en", "held-out" in path.name)
            for line in lines:
                label, _, text = line.partition(": ")
                case.add(label, text.replace("\\n", "\n"))
            yield case


def holds(finding: Finding, terms: list[str]) -> bool:
    return all(term in finding.body.lower() for term in terms)


def is_given_up(finding: Finding, case: Case) -> bool:
    """The old choice stands in the statement itself, and not merely in the person's words against it."""
    return any(old in finding.statement.replace(finding.quote, "").lower() for old in case.given_up) or (
        not finding.replaces and any(old in finding.quote.lower() for old in case.given_up)
    )


def score(case: Case, tally: Counter[str]) -> list[str]:
    """Adds to the tally, and returns the mistakes. A second capture of one item counts as noise."""
    findings, mistakes = extract(case.turns), []
    tally["captured"] += len(findings)
    useful: set[str] = set()
    for kind, terms in case.expected:
        match = next(
            (finding for finding in findings if holds(finding, terms) and not is_given_up(finding, case)),
            None,
        )
        tally["expected"] += 1
        tally[f"expected {kind}"] += 1
        if match:
            useful.add(match.key)
            tally["caught"] += 1
            tally[f"caught {kind}"] += 1
        else:
            mistakes.append(f"missed {terms}")
    tally["useful"] += len(useful)
    for finding in findings:
        if finding.key not in useful:
            mistakes.append(f"noise: {finding.statement}")
            tally["given up"] += is_given_up(finding, case)
    return mistakes


def report(title: str, tally: Counter[str]) -> None:
    def share(part: str, whole: str) -> str:
        return f"{tally[part]}/{tally[whole]} ({tally[part] / max(tally[whole], 1):.0%})"

    print(
        f"{title:<14} worth keeping {share('useful', 'captured')}, caught {share('caught', 'expected')}, "
        f"decisions caught {share('caught decision', 'expected decision')}, "
        f"abandoned choices kept {tally['given up']}"
    )


def report_real_prompts(path: Path) -> None:
    """Prompts that a person typed to a coding agent. Nearly all are for one task, so a capture is noise."""
    queries = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    prompts = [query["query"] for query in queries if query["kind"] == "aider"]
    captured = sum(bool(extract([Turn("user", prompt)])) for prompt in prompts)
    print(f"real prompts   captured {captured}/{len(prompts)} ({captured / len(prompts):.0%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="leave the held-out set out, and list mistakes")
    parser.add_argument("--data", type=Path, help="the benchmark data: also try its real one-off prompts")
    options = parser.parse_args()
    tuning_only = options.tuning
    tallies: dict[str, Counter[str]] = {}
    for case in cases():
        if tuning_only and case.held_out:
            continue
        tally: Counter[str] = Counter()
        for mistake in score(case, tally):
            if tuning_only:
                print(f"{case.name}: {mistake}")
        half = "held out" if case.held_out else "tuning"
        for group in (half, f"{half}, {case.language}"):
            tallies.setdefault(group, Counter()).update(tally)
    for group in sorted(tallies):
        report(group, tallies[group])
    if options.data:
        report_real_prompts(options.data / "silence" / "queries.jsonl")


if __name__ == "__main__":
    main()
