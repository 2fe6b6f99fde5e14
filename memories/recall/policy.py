"""How much a session is told, and how likely a note must be for each strength."""

from typing import NamedTuple

from memories.models import Verbosity

# A prompt is on the project's subjects if some note comes this near to the gate's bar. Else it gets no lead.
NEAR = 0.1
# Among how many of the likeliest notes a prompt finds its leads. Those that the session has are passed over.
CONSIDERED = 24
# Without a briefing there is no first list to add to, so only the notes that are themselves near are leads.
MOST_LEADS_ALONE = 5
# Below this a line is given only while the budget has room to spare.
LIKELY_LEAD = 0.02
# A prompt brings one whole note, and more only if they are this likely.
SURE = 0.5
# For a caller that had no briefing and may read only whole notes, the gate all but decides.
WHOLE_ALONE = 0.01
MOST_TRIGGERED_LINES = 5


class Policy(NamedTuple):
    # The session's tokens at which each thing stops. Pinned notes, pending work and the handoff are not counted.
    briefing: int
    leads: int
    notes: int
    # What would have been whole still comes as a line, up to here.
    total: int
    # The least chance of being needed. The fit knows only the needs that were labelled, so chances are low:
    # of the notes above `note`, about half are needed somewhere in the session.
    lead: float
    first_note: float
    note: float


POLICIES = {
    Verbosity.QUIET.value: Policy(300, 550, 750, 900, lead=0.005, first_note=0.2, note=0.35),
    Verbosity.NORMAL.value: Policy(600, 1_120, 1_400, 1_600, lead=0.001, first_note=0.1, note=0.2),
    Verbosity.GENEROUS.value: Policy(1_200, 2_200, 3_000, 3_400, lead=0.0003, first_note=0.04, note=0.08),
}
