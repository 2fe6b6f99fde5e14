"""How a person reacts to what the agent did, and how the agent takes what the person said."""

from . import cue, opening

AGENT_ACTS = cue(
    r"i (?:also |just )?(?:will|have|am|\w+ed|put|wrote|set|made|went|ran|built|kept|took)|let me|"
    r"(?:^|[.!] )\w+(?:ing|ed)",
    r"vou|\w{3,}ei|fiz|abri|subi|escrevi|defini|inclui|removi|(?:^|[.!] )\w+ndo",
)
REPROACH = opening(
    r"why (?:are|did|would|do) you|why is (?:there|this|that)|what (?:are you doing|did i)|did not i",
    r"por ?que (?:voce )?(?:ta|esta|usou|fez|colocou|criou)",
)
CORRECTION = opening(
    r"(?:no+|nope|nah)(?=\W*$|\s*[,.!—–-]| no| we| not| do not| use| that| it| this)|wait|stop|hold on|"
    r"hang on|whoa|woah|careful|wrong|not (?:quite|like that|that|there|here)|absolutely not|god no|"
    r"please (?:do not|no|stop)|actually|that is (?:not|wrong|the wrong)|that will (?:not|break)|"
    r"why (?:are|did|would|is) |cannot|we do not|you (?:do not|cannot|should)|do not|almost|close,? but|"
    r"again|undo|revert|yikes|ew+",
    r"nao(?=\W*$|\s*[,.!—–-]| nao| eh| faz| us| precisa| pode)|pera\w*|espera|calma|para(?=[,.!])|errado|"
    r"assim nao|nada disso|negativo|na verdade|por ?que (?:voce )?(?:ta|esta|usou|fez)|de novo|quase|desfaz",
)
# How the agent took it. It sees the whole conversation, so its reply is a second opinion.
TAKEN_AS_STANDING = cue(
    r"from (?:now|here) on|going forward|in (?:the )?future|i will (?:always|never|remember|stick|avoid|"
    r"follow|keep (?:that|this) in mind)|will not (?:happen|do (?:that|it)) again|convention|good to know|"
    r"noted",
    r"daqui (?:para|em) (?:frente|diante)|de agora em diante|a partir de agora|"
    r"vou (?:sempre|lembrar|seguir|evitar)|anotado|bom saber|convencao",
)
TAKEN_ON_BOARD = opening(
    r"understood|got it|you are right|right|sorry|apologies|my (?:mistake|bad)|good (?:point|call|catch)|"
    r"makes sense|fair|agreed|will do|thanks for|that makes sense",
    r"entendi(?:do)?|(?:voce )?tem razao|desculp\w+|foi mal|faz sentido|combinado|pode deixar|boa|"
    r"bem (?:visto|lembrado)",
)
CHANGES_COURSE = opening(
    r"(?:(?:ok|okay|sure|done|certo|ok)\W+)?(?:i will |i have |i am |vou )?(?:switch|revert|replac|mov|"
    r"us(?:e|ing)|chang|remov|rewr|redo|renam|convert|amend|swap|drop|undo|re\w+(?:ed|ing)|troc|revert|"
    r"substitu|mud|ajust|usa|refa|desfa)\w*",
    r"(?:rais|lower|increas|reduc|aument|reduz|alter)\w+",
)
TAKEN_AS_A_PROBLEM = cue(
    r"let me (?:look|check|see|investigate|take|dig|reproduce)|i will (?:look|check|investigate|take a look|"
    r"dig|start)|looking|investigating|checking|found (?:it|the)|the (?:problem|issue|bug|cause)|looks like|"
    r"congrat\w+|enjoy|glad",
    r"(?:vou|deixa eu) (?:olhar|ver|verificar|investigar)|investigando|achei|o problema|parece que|parabens",
)
OBJECTION = cue(
    r"tried (?:that|it|this)|been there|(?:will|would|does|did) not (?:work|fly|scale)|overkill|non.starter|"
    r"not worth|^only|too (?:much|many|heavy|risky|slow|expensive|complex)|ruled (?:that|it) out|is out|"
    r"rather not",
    r"ja (?:tentamos|tentei|testamos)|nao (?:rola|da certo|vale|compensa|serve)|exagero|^somente|demais|"
    r"descartamos",
    r"nobody|pass[.!]?$|no thanks|ninguem",
)
GETS_TO_WORK = opening(
    r"(?:(?:ok|okay|great|sure|alright|perfect|good|understood|got it|certo|otimo|perfeito|beleza|combinado|"
    r"entendido)\W+)*(?:done|set|on it|will do|going with|(?!interest|look|check|think|assum|depend|"
    r"understood|noted|not)\w{2,}(?:ed|ing)|i (?:will|have|am) (?!wait|leave|hold|look|check|not|keep)\w+|"
    r"feito|pronto|(?!entendid|anotad|olhand)\w{3,}(?:ndo|ad[oa]s?|id[oa]s?|ei)|"
    r"vou (?!esperar|aguardar|olhar|deixar|manter)\w+)",
)
UNDOES_ITS_WORK = cue(
    r"revert\w*|undo\w*|switch(?:ed|ing)|replac(?:ed|ing)|instead", r"desf[aei]\w+|troquei|trocando|em vez"
)
