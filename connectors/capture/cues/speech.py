"""Ways of speaking that commit the speaker to nothing lasting."""

import re

from . import CLAUSE, cue, opening

PASTE_INTRODUCTION = cue(
    r"(?:here is|here are|this is|got|found|from|pasting|pasted|copied|forwarding|see|read|summari[sz]e|"
    r"translate|proofread|review|rewrite|reword)\b.{0,60}\b(?:e-?mail|message|ticket|issue|readme|docs?|"
    r"documentation|article|post|blog|thread|comment|logs?|output|trace|error|text|snippet|page|guide|"
    r"changelog|draft|paragraph|slack|reply|answer|report|excerpt)",
    r"(?:got|found|saw|read|sent|wrote|posted|pasting|getting|summari[sz]e|translate|proofread) (?:me |"
    r"us )?this",
    r"(?<!\bi )(?<!\bwe )(?:says|wrote|writes|reads|posted|replied|sent (?:me|us))$",
    r"(?:mandou|enviou|escreveu|respondeu|postou|recebi|achei|colei|colando|copiei|segue|traduz\w*|resum[ae]|"
    r"revis[ae]|diz)(?: \w+){0,6}$|dando (?:isso|esse erro)",
)
PASTE_HEADING = cue(
    r"from (?:support|the \w+|a \w+|slack|jira|legal)|ticket|issue #?\d+|e-?mail|forwarded|fwd|below|"
    r"following|pasted?",
    r"do (?:suporte|cliente|slack|jira)|chamado|abaixo|a seguir",
)
QUESTION = opening(
    r"what(?! i | we | matters)|why|how|where (?:is|are|do|does)|which|who|"
    r"when (?:do|does|did|should|is|will)",
    r"(?:should|shall|would|does|did|is|are|can|could|do) (?:we|i|it|this|that|there|they|you)",
    r"o que|por que|qual|quais|sera que",
)
# A question in form only.
POLITE_REQUEST = cue(
    r"(?:can|could|would|will) (?:you|we) (?:please |just )*(?:always|never|stop|not|avoid|use|stick|keep|"
    r"switch|make (?:it|that)|go (?:with|back))",
    r", (?:ok|okay|alright|yeah|got it|ta|beleza|blz|certo|combinado|ta bom|pode ser)\?",
    r"(?:pode|da para|consegue) (?:sempre|parar de|evitar|usar|manter|trocar)",
)
HEDGE = cue(
    r"maybe|perhaps|might (?:want|be worth|switch|move|use|go|try)|we (?:could|might)|not sure|i guess|"
    r"i wonder|wondering|some ?day|one day|eventually|at some point|down the (?:road|line)|what if|"
    r"if we (?:ever|were|had)|hypothetically|in theory|in an ideal world|ideally we would|"
    r"thinking (?:about|of|out loud)|considering|tempted|i wish|would be (?:nice|cool|great|fun)(?! if you)|"
    r"should probably|suppose|imagine|not convinced|undecided|leaning|torn|"
    r"(?:have|has) not (?:yet )?(?:decided|agreed)|not decided|no decision|tbd|up in the air|"
    r"still (?:debating|deciding)",
    r"^\W*if\b.{1,80}\b(?:we will|we can|lets|we would)|depend(?:s|ing) on (?:how|what|whether)",
    r"^\W*se\b.{1,80}\b(?:a gente|vamos|podemos)|nada (?:certo|definido|decidido)",
    r"talvez|quem sabe|sera que|nao sei se|nao tenho certeza|um dia|algum dia|e se|hipoteticamente|"
    r"em teoria|pensando (?:em|alto)|seria (?:bom|legal)|poderiamos|(?:a gente|gente) (?:podia|poderia)|"
    r"imagina|nao decidi\w*|em duvida|se calhar",
    r"not certain|i think (?:it|so|that is)|no idea|acho que (?:sim|nao)",
    r"somehow|de algum jeito",
)
HEARSAY = cue(
    r"(?<!\bi )(?<!\bwe )(?:thinks|believes|claims|argues|reckons|suggested|recommends|keeps saying|swears|"
    r"wants us to)",
    r"(?:blog|article|post|tweet|video|book|docs?|readme|page|tutorial|guide|comment|someone|somebody|"
    r"people|guy|chatgpt|friend|customer|reporter|ticket) (?:\w+ ){0,3}(?:says?|said|told)|i (?:read|heard)|"
    r"apparently|according to",
    r"(?:last|old|previous) (?:job|company|team|place|gig)|used to|back in the day|"
    r"(?:other|some) (?:teams|people)",
    r"(?:ele|ela|[oa] \w+) (?:acha|sugeriu|defende|vive dizendo)|(?:li|ouvi) (?:que|dizer|num|em)|dizem que|"
    r"(?:artigo|blog|post|tutorial) (?:diz|fala)|(?:empresa|emprego|trabalho|time) (?:anterior|antig[oa])|"
    r"(?:antig[oa]|outr[oa]|ultim[oa]) (?:empresa|emprego)|antigamente",
)
LAUGHTER = re.compile(
    r"\b(?:lo+l|lmf?ao|rofl|a?(?:ha){2,}h?|(?:he){2,}|k{3,}|(?:rs)+|(?:hue)+|xd)\b|[😂🤣😜😝😈🙃🤪😏😆😉]|;\)|:p\b"
)
IRONY = re.compile(
    r"\b(?:(?<!not )(?:kidding|joking)|jk|j/k|yolo|yeah right|what could (?:possibly )?go wrong|who needs|"
    r"sarcasm|(?:was|is) a joke|oh,? (?:great|sure)|(?<!sem )(?<!nao eh )brincadeira|brincando|zoeira|"
    r"zuando|zoando|somente que nao|sqn|confia|era piada)\b|(?:^| )/s\b|[🙄🤡]"
)
RECKLESS = cue(
    r"(?:just|lets|always|should|policy|rule)\b.{0,25}\b(?:force.push|"
    r"delete (?:all|everything|the (?:tests|repo))|rm -rf|rewrite (?:it all|everything|the whole thing)|"
    r"(?:test|debug|edit) in prod\w*|burn it|go (?:to the (?:pub|bar|beach)|home)|blame the|"
    r"and (?:pray|hope)|never (?:write|run) tests|(?:quit|become) \w* ?(?:farmers|goat))",
    r"(?:bora|vamos)\b.{0,25}\b(?:apagar (?:tudo|todos)|reescrever tudo|testar em prod\w*|tacar fogo)",
)
ONE_OFF = cue(
    r"this (?:one )?(?:time|once)|(?:for|in|on) this (?:one|pr|task|run|session|commit|ticket|test|demo|"
    r"change)(?! \w+ing)|just (?:for )?(?:now|today|here|this|to (?:test|see|check|try))|today|tonight|"
    r"temporar\w+|for (?:a|the) (?:sec|second|minute|moment)|"
    r"(?:not|do not)\b.{0,40}\byet|while (?:i|we) \w+|until i|right now|one.off|throwaway|"
    r"quick (?:test|check|experiment|hack)",
    r"de[s]?[st]a vez|somente (?:agora|hoje|para (?:testar|ver))|hoje|ainda nao|nao\b.{0,30}\bainda|"
    r"provisori\w+|enquanto eu|ness[ea] (?:pr|tarefa|commit|teste)|rapidinho",
    r"put it back|(?:on )?my local|undo it (?:after|later)|depois (?:a gente )?volta",
    r"(?:on|in) this branch|ness?[ea] branch",
)
FOR_NOW = cue(r"for now|for the time being", r"por enquanto|por ora|por agora|para ja")
BUG_REPORT = cue(
    r"(?:does|do|did|is|still) not (?:work|load|show|render|compile|build|open|start|pass)\w*|"
    r"(?:is|are|looks?|seems?) (?:still )?(?:broken|failing|red|down|wrong|off|blank|missing|crashing|"
    r"flaky)|still (?:fails|failing|broken|getting|seeing|see|the same)|"
    r"(?:am|are|keep|keeps) (?:getting|seeing|failing)|throws|crashes|there is a bug|"
    r"when i (?:click|press|run|open|try)",
    r"nao (?:funciona|funcionou|carrega|abre|aparece|compila|sobe)|(?:ta|esta|continua) (?:dando|quebrad\w|"
    r"falhando|errad\w|travando)|deu erro|quando (?:eu )?(?:clico|rodo|abro)",
    r"is complaining|(?:ta|esta) reclamando",
)
SMALL_DETAIL = cue(
    r"\d+ ?(?:px|rem)|button|padding|margin|font|icon|tooltip|left|darker|lighter|bigger|smaller|blue|green|"
    r"typo|i meant|(?:this|that) (?:line|function|variable|method|test|loop|one|part|bit|block|comment)|"
    r"line \d+|wrong (?:file|one|line|folder|branch)|the other|not what i|lunch|coffee|weekend plans|"
    r"call it a day",
    r"botao|margem|fonte|icone|escuro|claro|azul|verde|quis dizer|(?:n?essa|n?esta|dessa) (?:linha|funcao|"
    r"variavel)|linha \d+|arquivo errado|o outro|almoc\w+|cafe",
    r"call it|a bit|the (?:function|variable|method|helper) name|chama de|um pouco|o nome ficou",
    r"you (?:missed|left out|skipped) the|still (?:mentions|says|shows|has)|faltou|ainda (?:cita|mostra|diz)",
    r"mock.?up|figma|illustration|ilustracao",
    r"in the wrong|fora de ordem",
)
SYMPTOM = cue(
    r"empty|blank|wrong|slow|stuck|fail\w*|broken|missing|crash\w*|hangs?|times? out|"
    r"since (?:\w+day|last|the last)|no longer|stopped|weird|strange|twice|duplicated?|[45]\d\ds?",
    r"vazi[oa]s?|errad[oa]s?|lent[oa]s?|trav\w+|falh\w+|quebr\w+|desde|parou|estranho|duplicad\w+",
)
VENTING = cue(
    r"(?:is|such|what) a (?:\w+ )?(?:mess|nightmare|disaster|dumpster fire)|whoever wrote|sucks|killing me|"
    r"hate (?:mondays|my life|this|computers|everything)|so tired|end of me|cursed",
    r"uma (?:bagunca|zona|porcaria)|odeio (?:segunda|isso|esse|minha vida)|que saco|nao aguento|"
    r"quem escreveu",
)
PERSONAL = cue(
    r"i (?:will be|am) (?:away|back|out|off|afk|heading|in a|on (?:a call|vacation|holiday))|brb|standup|"
    r"retro|meeting in|(?:we|i) (?:just |finally )?(?:shipped|merged|deployed|released|pushed|finished|"
    r"restarted|ran|tried|pulled)|(?:that|it|pr|this) (?:is|was|got) (?:now )?(?:merged|done|green|deployed|"
    r"approved|finished|back up)|went (?:well|fine|out)|looks? (?:good|great|fine|right)|"
    r"(?:nice|good|great) (?:work|job)|next up|next (?:is|task|thing|step)",
    r"ja volto|reuniao|vou (?:sair|almocar)|(?:ja )?(?:subi|mergeei|terminei|rodei|tentei|reiniciei)|"
    r"(?:ficou|esta|ta) (?:bom|otimo|pronto|verde)|bom trabalho|proxima tarefa",
    r"til|interesting|did not know|i see|so basically|interessante|nao sabia",
    r"overrated|underrated|most (?:people|startups|teams|companies)|superestimad\w+",
)
WARNS_AGAINST = cue(r"(?:not|never)(?! write| run)|cannot|nobody|no one", r"nao|nunca|ninguem")
IN_EARNEST = cue(
    r"seriously|for real|really though|(?:jokes?|joking) aside|anyway|but (?:yeah|no|we|please)",
    r"serio|enfim|mas (?:aqui|a gente)",
)
FILLER = re.compile(
    r"^(?:(?:no+|nope|nah|ah+|oh+|hm+|uh+|ok|okay|yeah|yes|so|and|but|also|well|wait|actually|btw|fyi|hey|"
    r"careful|whoa|thanks|good|great|nice|nao(?=,)|ta|e|mas|entao|olha|opa|pera|ei|valeu)\W+)+"
)
# Openings of orders, of talk about oneself, and of remarks on the thing just shown.
NO_ASSERTION = re.compile(
    r"(?:i|my|if|instead|wrap|call|pass|lets|please|now|then|next|here is|there (?:is|are|was)|"
    r"we (?:need|want|have a|got|were)|do|run|go|commit|push|deploy|merge|revert|undo|change|move|make|send|"
    r"install|skip|stop|leave|just|can|still|same|getting|got|seeing|when i|"
    r"it (?:still|says|shows|looks|seems)|eu|meu|minha|agora|depois|preciso|quero|tem um|roda|faz|manda|"
    r"sobe|ajusta|continua|ainda)\b"
)
ABOUT_THE_TASK = opening(
    r"it|they|each|the (?:new|page|form|endpoint|output|result)|should|must|make sure",
    r"el[ea]s?|deve|tem que|precisa",
)
# Without these, a sentence is about things in general.
PARTICULAR = cue(
    r"the|this|that|these|those|it|them|my|me",
    r"n?ess[ea]s?|n?est[ea]s?|isso|isto|el[ea]s?|meu|minha|o|os",
)
TASK = re.compile(
    r"^(?:(?:please|now|ok|okay|next|also|and|then|so|hey|hi|great|thanks|cool|good|nice|perfect|first|"
    r"agora|por favor|oi|depois|e|beleza|boa|valeu)\W+)*(?:(?:in|on|em|n[oa]) \S+,? )?(?:(?:can|could|"
    r"would) you (?:please )?|i (?:need|want|would like) (?:you )?to |we need to |help me |lets |vamos |"
    r"bora |pode |preciso (?:que voce |de )?|quero que (?:voce )?)?(?:(?:i|we) (?:need|want|"
    r"would like) (?:a|an|some)|(?:preciso|precisamos) de|quero uma?|add|create|write|implement|fix|"
    r"refactor|rename|update|generate|draft|look|check|show|find|explain|tell|read|open|investigate|remove|"
    r"delete|clean|try|start|continue|finish|see|take|figure|make (?:a|an)|set up|wire|tackle|move on|get|"
    r"give|convert|extract|install|fill|emit|have|sort|hide|display|insert|append|tidy|simplify|"
    r"(?:build|debug|review|list|print|hook|search|port|document|upgrade|deploy|record|order|test) (?:a|an|"
    r"the|it|this|that|all|my|up|how|out|me)|adicion[ae]r?|cri[ae]r?|escrev[ae]r?|implement[ae]r?|"
    r"corri[gj]\w{1,2}|arrum[ae]r?|refator[ae]r?|renome\w+|atualiz[ae]r?|ger[ae]r?|olh[ae]r?|"
    r"verifi(?:ca|que|car)|mostr[ae]r?|expli(?:ca|que|car)|investig\w{1,2}|remov[ae]r?|apag\w{1,2}|ve[rj]a?|"
    r"continu[ae]r?|comec[ae]r?|tent[ae]r?|ajust[ae]r?|termin[ae]r?|convert[ae]r?)\b"
)
# Talk of one function or one screen, as written: a change to make, whose record is the code itself.
ONE_PLACE = re.compile(
    r"\bself\.\w|\w\(\)|^(?:\w+ )?`?(?:[a-z]+_\w+|[A-Z]\w+\.\w+)\b|\b[Tt]his (?:script|file|page|screen|"
    r"class)\b"
)
DICTATION = cue(
    r"saying|that says|to say|should (?:say|read)|with the (?:text|message|words)|pretend|role.?play",
    r"dizendo|que diga|com o texto|com a mensagem",
)
ROUTINE = cue(
    CLAUSE
    + r"(?:do not|no need to) (?:worry|bother|mind|know|care|think|understand|see|remember|sweat|panic)",
    r"never ?mind|no (?:worries|problems?|thanks|idea|rush|need)",
    r"nao (?:se preocup\w+|sei|entendi|lembro|esquenta|tem problema)|sem (?:problema|pressa)",
)
DISOWNS_THE_LAST = opening(
    r"(?:no,? )?(?:i am |i was |just |only )*(?:kidding|joking)|jk|that was (?:a joke|sarcasm)",
    r"(?:nao,? )?(?:to |estou |tava |era |eh )?(?:brincadeira|brincando|zoeira|piada)",
)
ASKS_TO_BE_TOLD = cue(r"explain|why|whether|how|where", r"expli\w+|por que|onde")
SMALL_TALK = cue(
    r"coffee|lunch|dinner|snacks?|pizza|beer|tea|weekend|mondays|vacation|holiday|(?:day|afternoon) off|"
    r"kids?|family|dog|life|dreams?|give up|become|gym|weather|movie|music|friends?|yourself|"
    r"learn",
    r"cafe|almoc\w+|jantar|cerveja|fim de semana|ferias|folga|filh[oa]s?|familia|cachorro|vida|desist\w+|"
    r"dormir|futebol",
)
FEELING = cue(r"hate|dislike|like|cannot stand|nuts|crazy", r"odeio|detesto|gosto|curto")
RELAYS_ANOTHER = opening(
    r"(?:here|this) is what (?!i |we )[^.]{1,40} (?:said|says|wrote|recommend\w*|suggest\w*|sent|wants)",
    r"(?:isto|isso|aqui) (?:eh|esta) o que [^.]{1,40} (?:disse|escreveu|recomendou|sugeriu|mandou)",
)
