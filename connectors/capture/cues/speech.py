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
    r"thinking (?:about|of|out loud)|considering|tempted|i wish|would be (?:nice|cool|great|fun)|"
    r"should probably|suppose|imagine|not convinced|undecided|leaning|torn|"
    r"(?:have|has) not (?:yet )?(?:decided|agreed)|not decided|no decision|tbd|up in the air|"
    r"still (?:debating|deciding)",
    r"talvez|quem sabe|sera que|nao sei se|nao tenho certeza|um dia|algum dia|e se|hipoteticamente|"
    r"em teoria|pensando (?:em|alto)|seria (?:bom|legal)|poderiamos|(?:a gente|gente) (?:podia|poderia)|"
    r"imagina|nao decidi\w*|em duvida|se calhar",
)
HEARSAY = cue(
    r"(?<!\bi )(?<!\bwe )(?:thinks|believes|claims|argues|reckons|suggested|recommends|keeps saying|swears|"
    r"wants us to)",
    r"(?:blog|article|post|tweet|video|book|docs?|readme|page|tutorial|guide|comment|someone|somebody|"
    r"people|guy|chatgpt|friend) (?:\w+ ){0,3}(?:says?|said|told)|i (?:read|heard)|apparently|according to",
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
    r"(?:just|lets|always|should)\b.{0,25}\b(?:force.push|delete (?:all|everything|the (?:tests|repo))|"
    r"rm -rf|rewrite (?:it all|everything|the whole thing)|(?:test|debug|edit) in prod\w*|burn it|"
    r"never (?:write|run) tests|(?:quit|become) \w* ?(?:farmers|goat))",
    r"(?:bora|vamos)\b.{0,25}\b(?:apagar (?:tudo|todos)|reescrever tudo|testar em prod\w*|tacar fogo)",
)
ONE_OFF = cue(
    r"this (?:one )?(?:time|once)|(?:for|in|on) this (?:one|pr|task|run|session|commit|ticket|test|demo|"
    r"change)(?! \w+ing)|just (?:for )?(?:now|today|here|this|to (?:test|see|check|try))|today|tonight|"
    r"this (?:morning|afternoon)|temporar\w+|for (?:a|the) (?:sec|second|minute|moment)|"
    r"(?:not|do not)\b.{0,40}\byet|while (?:i|we) \w+|until i|right now|one.off|throwaway|"
    r"quick (?:test|check|experiment|hack)",
    r"de[s]?[st]a vez|somente (?:agora|hoje|para (?:testar|ver))|hoje|ainda nao|nao\b.{0,30}\bainda|"
    r"provisori\w+|enquanto eu|ness[ea] (?:pr|tarefa|commit|teste)|rapidinho",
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
)
SMALL_DETAIL = cue(
    r"\d+ ?(?:px|rem)|button|padding|margin|font|icon|tooltip|left|darker|lighter|bigger|smaller|blue|green|"
    r"typo|i meant|(?:this|that) (?:line|function|variable|method|test|loop|one|part|bit|block|comment)|"
    r"line \d+|wrong (?:file|one|line|folder|branch)|the other|not what i|lunch|coffee|weekend plans|"
    r"call it a day",
    r"botao|margem|fonte|icone|escuro|claro|azul|verde|quis dizer|(?:n?essa|n?esta|dessa) (?:linha|funcao|"
    r"variavel)|linha \d+|arquivo errado|o outro|almoc\w+|cafe",
)
# Without these, a sentence is about things in general.
PARTICULAR = cue(
    r"the|this|that|these|those|it|them|my|me",
    r"n?ess[ea]s?|n?est[ea]s?|isso|isto|el[ea]s?|meu|minha|o|os",
)
TASK = re.compile(
    r"^(?:(?:please|now|ok|okay|next|also|and|then|so|hey|hi|great|thanks|cool|agora|por favor|oi|depois|"
    r"e)\W+)*(?:(?:can|could|would) you (?:please )?|i (?:need|want|would like) (?:you )?to |we need to |"
    r"help me |lets |vamos |pode |preciso (?:que voce |de )?|quero que (?:voce )?)?(?:add|create|build|"
    r"write|implement|fix|refactor|rename|update|generate|draft|look|check|show|find|explain|tell|read|open|"
    r"investigate|debug|review|remove|delete|clean|try|start|continue|finish|list|print|see|take|figure|"
    r"make (?:a|an)|set up|wire|hook|tackle|move on|get|give|search|adicion\w+|cri[ae]r?|escrev\w+|"
    r"implement\w+|corri[gj]\w+|arrum\w+|refator\w+|renome\w+|atualiz\w+|ger[ae]r?|olh[ae]r?|verifi\w+|"
    r"mostr\w+|expli\w+|investig\w+|remov\w+|apag\w+|ve[rj]a?|continu\w+|comec\w+|tent\w+)\b"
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
