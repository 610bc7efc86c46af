"""The commonest words of each language, which are the ones that speakers repeat."""

COMMON_WORDS = {
    "en": """the and i you it that to this what have has had not but they she he my your with are be been like just yeah
        yes okay ok well know think about there then when would could should can how why who if or from one very really
        some going get got im its dont thats did does were our out up because right good hello hi say said see go here
        now thing we need for of is in a an at on so was will new do no me as by all which where want make more them
        their his her us these those than also into only time much many any other""",
    "de": """der die das und ich du er sie es wir ihr nicht ein eine einen ist sind war haben hat habe zu mit auf für
        von den dem im in an am auch aber so was wie wenn dass dann noch nur ja nein also mal man sich uhr bei nach aus
        oder schon sehr gut geht uns mir mich wird kann will""",
    "fr": """le la les un une des de du et je tu il elle on nous vous ils est sont pas ne que qui dans pour avec sur ce
        cest ça mais donc alors oui non très au à a y en jai était plus tout bien comme mon ma me se fait voilà""",
    "es": """el la los las un una de del y yo tú es son no que en por para con se su lo al pero como más muy sí esto eso
        está hay me mi a o ya porque cuando qué pues bueno tengo""",
    "pt": """o a os as uma de do da dos das e eu você ele ela nós é são não que no na por para com se seu mas como mais
        muito sim isso está tem foi me meu então quando porque tenho ao vou""",
    "it": """il lo la i gli le un una di del della e io tu lui lei noi è sono non che in per con si ma come più molto sì
        questo ho ha mi a anche perché quando allora cosa ci nel""",
    "nl": """de het een en ik je jij hij zij we wij is zijn was niet dat die van in op met voor te maar ook als dan nog
        wel ja nee wat hoe dit heb heeft naar om zo of aan dus heel""",
    "da": """og jeg du han hun vi de det den en et ikke at på til med for af av har var men så som der kan skal vil hvad
        hva ja nej nei i om meget""",
    "sv": """och jag du han hon vi de det den en ett är inte att på till med för av har var men så som där kan ska vill
        vad ja nej i om mycket""",
    "pl": "i w z na nie to jest że się do o jak ale co tak ja ty on ona my był była czy po za już bardzo tym tego mnie",
    "hr": "i u je da se na za su to ne od a o koji što sa ali kao će sam smo ovo mi ja ili ako biti samo kako nije",
    "tr": "bir ve bu da de ben sen o biz ne için ile çok var yok ama gibi daha mi evet hayır şey yani değil sonra",
    "id": "yang dan di ini itu saya kamu dia kita tidak ada ke dari untuk dengan akan sudah bisa juga apa karena",
    "ru": "и в не на я что он она мы вы с это как а то но по да нет так у же был была к из за ну вот очень",
}
WORDS_OF = {language: set(words.split()) for language, words in COMMON_WORDS.items()}
