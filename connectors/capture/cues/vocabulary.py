"""Words that say nothing of a subject."""

_STOP_WORDS = """
about actually add after again ah all already also always am an and any anything anyway are as at back be
because been before being better both btw but by call can cannot change changed could did do does doing done
each else even ever every everything fine first fix for forget from get gets go goes going good got great
had has have here hmm how idea if in instead into is it its just keep know lets like looks make makes maybe
me mind more much must my nah need needs never new no nope not now of off oh ok okay on once one only or
other our out over perfect please put rather really right run said same say scratch second sense set shall
should since so some something sorry sounds still stuff suggest sure than thank thanks that the their them
then there these they thing things think this those though thought through to too up us use used uses using
very wait want was way we well were what when where whether which while who why will with without work works
would yeah yep yes you your acho agora ai ainda alias antes ao aos aqui assim ate beleza bem bom bora cada
certo coisa com como da das de deixa dela dele depois dessa desse deve dos ela ele eh em entao era esquece
essa esse esta estao este eu falei favor faz fazer fica foi gente isso isto ja la mais mas melhor mesmo meu
minha muito na nada nao nas nem nessa nesse nos nossa nosso num numa nunca obrigado onde os ou para pela
pelo pensando pode podemos por porque posso precisa qual quando que quer se sem sempre ser seu sim somente
sua sugiro ta tambem tem ter toda todas todo todos tudo um uma usa usamos usar vai valeu vamos verdade vez
voce vou vao ir
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
