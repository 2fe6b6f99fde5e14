"""How a sentence starts when a person means it to outlast the task."""

from . import cue, opening

# Small words and a label may come first: "no, never …", "Rule: always …".
_LEAD_IN = r"(?:(?:no|nao|ok|also|and|so|please|por favor|btw|lets|(?:new )?rule|regra)[,:]? )*"

RULE = opening(
    rf"{_LEAD_IN}(?:always|never(?! mind)|from now on|going forward|we (?:always|never|only|do not) use)",
    rf"{_LEAD_IN}(?:we|you) (?:should|must) (?:always|never)",
    rf"{_LEAD_IN}(?:sempre(?! que)|nunca|de agora em diante|a partir de agora|daqui para frente)",
)
DECISION = opening(
    rf"{_LEAD_IN}(?:we(?: have)? (?:decided|agreed)|decidimos|combinamos|decis(?:ion|ao)(?=:))"
)
FACT = opening(rf"{_LEAD_IN}(?:remember(?: that|(?=:))|lembre(?:-se)? (?:de )?que)")
# A bare "do not" is mostly about the task at hand. It lasts when it stops a wrong cure for an error.
PROHIBITION = opening(rf"{_LEAD_IN}(?:do not|nao)")
# These need the conversation to be understood, or tie the sentence to this moment.
POINTS_ELSEWHERE = cue(
    r"this(?! (?:repo|repository|project|codebase))|these|those|here|above|below|yet|for now|today",
    r"isso|isto|aqui|acima|abaixo|ainda|por enquanto|hoje",
)
