"""Proposing, agreeing, putting off, and changing one's mind."""

from . import CLAUSE, OPENING, cue, opening

RECOMMENDATION = cue(
    r"i (?:would |strongly |also )*(?:suggest|recommend|propose|lean|favou?r|prefer|vote)|"
    r"i am (?:leaning|inclined)|i would (?!need|have to|like to (?:see|check|look|know)|be |not )\w+|"
    r"my (?:suggestion|recommendation|proposal|pick|vote|advice|preference)|"
    r"(?:best|better|cleanest|cleaner|simplest|simpler|safest|safer|right|usual|standard|proper) (?:option|"
    r"approach|way|fit|choice|fix|solution|bet|to)|(?:would|might) be (?:better|cleaner|simpler|safer)|"
    r"(?:i think )?we should|recommended|proposal|suggestion",
    r"sugiro|recomendo|proponho|minha (?:sugestao|recomendacao|proposta)|"
    r"eu (?:iria|usaria|faria|manteria|ficaria|\w{3,}[aei]ria)|o (?:ideal|melhor|mais (?:simples|seguro))|"
    r"melhor (?:opcao|caminho|abordagem)|(?:eh|seria|acho) melhor|deveriamos|devemos|proposta",
    r"seems (?:the |a )?(?:better|best|right)|^(?:just |so )?to confirm|(?:me )?parece (?:melhor|o melhor)|"
    r"para confirmar",
    r"(?:be|is) worth|my plan|would make sense|it makes sense to",
    r"val(?:e|ha|eria) a pena|meu plano|faria sentido",
    r"(?:guidance|practice|docs) (?:favou?rs|recommends?)|o recomendado",
)
POSSIBILITY = cue(
    r"to be (?:clear|sure)|so (?:the rule|from now)|confirmando",
    r"(?:we|i|you) (?:could|can(?! see| confirm| not))|how about|what about|what if|why not|why do not we|"
    r"lets|alternative(?:ly)?|(?:one|another|an|the other) (?:option|approach|way|idea|fix)|"
    r"(?:want|like) me to|shall (?:i|we)|should (?:i|we)|(?:do|would) you (?:want|like|prefer)|"
    r"(?:ok|okay|alright|fine) (?:if|to|with)|consider|the (?:fix|plan|idea) (?:is|would be)|"
    r"would (?!you|have|need)\w+|(?:practical|usual|common) (?:route|way)|does that sound",
    r"podemos|poderiamos|posso|a gente (?:pode|podia|poderia)|da para|que tal|e se|"
    r"(?:uma|outra) (?:opcao|alternativa|ideia|saida)|alternativamente|quer que|vamos|devo|"
    r"a (?:ideia|solucao|saida) (?:eh|seria)",
    r"i am planning to|ways to|pretendo|(?:duas|tres) (?:saidas|formas|opcoes|maneiras)",
    r"should (?:be enough|work|do it|fix|help|solve)|deve (?:bastar|resolver)",
)
# What makes a proposal a matter of design, and not the next step of the work.
DESIGN = cue(
    r"freez\w+|enabl\w+|allow\w*|generat(?:e|ing)|validat\w+|wrap\w*|rout(?:e|ing)|serv(?:e|ing)|follow|"
    r"send(?:ing)?|shar(?:e|ing)",
    r"us(?:e|ing)|switch\w*|mov(?:e|ing)|stor(?:e|ing)|keep\w*|adopt\w*|migrat(?:e|ing)|replac\w+|split\w*|"
    r"cach\w+|pin\w*|cap|capping|limit\w*|go(?:ing)? with|standardi\w+|version\w*|partition\w*|shard\w*|"
    r"queue\w*|retr(?:y|ies|ying)|index\w*|enforc\w+|requir\w+|default\w*|expir\w+|rotat\w+|drop\w*|"
    r"deprecat\w+|set(?:ting)?(?! up)|put(?:ting)?|introduc\w+|batch\w*|treat\w*|reject\w*|return(?:ing)?|"
    r"hash\w*|encrypt\w*|denormali\w+|schedul\w+|instead|rather than|always|never|every|convention|rule|"
    r"policy|timeout|behind|separate|per|lock\w*|rais(?:e|ing)|lower\w*|disabl\w+|usa\w*|use|troca\w*|"
    r"troque|mov[ea]r?|guarda\w*|armazen\w+|mant[ea]\w+|adot\w+|migrar|substitu\w+|separ\w+|fixar|"
    r"padroniz\w+|particion\w+|fila|indice|exigir|padrao|colocar|mandar|salvar|iria de|em vez|ao inves|"
    r"sempre|nunca|cada|defin\w+|deixar|ficar|aument\w+|reduz\w+|retorn\w+|bloque\w+",
)
CHORE = cue(
    r"(?:(?<!way )(?<!ways )to|i|we|can|could|will|lets|also|and|then|would|suggest|recommend) (?:also |"
    r"now |first |just |go ahead and )*(?:(?:re-?)?run(?:ning)? (?:the|it|them|a|that|those|all)|commit|"
    r"push|open(?:ing)? (?:a|the)|look|take a look|read|check|investigate|dig|continue|proceed|"
    r"start(?:ing)? (?:with|by|on)|show|explain|walk|summari[sz]e|reproduce|clean up|tidy|rename|"
    r"call (?:it|the)|(?:add|write|update)(?:ing)? (?:a |an |the |some |more )?(?:\w+ )?(?:tests?|docs?|"
    r"docstrings?|comments?|readme|changelog|logging)|fix (?:it|that|this|those|them|the)|move on|"
    r"keep going|do the same|revert|restart|try|help|draft|paste|apply|"
    r"(?:delete|remove) (?:it|them|the (?:old|unused|temp\w*))|keep the old)|anything else",
    r"(?:eu|posso|podemos|vou|vamos|devo|sugiro) (?:ja |tambem )?(?:rod[ea]r?|commit\w*|"
    r"fa\w+ o (?:commit|push)|abr\w+|olh\w+|verifi\w+|investig\w+|continu\w+|seguir|prossegu?\w+|comec\w+|"
    r"mostr\w+|expli\w+|corri[gj]\w+|renome\w+|tent\w+|ajud\w+|(?:adicion|escrev|"
    r"atualiz)\w+ (?:\w+ )?(?:testes?|doc\w*|readme))|mais (?:algo|alguma coisa)",
)
CHOSEN_BY_AGENT = cue(
    r"i (?:have )?(?:went with|gone with|chose|chosen|opted|picked|used|decided|set|made|kept|put|moved|"
    r"switched)|i will (?:use|go with|keep|store|set)",
    r"optei|escolhi|usei|decidi|deixei|coloquei|defini|fui de|vou (?:usar|manter|guardar)",
    r"i will \w+|i am planning to|vou \w+",
)
ASKS_FOR_A_CHOICE = cue(
    r"or|which|how (?:long|many|much|often|should)|what (?:\w+ ){0,3}(?:should|do you want|would you)|"
    r"where should|prefer\w*",
    r"ou|qual|quais|quant[oa]s?|onde|prefere",
)

