"""The little wording that capture looks for without a model, in English and Portuguese.

Cues match folded text (see `words.fold`). To add a language, extend each cue.
"""

import re


def cue(*alternatives: str) -> re.Pattern[str]:
    """Matches any of the alternatives, as whole words."""
    return re.compile(
        "|".join(rf"(?:(?<!\w)|(?!\w))(?:{pattern})(?:(?!\w)|(?<!\w))" for pattern in alternatives)
    )


def opening(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:{'|'.join(alternatives)})(?!\w)")
