"""What each event does."""

from __future__ import annotations

import os

from hippocampus.client import files, machine, quickjson
from hippocampus.client.config import Config, has_spooled_writes
from hippocampus.client.hooks import PROBE_VARIABLE, detach, naming, problems, seconds_left, wire
from hippocampus.client.hooks.events import Event, Reply
from hippocampus.client.hooks.sessions import Session
from hippocampus.client.hooks.triggers import TriggerCache, relative_paths
from hippocampus.client.repository import locate
from memories.limits import LOST_REQUESTS, PROMPT_CHARS, TRIGGERED, WATCHED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REFRESH_AT_PROMPT_SECONDS = 60
_REFRESH_AT_TOOL_SECONDS = 600
_SECONDS_TO_GIVE_UP = 0.15
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")


def answer(agent: str, raw: bytes) -> str:
    try:
        fields = quickjson.loads(files.decode(raw))
    except (ValueError, RecursionError):
        return ""
    if not isinstance(fields, dict):
        return ""
    event, config = Event(agent, fields), Config.load()
    if os.environ.get(PROBE_VARIABLE):
        return _probe(config, event)
    try:
        reply = _handle(config, event)
    except wire.WireError as error:
        reply = Reply(warning=_warning(config, error))
    return reply.render(event)


def _handle(config: Config, event: Event) -> Reply:
    is_shown = event.name in ("SessionStart", "UserPromptSubmit")
    if config.damage and is_shown:
        return Reply(warning=problems.warn_once("login", config.damage))
    if config.paused or not config.is_enrolled(event.folder):
        return _stay_out(config, event)
    if not config.connected:
        return Reply(warning=problems.warn_once("login", "this machine is not logged in") if is_shown else "")
    if is_shown and naming.is_unsettled(config, repository := locate(config.session_folder(event.folder))):
        naming.settle(config, [repository], wire.HOOK_SECONDS / 2)
    hook = _Hook(config, event)
    if hook.is_repeat():
        return Reply()
    reply = hook.at_tool_call() if event.name in _TOOL_EVENTS else hook.at_other_event()
    if event.name == "UserPromptSubmit" and not (event.subagent or reply.warning):
        reply.warning = problems.refused_writes()
    return reply


def _stay_out(config: Config, event: Event) -> Reply:
    # What happens now stays in the transcript, which may be read after the pause or from an enrolled folder.
    if config.connected and (event.name == "UserPromptSubmit" or (config.paused and event.tool)):
        session = Session(event.agent, event.session)
        # A subagent may name a transcript of its own.
        transcript = session.fields.get("transcript", "") if event.subagent else event.transcript
        session.update(withheld=True, transcript=transcript)
    if event.name == "PreToolUse" and event.calls_our_mcp_server:
        why, mend = ("is paused", "resume") if config.paused else ("is off in this folder", "enrol")
        return Reply(refusal=f"Team memory {why}. The user can turn it on with `hippocampus {mend}`.")
    return Reply()