_YES = (
    r"y(?:es+|eah?|ep|up|a)?|sure|agreed?|deal|absolutely|definitely|approved?|exactly|correct|indeed|\+1|👍|"
    r"✅|sgtm|wfm|sim|isso(?=\W*$|[,.!]| mesmo| ai)|exato|exatamente|claro|fechado|fechou|combinado|concordo|"
    r"aprovado|pode(?=\W*$|[,.!])|bora|com certeza"
)
_OKAY = (
    r"ok(?:ay)?|k|fine|alright|all right|right|good|great|perfect|cool|nice|fair(?: enough)?|"
    r"(?:that )?makes sense|lgtm|beleza|blz|ta(?: bom| bem| certo| otimo)?|esta bem|certo|perfeito|otimo|"
    r"boa|show|top|massa|legal|faz sentido|justo"
)
YES = opening(_YES)
OKAY = opening(_OKAY)
GO_AHEAD = cue(
    r"(?:yes|yeah|ok),? lets(?=[.!]|$)|pode tocar",
    rf"{CLAUSE}(?:lets |please |we will |we can )?(?:do (?:it|that|this|so)|"
    r"go (?:ahead|for it|with (?:that|it|this|your\w*))|ship it|"
    r"make it so|proceed|go(?=[.!]?$)|run with (?:it|that)|try (?:it|that)|that one|implement (?:it|that)|"
    r"build (?:it|that)|set (?:it|that) up|please do|use that|roll with)|"
    r"sounds? (?:good|great|right|fine|reasonable|sensible|like a plan)|works for me|"
    r"(?:that|this) (?:works|will do|will work|is fine|is the way|is the one)|fine (?:by|with) me|"
    r"i can live with|(?:good|great) (?:idea|plan)|i am (?:sold|convinced|in|on board|"
    r"(?:fine|good|ok|happy) with)|you convinced me|sold|i (?:like|love) (?:it|that|this)|love it|i agree|"
    r"your (?:way|suggestion|idea|approach|proposal)|you are right|why not[.!]?$",
    r"pode (?:ser|fazer|seguir|ir|mandar|aplicar|implementar|usar|trocar)|manda (?:ver|bala|brasa)|"
    r"fa(?:z|ca) (?:isso|assim)|vai (?:nessa|em frente|fundo|la)|vamos (?:nessa|assim|com isso|"
    r"fazer (?:isso|assim)|de)|segue (?:assim|com)|toca (?:o barco|ficha)|(?:boa|otima) ideia|gostei|"
    r"por mim|de acordo|me convenceu|parece(?:-me)? (?:bom|bem|otimo)|sua (?:ideia|sugestao|proposta)|"
    r"avanca|forca|fechado",
    r"go on then|good enough|(?:have|has) convinced me|we can live with\w*|do it(?=[.!]?$)",
    r"(?:eh )?ess[ea] mesm[oa]|segue(?=[.!]?$)",
    r"make the (?:switch|change|move)|pode \w+r(?=[.!]?$)",
)
ENDORSEMENT = cue(
    r"(?:good|right) (?:call|choice)|keep (?:it (?:that|this) way|doing (?:that|it|this)|it like that)|"
    r"that is how (?:we|i)|do (?:it )?(?:that way|the same) (?:everywhere|from|for)|"
    r"(?:make|is) (?:that|it|this) (?:the|our|a) (?:rule|standard|default|convention)|"
    r"always do (?:that|it|this)|exactly what i want",
    r"boa (?:escolha|decisao)|(?:mantem|mantenha|deixa|continua|sempre) assim|eh assim (?:mesmo|que)|"
    r"vira (?:regra|padrao)",
    r"^exactly|^exato|^exatamente",
)
PUTTING_OFF = cue(
    r"not (?:now|yet|sure|today|right now|convinced)|let me (?:think|check|ask|talk|sleep|get back|"
    r"run (?:it|this|that) by)|i will (?:think|ask|check with|get back|bring it up)|"
    r"(?:need|have|want) to (?:think|talk|ask|check with|discuss|run (?:it|this|that) by)|hold off|"
    r"(?:park|table|shelve) (?:it|that|this)|(?:some other|another) time|we will see|(?:but|though) first|"
    r"before we decide|do not (?:do|change|implement) (?:it|anything)|"
    r"(?:revisit|decide) (?:\w+ )?(?:later|next)",
    r"agora nao|ainda nao|depois (?:a gente|eu|vemos|vejo|decid\w+)|"
    r"(?:vou|deixa eu|preciso) (?:pensar|ver com|falar|conversar|perguntar|consultar)|"
    r"(?:fica|deixa) para (?:depois|outra|a proxima)|outra hora",
)
INDIFFERENCE = cue(
    r"maybe|perhaps|later|next (?:week|sprint|quarter)|backlog|whichever|whatever|do not care|"
    r"either (?:is fine|way|one)|up to you|good to know|interesting",
    r"talvez|mais (?:tarde|para frente)|tanto faz|nao sei|interessante|bom saber",
)
THANKS = cue(r"thanks|thank you|thx|cheers", r"obrigad[oa]|valeu")
SUGGESTION = cue(
    r"what if|how about|what about|why not|(?:could|should|shall) we|we (?:could|might)|"
    r"(?:i am|was) thinking|maybe we|i (?:suggest|propose)",
    r"e se|que tal|sera que|(?:podemos|poderiamos|podia)|(?:estou|to|tava) pensando|sugiro|proponho",
)
LAYS_OUT_OPTIONS = cue(
    r"options?|approach\w*|ways?|alternatives?|candidates?|choices?|either|which|prefer|or",
    r"opc(?:ao|oes)|caminhos?|alternativas?|abordage\w+|formas|qual|prefere|ou",
)
PERMISSION = cue(
    r"(?:is|are) (?:\w+ )?(?:fine|ok|okay|allowed)|you can|feel free|no longer (?:need|appl)\w*|"
    r"do not need to",
    r"(?:pode|podem) \w+r|liberad\w+|nao precisa mais|tudo bem",
)
REFUSAL = opening(
    r"(?:(?:yeah|ok|okay),? )?(?:no+|nope|nah)(?! (?:objections?|problem|worries))|not |do not|"
    r"i (?:do not|would rather)|neither|lets not|absolutely not|too |that is (?:overkill|too)|overkill|skip|"
    r"leave it|pass",
    r"nao|nem|nenhum\w*|melhor nao|negativo|prefiro nao|deixa (?:assim|como|quieto)",
)
RESERVATION = cue(
    r"but|except|though|as long as|provided|only|just", r"mas|porem|somente|desde que|contanto|exceto"
)
ORDINALS = [
    cue(
        r"(?:option|approach|number|go with|do|take|opcao|alternativa|vai de|vamos de|vamos com a|"
        rf"#) ?\(?{digit}|(?:option|approach|plan|opcao|alternativa) \(?{letter}|"
        rf"(?:with|do|de) {letter}(?=\W*$|[,.;])|{OPENING}(?:(?:ok|yeah|yes|a|o),? )?\(?(?:{digit}|"
        rf"{letter})\)?(?=\W*$|[,.;:!] | [-–—]| please| is| it is| sounds| then| mesmo)|"
        rf"(?:the|that) (?:{english})(?= one| option| approach| please| is| sounds|\W*$|[,.;])|"
        rf"(?:{english}) (?:one|option|approach)|(?:a|o|na|pela|da) {portuguese}[ao](?= opcao| mesmo|"
        rf" alternativa|\W*$|[,.;])|{portuguese}a opcao"
    )
    for digit, letter, english, portuguese in (
        (1, "a", "first|former", "primeir"),
        (2, "b", "second|latter", "segund"),
        (3, "c", "third", "terceir"),
        (4, "d", "fourth", "quart"),
    )
]

