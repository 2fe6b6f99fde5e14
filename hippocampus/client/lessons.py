"""What a repository's history teaches, and which branches' memories now serve everyone."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import click

from connectors.capture import commits, drafting
from connectors.capture.placing import Item
from connectors.llm import LLMError
from hippocampus.client import files, writer
from hippocampus.client.config import Config, state_path
from hippocampus.client.git import git, tips
from hippocampus.client.http import Client
from hippocampus.client.merged_code import Citations, MergedCode
from hippocampus.client.merges import is_merged
from hippocampus.client.repository import Repository, locate
from hippocampus.client.spool import masked
from memories import limits
from memories.redaction import mask

FORMAT = 1
_COMMITS_READ = 20_000
_LATEST_SECOND = 2**32  # A commit can carry any date.
_CANDIDATES = 200
_IN_A_BATCH = 30
_MESSAGES = 2_000
_MESSAGE_CHARS = 4_000
_LOG_FORMAT = "--format=%x1e%H%x00%an%x00%at%x00%ct%x00%s%x00%b%x00"


def history(repository: Repository, days: int) -> list[commits.Commit]:
    """Newest first, and of the default branch only: a commit on another may never be merged."""
    if not repository.is_git:
        raise click.ClickException(f"{repository.root} is not in a git repository.")
    return list(_commits(repository, datetime.now(UTC) - timedelta(days=days)))


def _commits(repository: Repository, since: datetime) -> Iterator[commits.Commit]:
    heads = tips(repository, repository.default_branch) or ["HEAD"]
    options = (
        "--no-merges",
        "--name-only",
        "--no-renames",
        "--encoding=UTF-8",
        f"--max-count={_COMMITS_READ}",
    )
    log = git(
        repository, "log", *options, f"--max-age={max(since.timestamp(), 0):.0f}", _LOG_FORMAT, *heads, "--"
    )
    for entry in (log or "").split("\x1e"):
        if len(fields := entry.split("\0")) == 7 and (fields[2] + fields[3]).isdecimal():
            sha, author, authored, landed, title, body, paths = fields
            changed = tuple(filter(None, paths.split("\n")))
            yield commits.Commit(sha, author, _moment(authored), _moment(landed), title, body, changed)


def _moment(seconds: str) -> datetime:
    return datetime.fromtimestamp(min(int(seconds or 0), _LATEST_SECOND), UTC)


def still_in_code(
    repository: Repository, ranked: list[commits.Commit]
) -> Iterator[tuple[commits.Commit, Citations]]:
    """The lessons whose change is still in the code, each with lines of it to cite."""
    code = MergedCode(repository)
    for commit in ranked[:_CANDIDATES]:
        if (citations := code.what_remains(commit)) is not None:
            yield commit, citations


def send_lessons(repository: Repository, project: str, days: int) -> dict[str, Any]:
    """The server stores the best 30 that nobody has sent before, and remembers having seen the rest."""
    client, found = Client.from_config(), history(repository, days)
    _send_messages(client, repository, project, found)
    ranked = commits.lessons(found)
    keys = {"project": project, "keys": [commit.key for commit in ranked]}
    new_keys = set(client.post("lessons/new/", keys)["keys"]) if ranked else set()
    fresh = [commit for commit in ranked if commit.key in new_keys]
    known = len(ranked) - len(fresh)
    if not fresh:
        return {"results": [], "known": known, "left_out": 0}
    lessons = {
        commit: commits.as_item(commit, repository.remote) | {"citations": citations}
        for commit, citations in islice(still_in_code(repository, fresh), _IN_A_BATCH)
    }
    try:
        model = writer.writer_for(Config.load(), writer.usual_agent(repository.root))
        items = _written(model, client, project, lessons) if model and lessons else list(lessons.values())
    except LLMError as error:
        raise click.ClickException(f"The commits wait for the next run: {error}") from error
    answer = client.post(
        "lessons/", {"project": project, "items": masked(items), "passed_over": sorted(new_keys)}
    )
    return answer | {"known": known + answer["known"], "left_out": len(fresh) - len(items)}


def _written(
    model: writer.Writer, client: Client, project: str, lessons: dict[commits.Commit, Item]
) -> list[Item]:
    """Notes by the model, each with the origin and the citations of the commit that it quotes."""
    oldest_first = sorted(lessons, key=lambda commit: commit.authored)
    turns = [turn for commit in oldest_first for turn in commits.as_turns(commit)]
    items = []
    known = writer.known_before(client, project, turns)
    for finding in drafting.draft(model, turns, drafting.COMMITS, known)[0]:
        source = next(lessons[commit] for commit in oldest_first if commit.authored == finding.at)
        cited = {name: source[name] for name in ("origin", "citations")}
        # Its author wrote the message for the history, and told no agent.
        items.append(finding.as_item() | cited | {"inferred": True, "private": False})
    return writer.placed(model, client, project, items)


def _send_messages(client: Client, repository: Repository, project: str, found: list[commits.Commit]) -> None:
    """Upkeep reads commit messages for proof of finished work, and for migrations. Each is sent once."""
    path = _state_path("commits", repository, f"{client.url} {project}")
    sent = set(files.read_json(path).get("sent", []))
    fresh = [
        {
            "sha": one.sha,
            "message": mask(f"{one.title}\n\n{one.body}").strip()[:_MESSAGE_CHARS],
            "date": one.landed.isoformat(),
        }
        for one in reversed(found[:_MESSAGES])
        if one.sha[:12] not in sent and one.title.strip()
    ]
    for start in range(0, len(fresh), limits.BATCH):
        client.post("commits/", {"project": project, "commits": fresh[start : start + limits.BATCH]})
    if fresh:
        files.write_json(path, {"format": FORMAT, "sent": [one.sha[:12] for one in found[:_MESSAGES]]})


def learn(repo_root: files.AnyPath, days: int = 365) -> int:
    """Returns how many lessons were stored."""
    return len(send_lessons(locate(repo_root), Config.load().project_for(repo_root), days)["results"])


def _state_path(folder: str, repository: Repository, subject: str) -> str:
    name = hashlib.sha256(f"{repository.main_root}\n{subject}".encode(errors="replace")).hexdigest()[:32]
    return state_path(folder, f"{name}.json")


def note_tip(repository: Repository, branch: str) -> None:
    """After a squash merge in a removed worktree, nothing else says what the branch held."""
    if heads := tips(repository, branch):
        files.write_json(_state_path("branches", repository, branch), {"format": FORMAT, "tip": heads[0]})


def promote_merged(repo_root: files.AnyPath, project: str = "") -> int:
    """Returns how many memories were promoted."""
    repository, client = locate(repo_root), Client.from_config()
    project = project or Config.load().project_for(repo_root)
    promoted = 0
    for waiting in client.get("branches/", project=project)["results"] if repository.is_git else []:
        branch = waiting["branch"]
        last_seen = str(files.read_json(_state_path("branches", repository, branch)).get("tip", ""))
        if branch == repository.default_branch or is_merged(repository, branch, last_seen):
            seen = {"project": project, "branch": branch, "merged": True}
            promoted += client.post("branches/promote/", seen)["promoted"]
            files.remove(_state_path("branches", repository, branch))
        else:
            note_tip(repository, branch)
    return promoted
