"""What a project's sessions have been costing, so that a team with long sessions keeps to its budget too."""

from memories.recall.policy import Policy
from memories.sql import fetch

# Of all projects: a range of ids is read without an index of its own. It is a few hundred sessions.
_LATEST_RECALLS = 3_000


def mean_tokens(project_id: int | None, user_id: int, session: str, allowed: Policy) -> float:
    """The mean cost of the project's recent sessions, other than this one."""
    rows = fetch(
        """SELECT sum(tokens), count(CASE WHEN briefing THEN 1 END) FROM memories_recall
        WHERE id > (SELECT max(id) FROM memories_recall) - %s AND project_id = %s
            AND session <> '' AND NOT (user_id = %s AND session = %s)
        GROUP BY user_id, session HAVING count(CASE WHEN briefing THEN 1 END) > 0""",
        [_LATEST_RECALLS, project_id or 0, user_id, session],
    )
    # Each briefing starts a new budget. A caller that set itself a larger one must not use up its teammates'.
    spent = sum(min(tokens, allowed.total * briefings) for tokens, briefings in rows)
    # As if two more had cost just under the budget, or one long first session would starve the second.
    return float((spent + 2 * allowed.comfortable) / (sum(briefings for _, briefings in rows) + 2))
