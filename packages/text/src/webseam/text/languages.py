"""What word matching knows of each language: its stemmer, and the words that say nothing."""

# By language code: the name of Snowball's stemmer.
LATIN_STEMMERS = {
    "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "en": "english",
    "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish", "fr": "french",
    "ga": "irish", "hu": "hungarian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "nb": "norwegian", "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "sr": "serbian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
# Any other script is taken for its commonest language, whose endings its others largely share.
SCRIPT_STEMMERS = {
    "ARABIC": "arabic", "ARMENIAN": "armenian", "CYRILLIC": "russian", "DEVANAGARI": "hindi",
    "GREEK": "greek", "TAMIL": "tamil",
}  # fmt: skip

# The frame of a question is rare in a manual, so it would outweigh what the question is about.
_STOP_WORDS = {
    "en": """a about am an and any are as at be been being but by can could did do does for from get
        had has have he her his how i if in into is it its many me much my of on or our please s she
        should so t tell than that the their them then there these they this those to us was we were
        what when where which who whom whose why will with would you your""",
    "de": """aber als am an auf aus bei das dass dem den der des die ein eine einem einen einer
        eines er es für gibt hat hatte ich im in ist kann man mein meine mit nach oder sich sie sind
        und viele vom von wann war waren warum was welche welchem welchen welcher welches wem wen
        wer werden wie wird wo wurde wurden zu zum zur""",
    "es": """a al como con cual cuando cuál cuáles cuándo cuánto cuántos cómo de del donde dónde el
        en es fue la las lo los mi o para por puedo que quién qué se son su sus un una y""",
    "fr": """a au aux avec ce combien comment d dans de des du elle en est et il j je l la le les ma
        mes mon on ou où par peut pour pourquoi qu quand que quel quelle quelles quels qui quoi s se
        sont sur un une à""",
    "it": """a al che chi come con cosa da dei del della di dove e gli i il in l la le lo mio o per
        perché posso qual quale quali quando quanti quanto si sono su un una è""",
    "nl": """aan als bij dat de die een en er het hoe hoeveel ik in is kan met mijn of om op te van
        voor waar waarom wanneer was wat welke wie wordt zijn""",
    "pt": """a ao as com como da das de do dos e em foi meu na no o onde os ou para por posso quais
        qual quando quanto quantos que quem se são um uma é""",
    "tr": """bir bu da de hangi hangisi hangisidir ile için kaç kim kimdir mi mu mü mı nasıl ne
        neden nedir nerede neydi olan olarak ve veya""",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _STOP_WORDS.items()}
# These cannot be mistaken for another language's, so they hold on every page.
STOP_WORDS_OF_OTHER_SCRIPTS = frozenset(
    """а был была были было в во где для зачем и из или к как какая какие каким каких какого какое
    какой каком какую когда кем кто ли мне можно на о от по почему с сколько у чего чем что это я
    أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هل هو هي""".split()  # noqa: SIM905
)
# Chinese has no spaces to find them by, so they are cut out wherever they stand.
CHINESE_QUESTION_WORDS = (
    "为什么|為什麼|是什么|是什麼|什么时候|什么|什麼|怎么样|怎么办|怎么|怎麼|怎样|怎樣|如何|"
    "哪一?[些个個里裡种種家位座年]|多少|何时|何時|是否|能否|有没有|有沒有|请问|請問|[吗嗎呢谁誰]"
)
