"""Prints what became of captured notes."""

from typing import Any

from hippocampus.client.backlog import Outcome
from hippocampus.client.commands.printing import say, say_memory

PLACED = {
    "told_again": "Told again: ",
    "refines": "Refined: ",
    "reverses": "Reversed: ",
    "outdated": "An older note was left out for: ",
}


def say_stored(answer: dict[str, Any]) -> None:
    for memory in answer["results"]:
        say_memory(memory)
    for placed in answer.get("placed", []):
        say_memory(placed["memory"], PLACED.get(placed["relation"], ""))
    for memory in answer.get("closed", []):
        say_memory(memory, "Closed: ")


def say_outcome(outcome: Outcome) -> None:
    if outcome.answer:
        say_stored(outcome.answer)
    for why in outcome.dropped:
        say(f"        dropped   {why}")
    if outcome.problem:
        say(f"It waits for the daily run: {outcome.problem}")
