"""Where released modules and names are now. Their old paths keep working, for programs and for stored jobs.

Nothing is imported until an old path is asked for. The project's own code uses the new paths, so that
import-linter sees every import. Each hook loads this module, which is why it imports only `sys`.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# Old path -> new path. Both give the same module object. A package takes its modules along.
MODULES = {
    # hippocampus
    "hippocampus.client.install.jsonc": "connectors.jsonc",
    "hippocampus.server.schema": "hippocampus.operations.schema",
    "hippocampus.web.memory.overlaps": "hippocampus.web.overlaps",
    "hippocampus.web.memory.replies": "hippocampus.web.replies",
    # api
    "api.legacy.listings": "api.tools.listings",
    # connectors
    "connectors.capture.cues.vocabulary": "memories.text.stopwords",
    "connectors.formats.transcripts.claude": "connectors.agents.claude_code.transcript",
    "connectors.formats.transcripts.codex": "connectors.agents.codex.transcript",
    "connectors.formats.transcripts.opencode": "connectors.agents.opencode.transcript",
    "connectors.formats.transcripts.turns": "connectors.agents.turns",
    "connectors.sources.sealing": "connectors.models.sealing",
    # memories
    "memories.mirror.rebuild": "memories.sync.rebuild",
    "memories.mirror.sync": "memories.sync.edits",
    "memories.search.sql": "memories.sql",
    "memories.snapshots": "memories.field_values",
    "memories.upkeep.evidence": "memories.evidence",
    "memories.upkeep.pacing": "memories.actions.pacing",
    "memories.upkeep.proof": "memories.progress.proof",
    "memories.upkeep.prose": "memories.text.prose",
    "memories.upkeep.replacements": "memories.progress.replacements",
    "memories.upkeep.reporting": "memories.progress.completion",
    "memories.upkeep.standing": "memories.reputation",
    "memories.upkeep.tasks": "memories.progress.tasks",
}

# The module that names left -> the module that has them now -> the names. `old=new` is a renamed one.
# The first module may be gone altogether. If it has moved, give its new path.
NAMES = {
    # hippocampus
    "hippocampus.client.commands.control": {"hippocampus.client.withholding": "pause_end"},
    "hippocampus.web.review.replies": {"hippocampus.web.replies": "decided"},
    # api
    "api.legacy.base": {"api.tools.refusals": "Declined"},
    "api.legacy.context": {"api.tools.searching": "Found block find"},
    "api.legacy.notes": {"api.tools.reading": "path_of read summary timestamp", "api.tools.saving": "mark"},
    "api.v1.machines": {
        "api.v1.hooks": (
            "ContextSerializer PlaceSerializer SessionStartSerializer SessionStartView StartedSessionSerializer "
            "TriggeredSerializer TriggeredView TriggersView WatchListSerializer WatchedMemorySerializer"
        )
    },
    # connectors
    "connectors.agents.claude_code.transcript": {
        "connectors.agents.claude_code.transcript": "ClaudeReader=Reader"
    },
    "connectors.agents.codex.transcript": {"connectors.agents.codex.transcript": "CodexReader=Reader"},
    "connectors.formats.transcripts": {
        "connectors.agents.claude_code.transcript": "ClaudeReader=Reader",
        "connectors.agents.codex.transcript": "CodexReader=Reader",
        "connectors.agents.opencode.transcript": "opencode_turns stored_messages",
        "connectors.agents.turns": "text_of",
    },
    "connectors.importing.batches": {"connectors.importing.batches": "Standing=Tally standings=tallies"},
    "connectors.sources.remote": {"memories.outgoing": "is_loopback"},
    # memories
    "memories.continuity": {"memories.access": "get_handoff handoffs snapshots trail_events within_reach"},
    "memories.text.prose": {"memories.text.stemming": "stem stems"},
    "memories.upkeep.visibility": {
        "memories.access": (
            "changes conflicts=all_conflicts conflicts_waiting_for current doubts doubts_waiting_for "
            "get_conflict get_doubt get_run may_decide open_conflicts=conflicts open_doubts runs"
        )
    },
}


def new_path(module: str) -> str | None:
    """None for a module that has not moved."""
    package = module
    while package and package not in MODULES:
        package = package.rpartition(".")[0]
    return MODULES[package] + module.removeprefix(package) if package else None


def names_that_left(module: str) -> dict[str, tuple[str, str]]:
    """Each old name, with its module and its name today."""
    return {
        entry.partition("=")[0]: (home, entry.rpartition("=")[2])
        for home, entries in NAMES.get(module, {}).items()
        for entry in entries.split()
    }


def _load(module: str) -> "ModuleType":
    __import__(module)
    return sys.modules[module]


def _module_with_old_names(spec: "ModuleSpec") -> "ModuleType":
    # Added here because mypy accepts any name at all from a module whose source defines `__getattr__`.
    def old_name(name: str) -> object:
        if found := names_that_left(spec.name).get(name):
            return getattr(_load(found[0]), found[1])
        raise AttributeError(f"module {spec.name!r} has no attribute {name!r}")

    module = type(sys)(spec.name)
    vars(module)["__getattr__"] = old_name
    return module


class _OldPaths:
    """A finder for `sys.meta_path`, and the loader of the paths that have no file."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if new := new_path(name):
            from importlib.util import find_spec

            return self._spec(name) if find_spec(new) else None
        if name not in NAMES:
            return None
        for finder in sys.meta_path:
            if finder is not self and (spec := finder.find_spec(name, path, target)) and spec.loader:
                vars(spec.loader)["create_module"] = _module_with_old_names
                return spec
        return self._spec(name)

    def _spec(self, name: str) -> "ModuleSpec":
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self)  # type: ignore[arg-type]  # importlib.abc is slow to import.

    def create_module(self, spec: "ModuleSpec") -> "ModuleType":
        if new := new_path(spec.name):
            _load(new)  # Now, while no other thread can find the empty module that is about to be replaced.
        return _module_with_old_names(spec)

    def exec_module(self, module: "ModuleType") -> None:
        if new := new_path(module.__name__):
            sys.modules[module.__name__] = sys.modules[new]
        else:
            vars(module)["__all__"] = list(names_that_left(module.__name__))


def keep_old_paths() -> None:
    # First, or Python would load a second copy of a moved package's modules from that package's folder.
    if not any(isinstance(finder, _OldPaths) for finder in sys.meta_path):
        sys.meta_path.insert(0, _OldPaths())