class _Hook:
    """One event in an enrolled folder."""

    def __init__(self, config: Config, event: Event) -> None:
        self.config, self.event = config, event
        self.folder = config.session_folder(event.folder)
        self.repository = locate(self.folder)
        self.project = config.project_for(self.folder)
        self.cache = TriggerCache(config, self.project)
        self._session: Session | None = None

    @property
    def session(self) -> Session:
        """Read only when it is needed: most tool calls match nothing."""
        event = self.event
        self._session = self._session or Session(event.agent, event.session, event.subagent)
        return self._session

    def at_other_event(self) -> Reply:
        event = self.event
        if event.name == "UserPromptSubmit":
            return self.recall(event.prompt)
        if event.name == "SubagentStart" and event.subagent:
            task = event.task()
            return Reply() if task is None else self.recall(task)
        if event.name == "SessionStart" and not event.subagent:
            return self.start_session()
        if event.name == "PreCompact" and (event.subagent or not event.starts_session_after_compaction):
            self.session.update(due="restart", compacted=True, told=[])
        if event.name in ("PreCompact", "SessionEnd", "Stop") and not event.subagent:
            self.capture()
        return Reply()

    def at_tool_call(self) -> Reply:
        if self.event.name == "PreToolUse" and self.event.saves_memory:
            return self.place_memory()
        briefing = ""
        if self._is_first_call_after_compaction():
            # One try, or an absent server would slow every tool call.
            self.session.update(compacted=False)
            briefing = (self.recall("") if self.event.subagent else self.start_session()).context
        reply = self.check_action() if self.config.option("triggers") else Reply()
        return Reply(f"{reply.context}\n{briefing}".strip()) if briefing else reply

    def _is_first_call_after_compaction(self) -> bool:
        event = self.event
        if event.starts_session_after_compaction and not event.subagent:
            return False
        if event.name == "PreToolUse":
            is_action = event.command or event.edited_files
            # The answer for a call that is held has no room for a briefing.
            if not (is_action and event.takes_context_before_action) or self.config.option("hold"):
                return False
        return bool(self.session.fields.get("compacted"))

    def is_repeat(self) -> bool:
        """A tool call's second copy does no harm, since each note is told once, and is not worth a write."""
        event = self.event
        if event.tool or not event.occasion:
            return False
        is_repeat = self.session.fields.get("occasion") == event.occasion
        self.session.update(occasion=event.occasion)
        return is_repeat

    def start_session(self) -> Reply:
        event, session = self.event, self.session
        forgot = event.fields.get("source") in ("compact", "clear")
        told = [] if forgot else session.fields.get("told", [])
        restart = forgot or session.fields.get("due") == "restart"
        if event.name == "SessionStart":
            session.update(
                folder=self.folder,
                transcript=event.transcript,
                ended=False,
                told=told,
                loaded=self._marks([]),
                # Before asking, since the deadline may end this process at any point.
                due="restart" if restart else "start",
            )
        started = self._ask(
            "machines/session/",
            is_shown=event.takes_context_at_start,
            machine=machine.describe(event.agent),
            restart=restart,
            alone=not self.config.option("recall"),
        )
        with files.if_writable():
            self.cache.store(started.get("triggers", []))
        if started.get("has_branch_memories") or has_spooled_writes():
            detach.start("catch-up", self.folder)
        warning = _unwatched(started, self.project)
        if not event.takes_context_at_start:
            return Reply(warning=warning)
        session.update(due="", compacted=False)
        return Reply(_context(started), warning=warning)

    def recall(self, prompt: str) -> Reply:
        prompt, context = prompt.strip() if self.config.option("recall") else "", ""
        if self.session.fields.get("quiet_since"):
            self.session.update(quiet_since="")
        if (compaction := self.event.last_compaction()) > self.session.fields.get("compaction", 0):
            self.session.update(compaction=compaction, due="restart", told=[])
        due = self.session.fields.get("due")
        if prompt or due:
            from memories.redaction import redact

            # Masked before it is cut, or a cut through a secret would hide it from the masking.
            prompt = redact(prompt[: 2 * PROMPT_CHARS]).text[:PROMPT_CHARS].replace("\0", " ")
            prompt = prompt.encode(errors="replace").decode()
            asked = {"budget": self.config.option("budget")} if self.config.option("budget") else {}
            if due:
                asked |= {
                    "briefing": True,
                    "restart": due == "restart",
                    "subagent": bool(self.event.subagent),
                }
            context = _context(self._ask("recall/", prompt=prompt, **asked))
            if due:
                self.session.update(due="", compacted=False)
        self._refresh_if_older(_REFRESH_AT_PROMPT_SECONDS)
        return Reply(context)

    def place_memory(self) -> Reply:
        """The MCP server cannot see which repository, or which branch, the agent is in."""
        given = self.event.arguments
        placed = {**given, "project": given.get("project") or self.project}
        is_here = str(placed["project"]).strip().casefold() == self.project.casefold()
        if is_here and self.repository.feature_branch and not given.get("branch"):
            placed["branch"] = self.repository.feature_branch
        return Reply() if placed == given else Reply(arguments=placed)

    def check_action(self) -> Reply:
        event = self.event
        is_before = event.name == "PreToolUse"
        if is_before and not (event.takes_context_before_action or self.config.option("hold")):
            return Reply()
        is_action = event.shows_action
        paths = relative_paths(event.edited_files, event.folder, self.repository.root) if is_action else []
        found = self.cache.matches(
            paths=paths,
            command=event.command if is_action else "",
            error=event.error,
        )
        if self.cache.exists():
            self._refresh_if_older(_REFRESH_AT_TOOL_SECONDS)
        if not found or event.is_known_success():
            return Reply()
        context = self._tell(
            [key for key, branch in found.items() if branch in ("", self.repository.branch)], paths
        )
        if context and is_before and self.config.option("hold"):
            return Reply(
                refusal=f"Held once so that you see this first. Repeat it if it still stands.\n{context}"
            )
        return Reply(context)

    def capture(self) -> None:
        event, session = self.event, self.session
        is_wanted = self.config.option("capture") and not session.fields.get("withheld")
        if event.name != "Stop":
            session.update(ended=event.name == "SessionEnd", told=[], quiet_since="")
            if is_wanted:
                detach.start("capture", event.agent, event.session, event.transcript, self.folder)
        elif is_wanted and not event.announces_end:
            turn = os.urandom(6).hex()
            # For the daily run too: a chat that is taken up again may have had no start.
            session.update(folder=self.folder, transcript=event.transcript, ended=False, quiet_since=turn)
            detach.start("capture-when-quiet", event.agent, event.session, turn)

    def _tell(self, ids: list[Any], paths: list[str]) -> str:
        subagent, told = self.event.subagent, self.session.fields.get("told", [])
        known = {key for who, key in told if who == subagent}
        ids = [key for key in ids if key not in known][:TRIGGERED]
        if not ids:
            return ""
        try:
            context = _context(self._ask("machines/triggered/", ids=ids, loaded=self._marks(paths)))
        except wire.WireError as error:
            if error.status in (401, 403):
                raise
            context = self.cache.note(ids[0])
            ids = ids[:1] if context else []
        self.session.update(told=told + [[subagent, key] for key in ids])
        return context

    def _marks(self, paths: list[str]) -> str:
        from hippocampus.client.hooks.instruction_files import loaded_marks

        return loaded_marks(type(self.event), self.repository.root, self.event.folder, paths)

    def _ask(self, path: str, *, is_shown: bool = True, **fields: Any) -> dict[str, Any]:
        known, request = self.session.fields, os.urandom(6).hex()
        lost = known.get("lost", [])
        asked = {"current_project": self.project, "branch": self.repository.feature_branch}
        if self.event.session:
            asked |= {"session": self.session.name, "request": request, "lost": lost}
        if "loaded" not in fields:
            asked["loaded"] = known["loaded"] if "loaded" in known else self._marks([])
        # Giving up must come before the deadline, or the loss would go unrecorded.
        seconds = min(wire.HOOK_SECONDS, seconds_left() - _SECONDS_TO_GIVE_UP)
        with_this = [*lost, request][-LOST_REQUESTS:]
        try:
            answered = wire.post(self.config, path, {**asked, **fields}, seconds)
        except wire.WireError:
            # The server may yet record an answer as given.
            self.session.update(lost=with_this)
            raise
        if not is_shown:
            self.session.update(lost=with_this)
        problems.mark_healthy()
        return answered

    def _refresh_if_older(self, seconds: float) -> None:
        if self.cache.claim_refresh(seconds):
            detach.start("refresh", self.folder)


def _context(answered: dict[str, Any]) -> str:
    context = answered.get("context")
    return context if isinstance(context, str) else ""


def _unwatched(started: dict[str, Any], project: str) -> str:
    if not (count := started.get("unwatched")):
        return ""
    return (
        f"Hippocampus: {project} is past the limit of {WATCHED:,} memories with triggers, "
        f"so the oldest {count} will not fire."
    )


def _warning(config: Config, error: wire.WireError) -> str:
    if error.status in (401, 403):
        return problems.warn_once("login", f"{config.url} refused this machine's token")
    return problems.warn_once("server", f"{config.url} is not answering as it should ({error})")


def _probe(config: Config, event: Event) -> str:
    try:
        wire.post(config, "machines/check/", {"machine": machine.describe(event.agent)})
    except wire.WireError as error:
        return quickjson.dumps({"probe": f"it cannot use the server: {error}"})
    return quickjson.dumps({"probe": "ok"})
