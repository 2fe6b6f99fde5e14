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
# The agent's own mistakes while writing code, which the next reader will not meet.
SLIP = re.compile(
    r"SyntaxError|IndentationError|NameError|ReferenceError|AssertionError|\bassert |error TS\d+|"
    r"error\[E\d+\]|\b[EFW]\d{3} |^\W*FAIL(?:ED)? (?!.*(?:Error|Exception))|"
    r"(?i:expected\b.*\b(?:got|received|to (?:be|equal))|unused|undefined: |cannot find symbol|"
    r"\d+ (?:failed|failing|errors?|problems?)\b|would reformat)"
)
OWN_MISTAKE = cue(
    r"typo|my (?:mistake|bad|edit|change)|i (?:forgot|left|missed|misspel\w+|mistyped|introduced|"
    r"accidentally)|as expected|not (?:yet )?(?:implemented|written)|"
    r"(?:wrong|different) (?:directory|folder|path)",
    r"erro (?:meu|de digitacao)|esqueci|como esperado|digitei",
)
CAUSE = cue(
    r"because|caused?|root cause|the (?:problem|issue|culprit|reason|bug|fix|trick) (?:is|was)|due to|"
    r"turn(?:s|ed) out|needs?|requires?|missing|lacks?|expects?|(?:does|do|is|are|was) not|no longer|only|"
    r"incompatible|mismatch\w*|conflicts?|stale|outdated|defaults? to|so|since|had to",
    r"porque|causa\w*|o (?:problema|motivo|erro) (?:eh|era|esta)|precisa\w*|exige|requer|falta\w*|"
    r"nao (?:\w+)|incompativel|conflito|desatualizad\w+|por isso|tive que|era",
)
REMEDY = cue(
    r"fix\w*|install\w*|replac\w+|set\w*|add\w*|run\w*|us(?:e|ing)|switch\w*|upgrad\w+|downgrad\w+|pin\w*|"
    r"delet\w+|remov\w+|clear\w*|export\w*|increas\w+|rais\w+|chang\w+|enabl\w+|disabl\w+|pass\w*|"
    r"restart\w*|try|mov\w+|updat\w+",
    r"corri\w+|instal\w+|troq?u?\w+|defin\w+|adicion\w+|rod[ae]\w*|us[ae]\w*|atualiz\w+|apag\w+|limp\w+|"
    r"aument\w+|ativ\w+|sub[ai]\w*|mud\w+",
)
IT_WORKED = cue(
    r"(?:fixed|fixes|solved) it|(?:that|this|it|which) (?:\w+ )?(?:fixed|solved|did|sorted) (?:it|the \w+)|"
    r"(?:that|it|this) worked|^\W*(?:worked|fixed|solved)|(?:works|working|passes|passing|green|builds|"
    r"fixed|runs|starts) now|now (?:it )?(?:works|passes|builds)|that was it|(?:error|problem) is gone|"
    r"all green|did the trick|(?:i )?(?:fixed|solved|found) it|figured it out|it works",
    r"resolveu|resolvido|resolvi|funcionou|deu certo|agora (?:foi|funciona|passou|vai|subiu)|era isso|"
    r"passou|sumiu o erro|descobri",
)
DID_NOT_WORK = cue(r"not|still|nope|same error|but", r"nao|ainda|continua|mas")
FINISHED = cue(
    r"revert\w*|roll\w*(?: \w+)? ?back|undid|undone|did not work|desfi\w+|\w{3,}(?:amos|emos|imos)",
    r"done|finished|completed?|merged|shipped|deployed|released|landed|fixed|resolved|implemented|migrated|"
    r"rotated|removed|upgraded|closed|live|in place|(?:i|we)(?: have| just| already| finally)* \w+ed|"
    r"(?:has|have) been \w+|(?:is|are) now|(?:was|were) \w+ed",
    r"feit[oa]s?|pront[oa]s?|\w+(?:ad|id)[oa]s?(?=[.!]|$)|(?:foi|foram|esta|estao) \w+(?:ad|id)[oa]s?|"
    r"\w{3,}ei|conclui\w*|corrigi|resolvi|subi|fiz|ja \w+",
)
DIAGNOSIS = cue(
    r"root cause|caused by|the (?:real |actual )?(?:cause|problem|issue|culprit|reason) (?:is|was)|"
    r"turn(?:s|ed) out|(?:fail\w*|happens?|breaks?|flaky|this is|that is)\b.{0,40}\b(?:because|"
    r"only (?:when|in|on))",
    r"causa raiz|a causa (?:eh|era)|o (?:problema|motivo) (?:eh|era)|"
    r"(?:falha\w*|acontece|quebra)\b.{0,40}\bporque",
)
FIX_TOLD = cue(
    r"(?:fixed|solved|resolved)(?: it)? (?:by|with)|the (?:fix|solution|workaround) (?:is|was)|"
    r"(?:fix|solution|workaround):",
    r"(?:resolvi|resolvido|corrigi|corrigido) (?:com|\w+ndo)|a (?:solucao|correcao) (?:eh|foi)|"
    r"(?:solucao|correcao):",
)
