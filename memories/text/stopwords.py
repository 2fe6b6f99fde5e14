"""English and Portuguese words that name no subject, in lower case and without accents.

Search has a list of its own, which cannot change unless every note is indexed again.
"""


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar alone. Dropping one never changes what a sentence claims, as dropping "not" or "before" would.
FUNCTION_WORDS = vocabulary("""
    a an the this that these those our my your their its his her we i you they it he she us them me there here
    is are was were be been being am has have had having do does did of in on at to for from with by as into onto
    and or so than then also too just very really please via per over up out off about which who what where
    o os um uma uns umas este esta estes estas esse essa esses essas isso isto nosso nossa nossos nossas seu sua
    eu nos voce ele ela eles elas se e sao foi foram ser sido era eram estao estava tem temos ter ha de da das dos
    em na nas ao aos para pra por pelo pela pelos pelas com como ou que tambem muito ja num numa
""")

# With denials, auxiliaries and small talk: what is left says what a text is about, but not what it claims.
STOP_WORDS = FUNCTION_WORDS | vocabulary("""
    actually add after again ah all already always any anything anyway back because before better both btw but
    call can cannot change changed could doing done each else even ever every everything fine first fix forget
    get gets go goes going good got great hmm how idea if instead keep know lets like looks make makes maybe
    mind more much must nah need needs never new no nope not now oh ok okay once one only other perfect put
    rather right run said same say scratch second sense set shall should since some something sorry sounds
    still stuff suggest sure thank thanks thing things think though thought through use used uses using wait
    want way well when whether while why will without work works would yeah yep yes acho agora ai ainda alias
    antes aqui assim ate beleza bem bom bora cada certo coisa deixa dela dele depois dessa desse deve eh entao
    esquece falei favor faz fazer fica gente la mais mas melhor mesmo meu minha nada nao nem nessa nesse nunca
    obrigado onde pensando pode podemos porque posso precisa qual quando quer sem sempre sim somente sugiro ta
    toda todas todo todos tudo usa usamos usar vai valeu vamos verdade vez vou vao ir
""")
