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
