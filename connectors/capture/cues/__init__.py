"""The wording that marks each move in a dialogue, in English and Portuguese.

Cues match folded text (see `words.fold`). To add a language, extend each cue.
"""

import re

# Where a clause starts, past the small words that people open one with.
CLAUSE = (
    r"(?:^|[,;:.!(] ?| [-–—]+ |—|\b(?:and|but|so|then|e|mas|entao) )"
    r"(?:(?:please|just|also|and|but|so|then|now|ok|okay|oh|yeah|hey|actually|btw|no|"
    r"por favor|e|mas|entao|ah|agora|tambem|ai|olha),? )*"
)
# Where a reply starts, past hesitations.
OPENING = r"^(?:(?:hm+|uh+|um+|ah+|oh+|well|ugh|haha|lol|hum+|bom|entao|olha|opa|eita|putz)\W+)*"


def cue(*alternatives: str) -> re.Pattern[str]:
    """Matches any of the alternatives, as whole words."""
    return re.compile(
        "|".join(rf"(?:(?<!\w)|(?!\w))(?:{pattern})(?:(?!\w)|(?<!\w))" for pattern in alternatives)
    )


def opening(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"{OPENING}(?:{'|'.join(alternatives)})(?!\w)")
