"""Ways of laying down a rule, making a choice, or giving the reason for one."""

from . import CLAUSE, cue

# After "always" or "never", these tell of the past or complain; they do not instruct.
_NOT_AN_ORDER = (
    r"(?!(?:\w+[^e]ed|seen|been|heard|had|knew|thought|saw|got|did|was|done|understood|mind|again[.!]?$|"
    r"forgets?|fails?|breaks?|hangs?|crash\w*|takes? (?:forever|ages|so)|works?|ends?|happens?|seems?|"
    r"get (?:this|that|confus\w+)|do (?:this|that)[.!]?$|a|an|the|so|fun|nice|good|"
    r"remember (?:how|which|what)|know|times? out)\b)"
)
_NAO_E_ORDEM = (
    r"(?!(?:\w+(?:ou|ei|ava|avam|aram|iu|eu)|vi|vimos|foi|fiz|tive|teve|tinha|ouvi|da|falha\w*|quebra\w*|"
    r"demora\w*|trava\w*|cai|esquec\w+|acontece|confundo|me|funciona|assim|bom|a mesma|sei)\b)"
)
_NOT_A_HABIT = (
    r"(?!(?:\w+[^e]ed|need|want|have|had|has|should|could|can|cannot|might|may|must|are|were|will|would|did|"
    r"do|got|get|see|saw|think|thought|know|just|still|already|also|really|probably|ever|keep \w+ing|left|"
    r"went|made|said|found|lost|hit|ran|spent|seem|good|done|agree|start|try|finish|look|fix|talk|all|both|"
    r"broke|took|always|never)\b)"
)
_NOT_SUBORDINATE = "".join(
    rf"(?<!\b{word} )"
    for word in ("can", "should", "do", "if", "when", "before", "after", "once", "until", "where")
)
_A_BARE_NOUN = (
    r"(?!(?:i|we|you|it|this|that|these|those|they|there|he|she|what|here|lets|do|please|thanks|things|"
    r"looks|sounds|yes|eu|isso|ele|ela|vamos|mas|mais|depois|pois)\b)"
)
_NOT_A_NAME = (
    r"(?!(?:the|this|that|these|those|it|my|your|whatever|a|an|o|os|as|um|uma|esse|essa|isso|este|esta)\b)"
)

