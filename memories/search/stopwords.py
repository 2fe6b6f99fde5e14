"""Words that carry no subject. Foreign ones that are also commands or English words are left out."""

_ENGLISH = """
a about above after again against also am an and any are aren as at be because been before being below
between both but by can cannot could couldn d did didn do does doesn doing don during each either else
etc ever few for from further had hadn has hasn have haven having he her here hers herself him himself his
how i if in into is isn it its itself just let lets ll m may me might more most must my myself nor of on once
onto or other our ours ourselves over own please re s same shall she should shouldn so some such t than that
the their theirs them themselves then there these they this those through to too until upon us ve very was
wasn we were weren what when where whether which while who whom whose why will with within won would wouldn
you your yours yourself yourselves
"""
_PORTUGUESE = """
ao aos como da das de dela dele deles depois e ela elas ele eles em entre essa esse esta estao este eu foi
isso isto ja mais mas meu minha muito na nas nos nossa nosso num numa o onde ou para pela pelo por porque
qual quais quando que quem sao se sem ser seu seus sobre sua suas tambem tem um uma umas uns voce
"""
_SPANISH = "al cual cuando del donde el ella ellos en estos la las lo los muy pero sus un una unas unos y"
_GERMAN = """
auch auf aus bei das dass dem den der des die ein eine einem einen einer eines fur ich im ist mit nach oder
sich sie sind uber und von warum welche wenn werden wie wir wird wo zu zum zur
"""
_FRENCH = "au avec ce ces cette dans elle est et il je le les nous pourquoi quel quelle qui sont sur une vous"

STOPWORDS = frozenset(" ".join([_ENGLISH, _PORTUGUESE, _SPANISH, _GERMAN, _FRENCH]).split())

# Everyday words of programmers. They count less, however rare they are in a store.
COMMON_WORDS = """
able actually add ago ahead allow almost already always another answer anything app application apply around
ask available away back bad based begin best better big bit bug build call called case cause change check
class clean clear close code come command common complete continue copy correct create current data day default
delete different done down easy edit empty end enough error even every everything example exist expect explain
fail failure fast feature field file find fine finish first fix folder follow found full function get give go
going good got great handle happen hard hello help hey hi high hour idea implement include information input
instead issue item keep kind know large last later learn leave less level like line list little local long look
lot low made main make many maybe mean message method minute missing month move much name need never new next
nice no not note nothing now number off often ok okay old one open option order out output part pass people
place plan point possible print problem process project put question quick read real really reason remember remove
rename replace result return right run said save say second see seem send set setting short show simple since
small something soon sorry start step still stop stuff support sure system take talk tell test text thank
thanks thing think three time today tomorrow try turn two type understand up update use used user using value
variable version want way week well went without word work write wrong yeah year yes yesterday yet
agora ainda arquivo bem bom certo codigo coisa continuar dia erro fazer favor faz hoje nao novo obrigada
obrigado pode preciso quero sim tudo usar vamos
"""
