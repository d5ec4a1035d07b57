"""The words of rating scales in several languages, as `scales.plain_words` spells them: no case, accents or marks."""


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in text.split(","))


def _valued(*lines: tuple[float, str]) -> dict[str, float]:
    return {phrase: value for value, text in lines for phrase in _phrases(text)}


def _ladder(text: str) -> dict[str, float]:
    """Steps from low to high. The one after a star is the middle, from which "very" leads away."""
    steps = [step.strip() for step in text.split("<")]
    middle = next(at for at, step in enumerate(steps) if step.startswith("*"))
    return _valued(*((at - middle, step.removeprefix("*")) for at, step in enumerate(steps)))


NO_ANSWER = _phrases(
    "dont know, do not know, dk, not sure, unsure, cant say, cannot say, cant choose, no opinion, no answer, no idea,"
    "no response, not answered, not asked, skipped, refused, refusal, declined, decline to answer, unknown, missing,"
    "not applicable, does not apply, doesnt apply, n a, na, not stated, not specified, no comment, did not use,"
    "prefer not to say, prefer not to answer, prefer not to disclose, rather not say, would rather not say,"
    "weiss nicht, weiss ich nicht, ich weiss nicht, keine angabe, keine antwort, kann ich nicht beurteilen, unbekannt,"
    "ne sais pas, ne sait pas, je ne sais pas, nsp, sans opinion, sans avis, sans reponse, ne se prononce pas,"
    "non concerne, no se, no lo se, no sabe, no contesta, no responde, ns, nc, no aplica, prefiero no responder,"
    "prefiero no decirlo, nao sei, nao sabe, nao respondeu, nao se aplica, non so, non sa, non risponde, weet niet,"
    "weet ik niet, geen mening, nvt, vet ej, vet inte, vet ikke, ved ikke, nie wiem, trudno powiedziec, не знаю,"
    "затрудняюсь ответить, 不知道, わからない"
)
NEUTRAL = _phrases(
    "neutral, undecided, uncertain, indifferent, mixed, so so, in between, about the same, the same, same, no change,"
    "teils teils, teils, unentschieden, neutre, indecis, neutro, neutra, indiferente, indeciso, neutrale, neutraal,"
    "нейтрально"
)
NEITHER = _phrases("neither, weder, ni, nem, ne, noch, varken, hverken, verken, ani, ни")  # as a label's first word
# How far each word takes an answer from the middle, where the bare answer is 1. Only their order matters.
DEGREES = _valued(
    (0.60, "very little, very slightly, hardly, barely, kaum"),
    (0.65, "slightly, a little, a little bit, a bit, little, mildly, etwas, ein wenig, un peu, un poco, um pouco"),
    (0.65, "ligeramente, een beetje, немного"),
    (0.70, "somewhat, some, partly, partially, tend to, teilweise, algo, parcialmente, en parte, em parte, in parte"),
    (0.70, "parzialmente, enigszins, delvis, частично"),
    (0.75, "moderately, a moderate amount, massig, mittelmassig, moyennement, moderadamente, medianamente"),
    (0.80, "fairly, rather, probably, eher, plutot, mas bien, piuttosto, eerder, redelijk, raczej, скорее"),
    (0.85, "quite, pretty, quite a bit, quite a lot, ziemlich, assez, bastante, abbastanza, tamelijk, ganska"),
    (0.90, "mostly, mainly, largely, generally, uberwiegend, weitgehend"),
    (1.10, "much, a lot, really, beaucoup, mucho"),
    (1.20, "very, very much, highly, sehr, tres, muy, muito, molto, zeer, erg, heel, mycket, bardzo, очень"),
    (1.25, "strongly, definitely, a great deal, stark, fortement, fuertemente, fortemente, sterk, zdecydowanie"),
    (1.30, "extremely, ausserst, extrem, extremement, extremadamente, extremamente, estremamente, uiterst"),
    (1.35, "completely, totally, fully, entirely, absolutely, at all, voll, voll und ganz, vollig, vollkommen, gar"),
    (1.35, "uberhaupt, ganz und gar, tout a fait, du tout, totalement, completement, totalmente, completamente"),
    (1.35, "plenamente, del tutto, helemaal, volledig, helt, alls, полностью, совершенно, совсем, абсолютно"),
    # These turn the answer round.
    (-0.70, "not very, not so, not too, not that, not really, not much, not quite, wenig, weniger, nicht sehr, peu"),
    (-0.70, "pas tres, pas vraiment, poco, pouco, no muy, не очень"),
    (-1.00, "not, dont, do not, nicht, pas, no, nao, non, niet, inte, ikke, nie, не"),
    (-1.35, "none at all, nada, per niente, per nulla"),
)
FILLERS = _phrases("i, am, ich, je, suis, de, en, in, d, e, mee, het, er, estoy, sono, sie, would, will")
NEGATING_PREFIXES = ("dis", "un", "in", "im", "ir", "il", "des", "on", "o", "u", "miss", "nie", "не")
LADDERS = (
    _ladder(
        "never, nie, niemals, jamais, nunca, mai, nooit, aldrig, nigdy, никогда"
        "< almost never, hardly ever, fast nie, presque jamais, casi nunca, quase nunca, quasi mai, bijna nooit"
        "< rarely, seldom, infrequently, selten, rarement, raramente, rara vez, pocas veces, zelden, sallan, rzadko,"
        "редко < occasionally, once in a while, gelegentlich, occasionnellement, ocasionalmente, af en toe"
        "< * sometimes, some of the time, manchmal, parfois, quelquefois, a veces, algunas veces, as vezes, a volte,"
        "qualche volta, soms, ibland, czasami, иногда < about half the time, half the time, regularly, regelmatig"
        "< often, frequently, oft, haufig, souvent, a menudo, frecuentemente, con frecuencia, muchas veces,"
        "frequentemente, muitas vezes, spesso, vaak, ofta, czesto, часто"
        "< usually, most of the time, meistens, la plupart du temps, meestal"
        "< almost always, nearly always, fast immer, presque toujours, casi siempre, quase sempre, quasi sempre"
        "< always, all of the time, all the time, immer, toujours, siempre, sempre, altijd, alltid, zawsze, всегда"
    ),
    _ladder(
        "* never, not at all, nie, jamais, nunca < rarely, less often, seltener < yearly, annually, once a year"
        "< a few times a year, several times a year, quarterly, every few months"
        "< less than monthly, less than once a month < monthly, once a month, every month, monatlich"
        "< fortnightly, every two weeks, a few times a month, several times a month, 2 3 times a month,"
        "less than once a week < weekly, once a week, every week, wochentlich"
        "< a few times a week, several times a week, 2 3 times a week, several days"
        "< most days, 4 6 times a week, more than half the days < almost daily, almost every day, nearly every day"
        "< daily, every day, once a day, taglich < several times a day, multiple times a day, more than once a day"
    ),
    _ladder(
        "terrible, awful, horrible, pesimo, pessimo, ungenugend < bad, schlecht, mauvais, malo, mala, mal, ruim, mau,"
        "slecht, плохо < poor, mangelhaft, mediocre, scarso < below average"
        "< fair, ausreichend, passable, matig, sufficiente < * average, ok, okay, acceptable, satisfactory, mittel,"
        "mittelmassig, befriedigend, moyen, regular, razoavel, discreto, voldoende < above average"
        "< good, gut, bon, bien, bueno, buena, bom, boa, buono, goed, хорошо < great"
        "< excellent, ausgezeichnet, hervorragend, excelente, otimo, ottimo, eccellente, uitstekend, отлично"
        "< outstanding, exceptional"
    ),
    _ladder(
        "none, kein, keine, aucun, ninguno < minimal, negligible, lowest"
        "< low, mild, minor, light, weak, niedrig, gering, faible, bas, bajo, baja, baixo, baixa, basso, laag, низкий"
        "< below average, lower middle, medium low"
        "< * medium, med, mid, middle, moderate, average, normal, mittel, moyen, moyenne, medio, media, gemiddeld,"
        "средний < above average, upper middle, medium high"
        "< high, severe, major, heavy, strong, hoch, eleve, elevee, haut, alto, alta, hoog, высокий"
        "< critical, urgent, extreme, highest"
    ),
    _ladder(
        "xxxs, 3xs < xxs, 2xs < xs, extra small, x small, tiny < s, small, klein, petit, pequeno, piccolo"
        "< * m, medium, mittel, moyen, mediano, medio < l, large, big, gross, grand, grande, groot"
        "< xl, extra large, x large, huge < xxl, 2xl, xx large < xxxl, 3xl < 4xl < 5xl"
    ),
    _ladder("* beginner, novice < basic, elementary < intermediate < advanced < expert"),
    _ladder("* bronze < silver < gold < platinum < diamond"),
    _ladder("非常不同意 < 不同意 < * 一般, 中立 < 同意 < 非常同意"),
    _ladder("非常不满意 < 不满意 < * 一般 < 满意 < 非常满意"),
    _ladder("非常に不満 < 不満 < やや不満 < * 普通, どちらともいえない < やや満足 < 満足 < 非常に満足"),
    *(
        _ladder(f"{low} < * moderate, average, medium, ok < {high}")
        for low, high in (
            ("discordo", "concordo"),
            ("lehne ab", "stimme zu"),
            ("oppose, opposed, against", "support, favor, favour"),
            ("difficult, hard", "easy"),
            ("worse", "better"),
            ("less", "more"),
            ("negative", "positive"),
            ("false", "true"),
            ("no", "yes"),
            ("slow", "fast"),
            ("sad, unhappy", "happy"),
            ("liberal", "conservative"),
        )
    ),
)