STANDING = cue(
    r"(?:must|should|shall|lets|please) (?:always|never) \w+|^(?:always|never) (?:break|fail|crash|hang|"
    r"take|work|end)",
    r"(?:devem?|podem?|tem que) (?:sempre|nunca) \w+|nunca (?:devem?|podem?|mais \w+[ae])",
    r"from (?:now|here) on|going forward|moving forward|in (?:the )?future|next time|from this point|"
    r"for future|as a (?:general )?rule|rule of thumb|(?:house|team|hard|general|golden|new|one|"
    r"ground) rules?|the rule(?: here)? is|(?:our|the|team|house|company|project) (?:\w+ )?(?:convention|"
    r"policy|standard|style|practice)s? (?:is|are|here)|(?:is|against) (?:our|the|company|"
    r"team) (?:\w+ )?(?:convention|policy|standard|rule)|by convention|"
    r"^\W*(?:rule|convention|policy|regra|convencao)\s*:|only ever|not ever|, ever|"
    r"(?:not|no)\b.{1,50}\b(?:ever|(?<!over )again)[.!]|under (?:no|any) circumstances|no exceptions|"
    r"non.negotiable|off.limits|(?:is|are) (?:banned|forbidden|mandatory)|at all times|"
    r"how we do (?:it|things)|how many times|(?:i|have|already) told you|i keep telling",
    rf"(?:{CLAUSE}|\b(?:we|you|should|must|lets|to|will|can) )(?:always|never) {_NOT_AN_ORDER}\w+",
    r"i (?:always|never) want|, (?:always|never)[.!]?$",
    CLAUSE
    + r"(?:whenever|every time|any ?time|each time|(?:before|after) (?:every|each|any)) (?!i\b|it\b)\w+",
    r"(?:before|after|on|in|for|with) (?:every|each|any) (?:commit|pr|push|deploy|release|merge|"
    r"pull request|change)",
    r"daqui (?:para|em) (?:a )?(?:frente|diante)|de agora em diante|a partir de (?:agora|hoje)|"
    r"da proxima vez|nas proximas|(?:a|nossa) (?:regra|convencao|politica)(?: aqui| do time)? eh|"
    r"(?:o|nosso) padrao(?: \w+){0,2} eh|(?:por|eh|como) (?:convencao|regra)|eh (?:o )?(?:nosso )?padrao d|"
    r"de jeito nenhum|em hipotese (?:alguma|nenhuma)|sem excecao|jamais|eh (?:proibid|obrigatori)[oa]|"
    r"ja (?:te )?(?:falei|disse)|(?:antes|depois) de (?:cada|todo|qualquer)",
    rf"(?:{CLAUSE}|\b(?:gente|nos|voce|deve|que|vamos|aqui) )(?:sempre|nunca) (?!que eu){_NAO_E_ORDEM}\w+",
    rf"{CLAUSE}toda vez que (?!eu)\w+|(?:use|usa|rode|roda|faca|faz|coloque|coloca|usamos|usar) sempre|"
    r", (?:sempre|nunca)[.!]?$",
)
UNIVERSAL = cue(
    rf"(?:is|are|be|\w+s) (?:always|never) {_NOT_AN_ORDER}(?!empty|null|slow|red|late|down|wrong|called|"
    r"true|false)\w+",
    r"(?:always|never) (?:goes|lives|runs|uses|comes|stays|gets|in|on|via|through)|, never \w+",
    rf"\w+ (?:sempre|nunca) {_NAO_E_ORDEM}\w+",
)
DECIDED = cue(
    r"(?:we|i|team)(?: have| has)?(?: all| finally| already)? (?:decided|agreed|settled|chose|picked|"
    r"standardi[sz]ed|opted)|^\W*(?:decision|decided|agreed|decisao|decidido|combinado)\s*:|"
    r"(?:the|final|my) (?:decision|call|answer|verdict) is|final (?:decision|answer|call)|"
    r"(?:is|was) (?:decided|settled|agreed)|(?:lets|we will|we are|i will|i am|we should|"
    r"just) (?:just )?(?:go|going|stick|sticking|stay|staying) (?:with|to|"
    r"on)\b(?! (?:the next|your gut|lunch|bed|that\W*$|it\W*$))|"
    rf"{CLAUSE}(?:go|going|stick|sticking|stay|staying) (?:with|on)(?! (?:that|it|this)\W*$)(?= )|stick to|"
    r"standardi[sz]e on|\w+ it is(?=[.!,]|$| then)|lock (?:that|it) in",
    r"decidi(?:mos|u)?|(?:ficou|esta|ta) (?:decidido|definido|combinado)|combinamos|definimos|optamos|"
    r"escolhemos|(?:vamos|vai|bora|vou) de(?! novo)|(?:fica|ficamos|ficar|seguir|segue|seguimos|vamos|"
    r"fechar|fechamos) com|padroniza\w*|bat\w+ o martelo",
)
CHOICE = cue(
    r"(?:lets|we will|we should|we are going to|i want to|i want us to|we want to|i would) (?:just |not |"
    r"only |also )?(?:use|switch|move(?! on)|keep(?! going)|adopt|drop|store|put|pin|cap|limit|cache|"
    r"do(?! (?:it|that|this|the)\b)|split|migrate|host|deploy (?:to|on|with)|version|require|ditch|avoid|"
    r"treat|default|go back|set(?! up)|standardi\w+)|we are (?:not |only |now )?(?:using|moving|switching|"
    r"dropping|keeping|migrating|standardi\w+|deprecating|doing)|we (?:have )?(?:moved|migrated|"
    r"switched) (?:off|to|from|away|over)|we (?:have )?(?:dropped|deprecated|banned|retired)|"
    r"will (?:be|live|stay|go|use|run|expire)(?! (?:back|fine|late|away|ok|there|able|right))",
    rf"{CLAUSE}(?:use|switch to|usa|use|utiliza|utilize) {_NOT_A_NAME}\S+(?: \S+){{0,2}} (?:for|as|"
    r"everywhere|para|como|em|n[oa]s?)",
    r"(?:vamos|bora|melhor|vou|vai|quero|iremos) (?:nao )?(?:usar|adotar|trocar|migrar|manter|guardar|"
    r"deixar|mudar|separar|limitar|fixar|armazenar|abandonar|voltar|ser|ficar|expirar|salvar|colocar)|"
    r"migramos|trocamos|abandonamos|estamos (?:usando|migrando|a usar)",
    r"better off|makes more sense to|the way to go|will do(?=[.!]|$)|made up my mind",
    r"compensa mais|faz mais sentido|melhor ir de",
)
PREFERENCE = cue(
    r"(?:i|we) (?:really |much |generally |strongly |personally |usually |would |just |always )*(?:prefer|"
    r"hate|dislike|cannot stand|rather)|i (?:really )?do not (?:like|"
    r"want to see)(?! (?:it|that|this|how|the)\b)|not a (?:big |huge )?fan|my preference|"
    r"i (?:like|want) (?:my|it when|to (?:see|review|keep)|your)|pet peeve|drives? me (?:nuts|crazy|mad)|"
    r"annoys me|you do not (?:need|have) to\b.{0,60}\b(?:every|each|all|always)|i like \w+s\b",
    r"prefiro|preferimos|odeio|detesto|nao (?:gosto|curto|suporto|sou fa)(?! (?:disso|desse|dessa))|"
    r"minha preferencia|gosto (?:de|quando|mais)|me irrita",
    r"(?:be (?:great|nice|good|helpful)|appreciate it|love it) if you|"
    r"i find\b.{3,60}\b(?:distracting|annoying|easier|harder|noisy|confusing|clearer|useless|unreadable)|"
    r"(?:bugs|bothers) me",
    r"me incomoda|(?:acho|fica) (?:mais )?(?:chato|ilegivel|poluido)|agradeco se voce",
)
HABIT = cue(
    rf"{_NOT_SUBORDINATE}we (?:only |do not |usually |generally |all |no longer )?{_NOT_A_HABIT}\w+ \S+|"
    r"we are (?:all |still |stuck )?on \w+|"
    r"we do (?!not)\w+|(?:this|the|our) (?:whole )?(?:repo|project|codebase|team|service|app|monorepo|"
    r"company) (?:only )?(?:uses|is on|runs on|follows|does not use|requires|targets|is \w+.only)|"
    r"our \w+(?: \w+)? (?:follow|use|live|go|run|require)s?",
    r"a gente (?:nao |somente |ja )?(?!(?:precisa|tem|vai|pode|podia|devia|ta|esta|quer|ve|\w+ou|fez|\w+ava|"
    r"nao)\b)\w+|(?:usamos|utilizamos|fazemos|seguimos|guardamos|mantemos|escrevemos|trabalhamos|suportamos|"
    r"aceitamos|rodamos|versionamos|publicamos|costumamos|commitamos)|"
    r"(?:projeto|repo|repositorio|time|equipe) (?:nao )?(?:usa|segue|roda|exige)|nao se (?:usa|faz|mexe)",
)
# "Secrets live in Vault": a statement about a whole class of things.
GENERIC = cue(
    rf"{CLAUSE}{_A_BARE_NOUN}(?:[\w./'-]+ ){{1,5}}(?:(?:go|goes) (?:in|into|to|through|under|next|behind|"
    r"via|on|out|at)|"
    r"lives? (?:in|under|on|at|next)|belongs?|stays?|follows?|comes? (?:from|first)|(?:starts?|ends?) with|"
    r"(?:is|are|gets?) (?:all |only |auto.?)?(?:stored|kept|generated|managed|owned|named|written|handled|"
    r"deployed|pinned|prefixed|versioned|squashed|reviewed|signed|encrypted|defined|shared|vendored|"
    r"deprecated|frozen|reserved|read.only|append.only|immutable|case.sensitive|\w+.?case)|"
    r"(?:is|are) the source of truth)",
    rf"{CLAUSE}{_A_BARE_NOUN}(?!the )(?:[\w-]+ ){{0,2}}\w+[^s\W]s (?:are (?!\w+ing\b)|use|get|need|run|"
    r"return|expire|happen|"
    r"take|require|should|must|have to|only)",
    rf"{CLAUSE}(?:all|every|any|each|anything|everything|nothing|nobody|no one|new) (?:[\w./-]+ ){{0,6}}"
    r"(?:must|should|needs?|ha(?:s|ve) to|goes|go|gets?|uses?|requires?|ships?|touches|merges)",
    rf"{CLAUSE}{_A_BARE_NOUN}(?:[\w./-]+ ){{1,5}}(?:ficam?|moram?|vao|vai (?:em|n[oa]|para)|seguem|"
    r"passam? (?:por|pel[oa])|"
    r"saem|(?:eh|sao) (?:sempre )?(?:gerad|guardad|armazenad|gerenciad|escrit|feit|versionad|"
    r"compartilhad)\w+|sao em|eh em)",
    rf"{CLAUSE}(?:tod[oa]s?|tudo|qualquer|cada|nenhuma?|ninguem) (?:[\w./-]+ ){{0,6}}(?:tem que|tem de|"
    r"deve\w*|precisa\w*|passa\w*|vai|leva)",
    rf"{CLAUSE}(?:once|when|if|before|after) (?:a|an|any|you|something|someone|"
    r"anyone) \w+\b.{3,80}, (?!can you|could you)\w+",
    rf"{CLAUSE}one \w+ (?:per|at a time)|{CLAUSE}uma? \w+ (?:por|de cada vez)|"
    rf"{CLAUSE}(?:quando|se|antes de|depois que) (?:uma?|voce|alguem|for) .{{3,80}}, \w+",
    r"(?:want|would like|need|expect) (?:all|every|any)|(?:quero|queria) que (?:tod[oa]s?|tudo|qualquer)",
)
SCOPE = cue(
    r"(?:in|on|for|across) (?:this|our|the whole|the entire) (?:repo|repository|project|codebase|code base|"
    r"team|service|app|monorepo|company|org|stack)|this (?:repo|codebase)|(?:around )?here(?=[,.;]|$| we)|"
    r"everywhere|anywhere|across the board|(?:project|repo|team).wide|in general|by default|"
    r"(?:all|any|for) new|(?:for|on|in) (?:all|every|any)|for everything|anymore|any more|"
    r"the rest of the (?:code\w*|repo|app)|like everything else",
    r"(?:n?es[st]e|d?es[st]e|no nosso|em todo o) (?:projeto|repo|repositorio|time|servico|codigo|app|"
    r"sistema)|aqui|em (?:tudo|todo lugar|geral|tod[oa]s)|por padrao|"
    r"(?:para|em) (?:tod[oa]s?|qualquer|codigo novo)|na (?:nossa )?(?:equipe|empresa)",
)
OBLIGATION = cue(
    r"must|ha(?:s|ve) to|needs? to (?:be|go|stay|run|have|use)|should(?! (?:i|we|work|do it|"
    r"be (?:fine|ok|good|it)))|supposed to|(?<!\bi )cannot|not (?:allowed|permitted|supported|an option)|"
    r"require[sd]?|make sure|(?:is|are|can|\w+s) only|only (?:\w+s|if|when|for|on|in|from|via|through|use|"
    r"after)|\w+ only|stuck (?:on|with)|at (?:most|least)|max(?:imum)?|no more than|"
    r"does not (?:support|allow|accept|have)|(?:is|are) (?:capped|limited)",
    r"te[mn]h?a? (?:que|de)|devem?|precisam? (?:ser|ter|passar|estar|ficar|rodar|de)|"
    r"nao (?:podem?|podemos|da para|suporta|aceita|permite)|exig\w+|somente|apenas|no (?:maximo|minimo)|"
    r"obrigatori\w+",
    r"ter (?:que|de)",
    r"needs? \d+",
)
PROHIBITION = cue(
    rf"{CLAUSE}(?:you |lets )?(?:do not|not) (?!forget|sure|really|bad|quite|that|yet|now|what|a |the )\w+|"
    rf"{CLAUSE}(?:avoid|no more|skip the|leave \S+(?: \S+){{0,3}} alone|hands off|no \w+(?:s|ing)|"
    r"no \S+ (?:in|on|for|without))|"
    r"(?:i|we) do not want|without (?:asking|checking|telling)|ask (?:me )?(?:first|before)",
    rf"{CLAUSE}(?:nao (?:us[ae]|usar|faca|faz|mex[ae]|coloc?q?u?[ae]|cri[ae]|edit[ae]|adicion[ae]|rod[ae]|"
    r"commit[ae]|"
    r"alter[ae]|suba|sobe|instal[ae]|escrev[ae]|deix[ae]|mand[ae]|apagu?[ae]|log[ae]|import[ae]|cham[ae]|"
    r"quero|queremos)s?|evit[ae]r?|nada de|chega de)|sem (?:me )?(?:perguntar|avisar)|"
    r"me (?:pergunta|avisa) antes",
    rf"{CLAUSE}only (?:touch|change|edit|use|run|commit|import|log|add|merge|deploy|call)",
    rf"{CLAUSE}\w+[ae] somente (?:n?[oa]s?|em|com)",
)
CEASE = cue(
    r"(?:stop|quit) \w+ing|you keep \w+ing", r"par[ae]r? (?:de \w+r|com)|voce (?:fica|vive|continua) \w+ndo"
)
DIRECTION = cue(
    rf"{CLAUSE}(?:use|switch|keep(?! going| it up)|prefer|pin|cap|limit|store|put|set(?! up)|"
    r"make (?:it|that|them|the)|"
    r"go (?:through|via)|default to|return|raise|throw|wrap|name|prefix|bump|lower|drop|treat|"
    r"let (?:them|it|the)|call|pass|log|import|squash|rebase|route|run \S+(?: \S+){0,2} (?:with|through|via|"
    r"before|first|inside|from))",
    rf"{CLAUSE}(?:us[ae]|utiliz[ae]|troc?q?u?[ae]|mant[ea]\w+|guard[ae]|deix[ae]|coloc?q?u?[ae]|bota|poe|"
    r"limit[ae]|fix[ae]|"
    r"retorn[ae]|salv[ae]|aument[ae]|reduz\w*|baix[ae]|mud[ae]|pass[ae]|melhor)",
)
CONTRAST = cue(
    r"instead|rather than|, not (?!sure|now|yet|really)\S+|(?:and|but) not|\d not \d+|"
    r"not \S+(?: \S+)?, (?:it is|use|but)|prefer\w* \S+(?: \S+)? over|in favou?r of|as opposed to|no longer",
    r"em vez d\w+|ao inves d\w+|no lugar d\w+|e nao \S+|, nao (?:o |a |com |em |n[oa] |\d)\S*|nao mais",
)
REASON = cue(
    r"because|since(?! (?:yesterday|this|last|then|the last))|cause|cuz|bc|so that|otherwise|or else|due to|"
    r"that way|that is why|the reason|to (?:avoid|prevent)|so (?:we|it|they|the|nobody|people|"
    r"\w+ (?:can|cannot|does not|do not))|(?:burned|burnt|bitten|bit us|outage|incident|last time)",
    r"porque|pois|ja que|senao|se nao|por causa|por isso|para (?:evitar|nao|que)|visto que|uma vez que|"
    r"devido|assim (?:a gente|nao|o|a)|(?:incidente|da ultima vez|ja deu (?:problema|ruim)|ja tivemos)",
)
# A reason given without a conjunction: "use pnpm, npm wrecks the lockfile".
EXPLANATION = cue(
    r"(?:[,;:.] | [-–—]+ |—|\()(?!(?:and|then|please|thanks|i will|i am|let me|can you|e|depois|"
    r"lets)\b)(?:\S+ ){1,6}?(?:is|are|was|were|has|have|had|will|would|cannot|can|do not|does|gets?|got|"
    r"gave|already|needs?|\w{2,}[^s\W]s (?:the|us|it|them|up|on|a|our|too|at|in|with|every\w*)|breaks?|eh|"
    r"sao|esta|tem|temos|vai|ja|nao|fica|da|deu|quebra|\w{3,}[ae] (?:o|a|os|as|muito|tudo|demais))",
    r", (?:ja|nao|eh) \w+",
)
AUTHORITY = cue(
    r"legal|compliance|security (?:team|review|wants|said|requires)|audit\w*|finance|contract\w*|sla|gdpr|"
    r"hipaa|pci|soc ?2|pii|licen[sc]\w+|ops|cto|dba|the team|on.?call|talked (?:to|with)|signed off",
    r"juridico|auditoria|financeiro|contrato|lgpd|exigencia|o time|a equipe|plantao|"
    r"(?:falei|conversei|alinhei) com",
)
REMEMBER = cue(
    rf"{CLAUSE}(?:remember(?: that|:|,| to always| this| we| the)|(?:keep|bear) in mind|make a note|"
    r"note (?:for|to self)|"
    r"do not forget that)|for (?:the record|future reference|next time)",
    rf"{CLAUSE}(?:lembr[ae](?:-se)?(?: de)? que|lembre-se|lembrando que|anot[ae] (?:ai|isso|que)|"
    r"fica registrado|"
    r"tenha em mente|nao esquec[ae] que|para constar|guarda isso)",
)
NOTICE = cue(
    r"fyi|heads.up|just so you know|note that|^\W*(?:note|important|gotcha|warning|psa|reminder)\s*:|"
    r"be aware|careful|watch out|for context|you should know|turns out|one (?:more )?thing|btw|by the way",
    r"(?:somente )?para (?:voce )?saber|fica (?:ligado|a dica)|atencao|cuidado|importante|aviso|detalhe|obs|"
    r"a proposito|uma coisa",
)
# How the agent should talk and work with this person.
MANNER = cue(
    r"when(?:ever)? you (?:show|write|make|change|add|finish|give|explain|open|touch|edit|commit|reply|"
    r"answer|are)|(?:keep|make) (?:your |the )?(?:answers|replies|responses|explanations|summaries|commits|"
    r"prs|diffs)|be (?:more |less )?(?:brief|concise|terse|direct|verbose|chatty)|"
    r"(?:answer|reply|respond|talk to me|write to me) in|(?:ask|check with|tell|"
    r"show) me\b.{0,30}\b(?:before|first)|i can read|(?:less|fewer|shorter) (?:\w+ )?(?:comments|"
    r"explanations?|answers|replies|words|preamble)|skip the (?:preamble|summar\w+|apolog\w+|pleasantries)",
    r"quando (?:voce|for) \w+|respond[ae] (?:sempre )?em|fala comigo em|"
    r"seja (?:mais )?(?:breve|direto|objetivo)|me (?:pergunt|avis|mostr)[ae]\b.{0,30}\bantes|"
    r"respostas? (?:mais )?curtas?",
    r"wall of text|bullet points|too (?:verbose|chatty|wordy)|(?:is|are) (?:plenty|enough) for me|"
    r"what i (?:asked|ask)(?: (?:for|about))?(?=\.|,| and)|drive.by",
    r"(?:no need to|do not (?:need|have) to|do not|stop) (?:explain|summari[sz]|apologi[sz]|ask|repeat|"
    r"recap|narrat|tell me|restat)\w*",
    r"nao precisa (?:me )?(?:explicar|resumir|pedir|perguntar|repetir|se desculpar)|textao|"
    r"(?:no )?que eu pedi(?=[.,])",
    r"before you \w+|wait for my|antes de \w+r\b.{0,40}, me|espera eu",
)
LIST_OF_RULES = cue(
    r"(?:rules|conventions|guidelines|decisions|standards|preferences|regras|convencoes|decisoes|"
    r"combinados)\W*$",
    r"(?:few|couple(?: of)?|two|three|some) (?:ground rules|rules|conventions|"
    r"things (?:to know|before|about))",
    r"(?:algumas|duas|tres) (?:regras|convencoes|coisas antes)",
)
BAN = cue(
    rf"{CLAUSE}(?:(?:we |you )?do not use|avoid|nao (?:use|usa|usar|utilize)s?|"
    r"evit[ae]) (?!(?:the|that|this|it|my|ess[ea]|isso)\b)\S+"
)
NECESSITY = cue(
    r"must(?! (?:have been|be (?:a|an|the|something)))|not (?:allowed|permitted)",
    r"nao devem? \w+r|te[mn]h?a? que \w+r|nao podem? \w+r",
)
WHOLE_PROJECT = cue(
    r"(?:in|on|for|across) (?:this|our) (?:repo|repository|project|codebase|team)|everywhere",
    r"n?es[st]e (?:projeto|repo|repositorio)",
)
