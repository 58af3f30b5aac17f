"""Articles, pronouns, prepositions, auxiliaries and question words, which name no subject."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _words(
    """
    a about am an and any are as at be been being but by can could did do does doing for from had
    has have having he her hers him his how i if in into is it its me my of on or our ours she
    should so some such than that the their theirs them then there these they this those to us
    was we were what when where which who whom whose why will with would you your yours
    """
)

# Those that are as common in another language are no sign of English.
ENGLISH = STOP_WORDS - _words("a am an as do i in me so was") | _words(
    """
    after again all always because before between both during each every just may more most must
    near needs never new not now off once only other out over since still through under until up
    use used uses very while within without
    """
)

# Words that are common in English texts too, such as "war", "plus" and "Dan", are left out.
OTHERS = {
    language: _words(words)
    for language, words in {
        "Arabic": """في من على إلى الى عن مع أن ان إن أو او ثم هو هي هم هذا هذه ذلك تلك التي الذي
            الذين كان كانت يكون تكون تم يتم تتم قد كل ما ماذا متى أين اين كيف كم لماذا هل أي اي""",
        "Chinese": """的 了 是 在 和 吗 呢 吧 谁 哪 什 么 怎 这 那 我 你 们
            什么 怎么 怎样 多少 哪里 哪个 哪些 我们""",
        "Czech and Slovak": """se sa na je jsou sú byl byla bylo bude že ve ze ke od po při pri
            nebo alebo ale jako ako jak kdo kto kde kdy kedy proč prečo který která které ktorý
            tento tato toto jsme není nie nelze musí být byť kolik""",
        "Danish, Norwegian and Swedish": """og och det den der som en ett er är på av af
            för med har kan skal ska vil ved fra från om eller ikke inte jeg jag hvad
            hva vad hvem vem hvor hvordan hur hvorfor varför når när hvilken vilken blir bliver""",
        "Dutch": """de het een en van voor naar bij uit aan op te om zijn wordt worden werd
            heeft hebben moet moeten kan niet geen ook dat dit deze die wij ik wie wat waar wanneer
            waarom hoe hoeveel welke""",
        "Finnish": """ja ei ovat oli että tai jos kun mutta myös tämä se joka ole voi kuka mikä mitä
            missä milloin miksi miten kuinka kanssa""",
        "French": """le la les un une des du de au aux et ou en dans sur pour avec est sont été être
            ont il elle ils nous vous je ce cette ces se sa ses leur notre ne pas que qu qui quoi
            quel quelle quels quelles quand où pourquoi combien à doit peut chaque""",
        "German": """der die das den dem des ein eine einen einem einer eines und oder aber ist sind
            wird werden wurde wurden waren haben hatte sein kann können muss müssen darf soll ich
            wir sie er es sich mein meine unser unsere seine ihre ihren im zu zum zur von vom mit
            auf für aus bei beim nach über als auch dass nur nicht jeden jede wer wen wem wann wo
            wie warum wieso welche welcher welches welchen welchem viel viele gibt""",
        "Greek": """ο η το οι τα του της των τον την τους τις ένα ένας μια και να θα σε στο στη στην
            στον στα με για από που είναι ήταν τι ποιος ποια ποιο ποιοι πότε πού πώς γιατί πόσο
            πόσα πόσοι""",
        "Hebrew": "של את על עם אל זה זאת הוא היא הם היה או כי מה מי מתי איפה איך למה כמה איזה האם",
        "Hindi": """का की के को में से पर ने और या है हैं था थी थे हो एक यह वह इस उस लिए भी ही कि जो
            गया गई किया जाता जाती क्या कौन कब कहाँ कहां क्यों कैसे किस किसने कितना कितनी कितने""",
        "Hungarian": """egy és hogy nem vagy ez azt van kell lehet csak minden ki mi hol
            mikor miért hogyan melyik mennyi""",
        "Indonesian and Malay": """yang di ke dari untuk dengan pada dalam ini itu adalah akan atau
            oleh tidak harus bisa dapat sudah setiap kami kita saya apa siapa kapan mana mengapa
            bagaimana berapa""",
        "Italian": """il lo la le gli un una uno di del della dei delle degli da dal dalla nel nella
            al alla sul sulla con che è sono essere stato viene deve può si ogni questo questa chi
            cosa quale quali quando dove perché quanto quanti""",
        "Japanese": """の は が を に で と も か す ま し る た て
            です ます すか 何 誰 どこ いつ なぜ""",
        "Persian": "و در به از که را با این آن است بود برای یک چه کجا چرا چگونه آیا",
        "Polish": """się na jest są był była było być że ze od po przez dla przy lub oraz ale nie
            jak czy kto gdzie kiedy dlaczego który która które jaki jaka jakie ile może musi""",
        "Portuguese": """uma de da dos das na nas nos ao aos à pelo pela para por que se ou é
            são foi ser está tem deve pode não seu sua cada quem qual quais quando onde como quanto
            quantos""",
        "Romanian": """un unei unui de la în din pe cu și şi sau este sunt fost fi se să că pentru
            prin nu ce cine când unde cum cât câte câți""",
        "Russian and Ukrainian": """и і й в у во на с со з к ко о об от по из за для до при а но
            или та же ли бы это этот эта он она они мы я его её ее их мой мои наш был была было были
            быть есть є що что чтобы как як кто хто кого кому чем где де куда когда коли почему чому
            зачем сколько скільки какой какая какое какие каких каком какую какого каким каков
            какова який яка які который которая которые""",
        "Spanish": """el la los las lo un una unos de del al en con por para que se su sus mi mis es
            fue fueron está están ser han hay tiene debe puede cada este esta como más qué quién
            quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas""",
        "Turkish": """bir ve veya ile için bu şu da de mi mı mu mü olarak olan gibi kadar daha çok
            değil ne nedir neydi kim kimdir hangi nerede nereye neden nasıl kaç""",
        "Vietnamese": """là của và các những một được bị có cho với trong ở tại vào để thì đã sẽ
            đang này đó khi không gì ai nào đâu nhiêu""",
    }.items()
}
