"""The wording of commit messages."""

import re

from . import cue, opening

BOT = re.compile(r"(?i)\[bot\]|dependabot|renovate")
REVERT = opening(r"revert\w*|roll(?:ed|ing)? ?back|back(?:ed)? out|undo", r"revert[ae]r?|desfaz\w*")
FIX = cue(
    r"(?:bug|hot)?fix(?:e[sd]|ing)?|bug|work.?around|prevent\w*|avoid\w*|guard\w*|resolve[sd]?|"
    r"correct(?:s|ed)?|^(?:\S+: )?(?:do not|stop|handle|ensure|never|pin|tolerate)|regression",
    r"corri[gj]\w+|correcao|consert\w+|evit[ae]r?|imped\w+|contorn\w+|resolv\w+",
)
FIX_IN_BODY = cue(
    r"root cause|this fixes|regression|caused|outage|incident|work.?around",
    r"causa raiz|causava|incidente|isso corrige",
)
NOT_A_LESSON = cue(
    r'^(?:merge|wip|fixup!|squash!|amend!|reapply|revert "revert)',
    r'^(?:docs?|style|chore\(release\))(?:\(.*\))?:|^revert "(?:wip|docs?)',
)
TRIVIAL = cue(
    r"typos?|spelling|grammar|wording|whitespace|indent\w*|formatting|lint\w*|style|prettier|ruff|flake8|"
    r"eslint|mypy|readme|docs?|docstrings?|comments?|changelog|unused|import order|merge conflicts?|"
    r"review (?:comments|feedback)|nits?|bump|broken links?|padding|margin|alignment|snapshots?",
    r"digitacao|ortografia|formatacao|espacamento|comentarios?|documentacao|indentacao",
)
CONDITION = cue(
    r"when|if|because|after|before|under|during|with(?:out)?|unless|by \w+ing|instead|since|on \w+|so that|"
    r"caus\w+|due to",
    r"quando|se|porque|apos|antes|durante|sem|ao \w+r|em vez|pois|por causa",
)
HARM = cue(
    r"crash\w*|deadlock\w*|race|leak\w*|corrupt\w*|data loss|los[te]|outage|incident|time[sd]? ?outs?|"
    r"hang\w*|overflow\w*|injection|xss|csrf|vulnerab\w+|twice|double\w*|duplicate\w*|regression|broke\w*|"
    r"fail\w*|oom|out of memory|stale|off.by.one|infinite|exhaust\w+|\w+error|\w+exception|panic\w*|50\ds?|"
    r"silently|wrong|truncat\w+|dropp\w+",
    r"trav\w+|vazamento|corromp\w+|perd\w+|incidente|duplic\w+|duas vezes|quebr\w+|falh\w+|estour\w+|"
    r"errad\w+|derrub\w+",
)
