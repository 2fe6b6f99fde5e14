"""Errors, their causes, and work that is done."""

import re

from . import cue

# These two match output as it was printed, not folded text.
NAMED_ERROR = re.compile(
    r"\b[\w.]*(?:Error|Exception)(?: \[\w+\])?: ?\S.*|\b(?:error|fatal|panic|ERROR|FATAL|Fatal|erro|Erro|"
    r"ERRO)(?:\[\w+\]| [A-Z]+\d+)?:\s*\S.*|\b(?:E(?:ACCES|ADDRINUSE|CONNRE[A-Z]+|NOENT|NOSPC|NOTFOUND|MFILE|"
    r"PERM|RESOLVE|TIMEDOUT|INTEGRITY)|ERR_[A-Z_]+)\b.*"
)
COMPLAINT = re.compile(
    r"(?i)\b(?:not specified|required|mismatch|errors?|erro|fail(?:s|ed|ing)?|failure|fatal|denied|refused|"
    r"not found|no such|cannot|can't|could not|couldn't|unable to|timed out|timeout|missing|killed|"
    r"segmentation fault|out of memory|not permitted|invalid|unsupported|incompatible|undefined|"
    r"already in use|exceeded|conflict|falhou|não foi possível)\b"
)
CAUSE = cue(
    r"because|caused?|root cause|the (?:problem|issue|culprit|reason|bug|fix|trick) (?:is|was)|due to|"
    r"turn(?:s|ed) out|needs?|requires?|missing|lacks?|expects?|(?:does|do|is|are|was) not|no longer|only|"
    r"incompatible|mismatch\w*|conflicts?|stale|outdated|defaults? to|so|since|had to",
    r"porque|causa\w*|o (?:problema|motivo|erro) (?:eh|era|esta)|precisa\w*|exige|requer|falta\w*|"
    r"nao (?:\w+)|incompativel|conflito|desatualizad\w+|por isso|tive que|era",
)
FINISHED = cue(
    r"revert\w*|roll\w*(?: \w+)? ?back|undid|undone|did not work|desfi\w+|\w{3,}(?:amos|emos|imos)",
    r"done|finished|completed?|merged|shipped|deployed|released|landed|fixed|resolved|implemented|migrated|"
    r"rotated|removed|upgraded|closed|live|in place|(?:i|we)(?: have| just| already| finally)* \w+ed|"
    r"(?:has|have) been \w+|(?:is|are) now|(?:was|were) \w+ed",
    r"feit[oa]s?|pront[oa]s?|\w+(?:ad|id)[oa]s?(?=[.!]|$)|(?:foi|foram|esta|estao) \w+(?:ad|id)[oa]s?|"
    r"\w{3,}ei|conclui\w*|corrigi|resolvi|subi|fiz|ja \w+",
)
