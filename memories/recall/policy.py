"""How much a session is told, and how likely a note must be for each strength."""

import math
from typing import NamedTuple

from memories.models import Verbosity

# A prompt is on the project's subjects if some note comes this near to the gate's bar. Else it gets no lead.
# Without a briefing, some note must reach the bar.
NEAR = 0.1
# Among how many of the likeliest notes a prompt finds its leads. Those that the session has are passed over.
CONSIDERED = 24
# Without a briefing there is no first list to add to, so only the notes that are themselves near are leads.
MOST_LEADS_ALONE = 5
# A line this likely may use as much of the session's budget as a whole note.
LIKELY_LEAD = 0.02
# A prompt brings one whole note, and more only if they are this likely.
SURE = 0.5
# For a caller that had no briefing and may read only whole notes, the gate all but decides.
WHOLE_ALONE = 0.003
# In a session that has been told less than this, as in a new project, a whole note need be less likely.
LITTLE_TOLD = 400
MOST_TRIGGERED_LINES = 5


class Policy(NamedTuple):
    # The session's tokens at which each thing stops. Pinned notes, pending work and the handoff are not counted.
    briefing: int
    unlikely_leads: int
    notes: int
    # What would have been whole still comes as a line, up to here.
    total: int
    # The least chance of being needed. A chance is that of a labelled need at this very prompt, so it is low:
    # of the notes above `note`, about half are needed somewhere in the session.
    lead: float
    note: float

    @property
    def briefing_alone(self) -> int:
        """For an agent that gets nothing at its prompts."""
        return self.briefing * 7 // 4

    def limit_for(self, chance: float) -> int:
        """The likelier a lead, the more of the budget it may use. So some is left for what later prompts bring."""
        share = math.log(max(chance / self.lead, 1)) / math.log(LIKELY_LEAD / self.lead)
        return round(self.unlikely_leads + (self.notes - self.unlikely_leads) * min(share, 1))

    def bar_for_note(self, spent: int) -> float:
        return max(self.note * min(spent / LITTLE_TOLD, 1), LIKELY_LEAD)


POLICIES = {
    Verbosity.QUIET.value: Policy(280, 420, 750, 850, lead=0.004, note=0.3),
    Verbosity.NORMAL.value: Policy(560, 850, 1_500, 1_700, lead=0.001, note=0.15),
    Verbosity.GENEROUS.value: Policy(1_150, 1_900, 3_000, 3_400, lead=0.0003, note=0.06),
}
