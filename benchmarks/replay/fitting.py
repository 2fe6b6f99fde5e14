"""Fits the weights of `memories/recall/likelihood.py`, on the signals that the product itself works out."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.replay.sessions import Session, fields_of, replaced_by

# Keeps the weight of a signal that is seldom seen near 0.
_PENALTY = 0.3
_STEPS = 50


class Examples(NamedTuple):
    """The notes that were weighed at one moment, and which of them were needed."""

    kind: str
    is_late: bool
    columns: dict[str, np.ndarray]
    needed: np.ndarray


def gather(teams: dict[str, list[Session]], folder: Path, models: Sequence[str]) -> list[Examples]:
    """Replay the sessions in this process, once for each embedder. An empty name is the default model."""
    os.environ |= {"HIPPOCAMPUS_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "hippocampus.settings"}
    os.environ.pop("HIPPOCAMPUS_DATABASE_URL", None)
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from django.db import transaction

    from memories import embedding

    found: list[Examples] = []
    for model in models:
        os.environ.pop("HIPPOCAMPUS_EMBEDDER", None)
        os.environ |= {"HIPPOCAMPUS_EMBEDDER": model} if model else {}
        embedding.reset()
        if not embedding.wait_until_ready(1_800) and model != "none":
            raise SystemExit(f"The model is off: {embedding.status()}")
        for name, sessions in teams.items():
            # Each team has a store to itself.
            with transaction.atomic():
                found += _replay(name, sessions)
                transaction.set_rollback(True)
    return found


def _replay(project: str, sessions: list[Session]) -> Iterator[Examples]:
    from memories import actions
    from memories.actor import SCOPES, Actor
    from memories.recall import policy, session_start, signals
    from memories.search import indexer
    from memories.search.scope import Filters, Scope

    actors = {
        name: Actor(
            actions.add_user(Actor.job("replay"), name, reviews_all=True), frozenset(SCOPES), source="rest"
        )
        for name in sorted({session.user for session in sessions})
    }
    actions.ensure_project(next(iter(actors.values())), project)
    ids: dict[str, int] = {}
    for session in sessions:
        actor, branch = actors[session.user], "" if session.branch == "main" else session.branch
        # It leaves the record of where its author worked.
        session_start(actor, session.name, project, branch)
        place = signals.Place(Scope(actor, Filters(branch=branch, raw=False)), project, branch)

        def examples(
            found: signals.Signals,
            needs: set[str],
            met: set[str],
            place: signals.Place = place,
            is_late: bool = session.is_late,
        ) -> Examples:
            memories = place.scope.documents.memory[found.documents]
            # A need is labelled only where it first comes up.
            keep = (
                ~np.isin(memories, [ids.get(note, 0) for note in met]) & ~place.is_superseded[found.documents]
            )
            needed = np.isin(memories, [ids.get(note, 0) for note in needs])
            columns = {name: column[keep] for name, column in found.columns.items()}
            return Examples(found.kind, is_late, columns, needed[keep])

        if ids:
            yield examples(signals.for_briefing(place), session.needs, set())
        met: set[str] = set()
        for turn, prompt in enumerate(session.prompts):
            match = signals.for_prompt(place, prompt.text.strip(), is_first=not turn)
            if match and match.margins.max() >= -policy.NEAR:
                yield examples(match.signals, prompt.needs, met)
            met |= prompt.needs
        for note in session.notes:
            ids[note["id"]] = actions.create_memory(actor, {"project": project, **fields_of(note)}).memory.pk
            for old in filter(None, map(ids.get, replaced_by(note))):
                actions.supersede_memory(actor, old, ids[note["id"]])
        indexer.catch_up()


def fit(examples: Sequence[Examples], target: Path) -> None:
    """Write a file of weights. The sets that there are no examples for stay as they ship."""
    from memories.recall.likelihood import BASE, WEIGHTS

    sets = json.loads(WEIGHTS.read_bytes())
    for kind in sorted({one.kind for one in examples}):
        chosen = [one for one in examples if one.kind == kind]
        names = [name for name in chosen[0].columns if name not in sets["assumed"]]
        values = np.column_stack([np.concatenate([one.columns[name] for one in chosen]) for name in names])
        weights = _logistic(values, np.concatenate([one.needed for one in chosen]))
        sets[kind] = dict(zip([BASE, *names], weights.round(2).tolist(), strict=True))
    target.write_text(json.dumps(sets, indent=2) + "\n")


def _logistic(values: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """The base, then a weight for each column, by Newton's method."""
    values = np.column_stack([np.ones(len(values)), values])
    penalties = np.array([1e-6, *[_PENALTY] * (values.shape[1] - 1)])
    weights = np.zeros(values.shape[1])
    for _ in range(_STEPS):
        chances = 1 / (1 + np.exp(-values @ weights))
        curvature = (values.T * (chances * (1 - chances))) @ values + np.diag(penalties)
        step = np.linalg.solve(curvature, values.T @ (outcomes - chances) - penalties * weights)
        weights += step
        if np.abs(step).max() < 1e-5:
            break
    return weights
