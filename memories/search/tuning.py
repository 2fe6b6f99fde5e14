"""Every weight of the ranking. `benchmarks.crossvalidation` shows what each one earns.

Meaning is scaled for each model so that 0 is an unrelated text and 1 a typical answer. Words count
from 0 to 1: the share of the query's BM25 weight that a note holds.
"""

# BM25. A term of the name or the description counts as this many in the body.
TITLE_REPEATS = 3
K1, B = 1.2, 0.75  # The usual values. Others gain nothing on held-out queries.
# A word such as "show" or "find" may be rare in the notes, and still says little about what is asked.
EVERYDAY_WORD = 0.65
LONGEST = 3  # times the mean length. A longer note is not penalised further.

# The title's share in each section's vector, if the title has at least so many terms.
TITLE_SHARE = 0.25
TELLING_TITLE_TERMS = 3

MEANING = 1.0
WORDS = 1.5
NAMED = 0.1  # The query is the note's name.
# A query that is only an identifier, such as `node-07`, doubles the best score for the notes that hold it.
# One identifier in a sentence adds next to nothing.
EXACT_POWER = 3
LEAST_MEANING = 0.35  # Below it, a note that shares no word is not a result.

# A short, unnamed note often continues the one before. By its distance from a hit, in the order of writing,
# such a note rises by this share of the gap between their scores.
NEIGHBOURS = {-2: 0.5, -1: 0.5, 1: 0.7, 2: 0.7}
SHORT_NOTE_CHARS = 500

LINKED = 0.7
RERANKED = 0.6

# A hit matches well if it holds this share of the query's weight in words,
WELL_BY_WORDS = 0.6
# or if its relevance is this far above the meaning of the tenth nearest note, a bar kept within these bounds.
CROWD_PLACE = 10
ABOVE_CROWD = 0.3
WELL_BETWEEN = (0.7, 1.0)
# A made-up word lies near many short notes. So a hit that shares no word needs this much more, per query term.
UNKNOWN_WORD = 0.4

STATUS = {"resolved": 0.85, "superseded": 0.6}
TRUST = {"verified": 1.05, "inferred": 0.97, "stale": 0.85}
OTHER_PROJECT = 0.8
OUTCOMES = 0.15
WRONG = 0.5
DECAY = 0.15  # The most that age can take away.
UNUSED_HALF_LIVES = 2

# Raw content follows the reviewed notes that reach this share of its score, and displaces the rest.
BESIDE_RAW = 0.6
RAW_SHARE_OF_PLACES = 0.25  # The most that it takes from notes.
# Two notes that share this much of their wording tell one fact, and the newer goes first.
SAME_FACT = 0.6
