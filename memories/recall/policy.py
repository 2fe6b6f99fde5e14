"""How much a session is told, and how likely a note must be to come whole or as a line."""

import math
from typing import NamedTuple

from memories.models import Verbosity

# A prompt is on the project's subjects if some note comes this near to the gate's bar. Else it gets no lead.
# Without a briefing, some note must reach the bar.
NEAR = 0.1
# Among how many of the likeliest notes a prompt finds its leads. Those that the session has are passed over.
CONSIDERED = 24
# A caller that had no briefing gets at most this many lines, each of them near to the prompt.
MOST_LEADS_ALONE = 5
# A line this likely may use all of the session's budget.
LIKELY_LEAD = 0.02
# A block's tags cost as much as a line. One of only lines must be this many times as likely to help as
# the least likely lead, unless one of them reaches the gate's bar.
LEADS_WORTH_A_BLOCK = 15
# A prompt brings one whole note, and more only if they are this likely.
SURE = 0.5
# A caller that had no briefing may read only whole notes, so nearly all that pass the gate come whole.
WHOLE_ALONE = 0.003
# In a session that has been told fewer tokens than this, as in a new project, a whole note need be less likely.
LITTLE_TOLD = 400
MOST_TRIGGERED_LINES = 5
# The limits shrink once a project's sessions average this share of their budget, and are halved at all of it.
_COMFORTABLE = 0.96
_MOST_CUT = 0.5


class Policy(NamedTuple):
    # The session's tokens at which each thing stops. Pinned notes, pending work and the handoff are not counted.
    briefing: int
    unlikely_leads: int
    notes: int
    # For likely leads, and the lines of notes that had no room to come whole.
    total: int
    # The least chance of being needed. A chance is that of a labelled need at this very prompt, so it is low:
    # of the notes above `note`, about half are needed somewhere in the session.
    lead: float
    note: float
    # The tokens that the project's sessions may take on average.
    mean: int

    @property
    def comfortable(self) -> float:
        return self.mean * _COMFORTABLE

    def paced(self, mean_tokens: float) -> "Policy":
        """For the prompts of a project whose sessions have been taking this much."""
        excess = (mean_tokens - self.comfortable) / (self.mean - self.comfortable)
        share = 1 - _MOST_CUT * min(max(excess, 0), 1)
        return self._replace(
            unlikely_leads=round(self.unlikely_leads * share),
            notes=round(self.notes * share),
            total=round(self.total * share),
        )

    @property
    def briefing_alone(self) -> int:
        """For an agent that gets nothing at its prompts."""
        return self.briefing * 7 // 4

    def limit_for(self, chance: float) -> int:
        """The likelier a lead, the more of the budget it may use. So some is left for what later prompts bring."""
        share = math.log(max(chance / self.lead, 1)) / math.log(LIKELY_LEAD / self.lead)
        return round(self.unlikely_leads + (self.total - self.unlikely_leads) * min(share, 1))

    def bar_for_note(self, spent: int) -> float:
        return max(self.note * min(spent / LITTLE_TOLD, 1) ** 2, WHOLE_ALONE)


POLICIES = {
    Verbosity.QUIET.value: Policy(280, 370, 750, 850, lead=0.004, note=0.3, mean=500),
    Verbosity.NORMAL.value: Policy(560, 750, 1_500, 1_700, lead=0.001, note=0.15, mean=1_000),
    Verbosity.GENEROUS.value: Policy(1_150, 1_700, 3_000, 3_400, lead=0.0003, note=0.06, mean=2_000),
}
