"""Every write. An action takes an `Actor`, checks access, runs in one transaction and records a revision."""

from memories.actions.audit import log_event
from memories.actions.batches import BatchReport, approve_batch, get_batch, run_each, start_batch, undo_batch
from memories.actions.change import (
    archive_memory,
    mark_memory,
    restore_memory,
    revert_memory,
    supersede_memory,
    update_memory,
)
from memories.actions.create import create_memories, create_memory, save_memory
from memories.actions.projects import add_alias, configure_project, ensure_project, remove_alias, set_member
from memories.actions.proposals import get_proposal, reopen_proposal, withdraw_proposal
from memories.actions.reverse import undo
from memories.actions.review import (
    approve_memory,
    approve_proposal,
    keep_both,
    merge_memory,
    reject_memory,
    reject_proposal,
    reopen_memory,
)
from memories.actions.store import writing
from memories.actions.users import add_user, set_user_role
from memories.actions.written import Result, Written

__all__ = [
    "BatchReport",
    "Result",
    "Written",
    "add_alias",
    "add_user",
    "approve_batch",
    "approve_memory",
    "approve_proposal",
    "archive_memory",
    "configure_project",
    "create_memories",
    "create_memory",
    "ensure_project",
    "get_batch",
    "get_proposal",
    "keep_both",
    "log_event",
    "mark_memory",
    "merge_memory",
    "reject_memory",
    "reject_proposal",
    "remove_alias",
    "reopen_memory",
    "reopen_proposal",
    "restore_memory",
    "revert_memory",
    "run_each",
    "save_memory",
    "set_member",
    "set_user_role",
    "start_batch",
    "supersede_memory",
    "undo",
    "undo_batch",
    "update_memory",
    "withdraw_proposal",
    "writing",
]