RETRACTION = cue(
    r"hold off on|(?:lets not|do not) do (?:that|it)|(?:revert|drop|lift) (?:that|the) (?:\w+ )?(?:decision|"
    r"rule)|segura isso|nao faz isso",
    r"(?:scratch|scrap|strike|forget|ignore|disregard|cancel|undo|drop) (?:about )?(?:that|"
    r"what i (?:said|told)|my (?:last|earlier|previous)|the \w+ (?:rule|idea|thing))|"
    r"forget (?:it|about|the)|never ?mind|(?:i )?take (?:that|it) back|on second thoughts?|"
    r"chang\w+ (?:my|our) minds?|change of plans?|i was wrong|my (?:bad|mistake)|i misspoke|"
    r"thinking about it|(?:have )?thought about it|on reflection|slept on it|rethink\w*|after all|"
    r"(?:go|going|switch|switching|revert|move) back to|i know i said|(?:earlier|before) i said|"
    r"i said \w+ (?:earlier|before)|(?:was|is) a (?:mistake|bad idea)|correction|reverse (?:that|course)",
    r"esquec[ea]|pensando (?:bem|melhor)|pensei melhor|mudei de ideia|mudanca de planos?|mudamos de ideia|"
    r"volt\w+ (?:atras|para)|retiro o que|ignor[ae] o que|desconsider\w+|deixa para la|cancela|me enganei|"
    r"falei (?:errado|besteira)|afinal|corrigindo|correcao",
    r"(?:we are|are|so) back (?:to|on)",
    r"mixing (?:it|them|that) up|mixed (?:it|them|that) up|got (?:it|that) wrong|(?:sorry|oops),? i meant|"
    r"wait,? no|confundi|errei",
    rf"{CLAUSE}(?:forget|scrap|ditch) (?!to\b)\w+",
)
SECOND_THOUGHT = cue(
    r"actually|wait|hm+|instead|make (?:it|that)|(?:change|switch|bump|drop|lower|raise|cut|increase|"
    r"reduce) (?:it|that|the)|switch\w*|too \w+|no longer|not anymore|turns out|update|you know what|"
    r"replac\w+|ditch|will not (?:work|do|cut it)|rather than",
    r"na verdade|alias|pera\w*|espera|hum+|em vez|ao inves|melhor|troc\w+|mud[ae]r?|aument\w+|reduz\w*|"
    r"baix[ae]r?|sobe|demais|eh (?:muito|pouco)|nao (?:vai|da) (?:dar|rolar|servir)|quer saber|substitu\w+",
    r"hang on|hold on|(?:up|down|go|raise|lower|bump) to \d+|(?:subi|baixa|aumenta|reduzi|muda|"
    r"passa)r? para \d+",
)
ADDITION = cue(
    r"also|too[.!]?$|as well|one more|another|in addition|on top", r"tambem|alem disso|outra coisa|mais uma"
)
POINTS_BACK = cue(
    r"it|that|this|them|those|these|there|one|instead|the same",
    r"isso|isto|ess[ea]s?|est[ea]s?|el[ea]s?|del[ea]s?|disso|nisso|assim|la",
)
NEW_POINT = opening(
    r"(?:and )?also|and|plus|second(?:ly)?|third(?:ly)?|finally|another thing|one more thing|separately|"
    r"unrelated|oh and|btw",
    r"e|tambem|alem disso|outra coisa|segundo|terceiro|por fim",
)
TAKES_BACK_THE_LAST = cue(
    r"(?:scratch|scrap|strike|forget|ignore|disregard|take) (?:that|what i)|second thoughts?|"
    r"(?:my|our) minds?|change of plans?|i was wrong|after all|back to|thinking about it|"
    r"that (?:decision|rule)|mix\w+|misspoke|correction",
    r"esquec[ea](?=\W*$|[,.]| isso| o que)|pensando (?:bem|melhor)|de ideia|volt\w+ (?:atras|para)|retiro|"
    r"desconsider\w+|me enganei|confundi|corrigindo",
)
# As likely to answer what the agent has just brought up.
TAKES_BACK_SOMETHING = cue(
    r"(?:cancel|undo|forget) (?:that|it)|never ?mind(?=\W*$|[,.])|hold off on (?:that|it)|"
    r"not do (?:that|it)|i meant|wait,? no|got \w+ wrong",
    r"deixa para la|segura isso|nao faz isso|errei",
)
CHANGES_THE_LAST = cue(
    r"(?:make|change|bump|drop|lower|raise|cut|increase|reduce|switch) (?:it|that) (?:up |"
    r"down )?(?:to )?\d\S*|instead(?! of)|(?:actually|wait),? (?:no|lets (?:use|go)|use|go with)",
    r"(?:muda|troca|deixa|coloca|bota|aumenta|baixa|sobe|reduz) (?:para|em) \S+|"
    r"(?:na verdade|alias|pera),? (?:nao|melhor|usa|vamos de)",
    r"make (?:it|that) (?:one|two|three|four|five|six|seven|eight|nine|ten|half)",
    r"(?:deixa|coloca|bota) (?:dois|duas|tres|quatro|cinco|seis|sete|dez)",
)
FAULT = cue(
    r"not|cannot|no|too \w+|drop\w*|ditch\w*|kill\w*|breaks?|blocks?|blocked|veto\w*|reject\w*|overkill|"
    r"mistake|instead of|rather than|away from|off|out|replac\w+|expensive|slow|pain",
    r"nao|sem|demais|muito \w+|derruba|quebra|bloqueia|vet\w+|barr\w+|exagero|erro|em vez|ao inves|tira|"
    r"caro|lento",
    r"deal.?breaker|rules? (?:it|that) out|non.starter|problem|inviavel|problema",
)
ALTERNATIVE = opening(r"alternatively|or|otherwise|option|another option", r"ou|outra opcao|alternativamente")
CONSEQUENCE = cue(
    r"(?:,|:) (?:which|so)|(?:this|that|it) (?:keeps|avoids|means|gives|lets|makes|prevents|stops)",
    r"(?:,|:) (?:o que|assim)|isso (?:evita|garante|mantem|deixa)",
)
REPORT = opening(
    r"\W*(?:i (?:have |just )?)?(?:\w+ed|put|wrote|set|made|kept|done)|\W*here is",
    r"\W*(?:\w{3,}ei|fiz|feito|pronto)",
)
OTHER_ERRAND = cue(r"tests?|commit|push|pr|else", r"testes?|mais")
IN_PASSING = cue(
    r"temporar\w+|while i am (?:here|at it)|as well|(?:could|can) also|"
    r"to (?:see|check|debug|find out)",
    r"aproveitar|temporari\w+|para (?:ver|depurar)",
)
GOING_BACK = cue(
    r"back (?:to|on) \w+",
    r"volt\w+ para \w+",
    r"mix\w+ \w+ up|got \w+ wrong|i meant|misspoke|confundi|errei|me enganei",
)
ASKS_FOR_A_FACT = cue(
    r"(?:are|were|did|have) you|do you (?:see|get|have|mean|know|run)|what (?:happen|error|does|did)\w*|"
    r"which (?:file|one did|test|error)|is it|does it",
    r"voce (?:esta|ta|viu|rodou|quis|tem)|qual (?:arquivo|erro|teste)|o que (?:acontece|aparece)\w*",
    r"first|next|start with|primeiro",
)
CONCLUDES = cue(
    r"\S+,? (?:then|instead|it is)[.!]?$|(?:so|then) (?:lets |we will )?(?:use|go|switch)",
    r"\S+,? (?:entao|mesmo)[.!]?$|entao (?:vamos|vai|usa|troca)",
)
CATCHES_ONESELF = opening(
    r"(?:hang on|hold on|wait|actually|oops|no wait),? that (?:is|was)",
    r"(?:pera|espera|opa|na verdade),? isso (?:eh|era)",
)
