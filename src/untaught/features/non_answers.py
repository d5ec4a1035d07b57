"""What people write in a box that they have nothing to say in."""

import polars as pl

_PHRASES = (
    "n ?a|nil|null|nan|none|nope|no|nah|nothing|not really|blank|empty|unknown|skip(ped)?|pass|x+|idk|dk|dunno",
    "(i have |there (is|are) )?no (other |further |more |additional )?"
    "(comments?|answers?|response|reply|opinion|idea|feedback|suggestions?|remarks?)( given| provided)?",
    "(i have )?nothing (else|much|more|really|in particular|special|comes to mind|(else |more )?to (add|say|report))",
    "not (applicable|available|answered|sure|provided|stated)|does(n ?t| not) apply|unsure",
    "(i )?(do not|don ?t) know|(i )?can ?(no)?t think of any(thing)?",
    "(i d |i would |i )?(prefer|rather) not (to )?(say|answer)",
    "(see|same as|as) (above|before|previous)",
    "keine?( angaben?| ahnung| antwort| kommentar)?|k a|nichts|nein|weiß nicht",
    "rien( à (dire|signaler|ajouter))?|r ?a ?s|aucune?( commentaire)?|sans (objet|avis|commentaires?)|je ne sais pas",
    "nada( a declarar)?|ningun[oa]|nenhuma?|s(in|em) coment[aá]rios?|no (aplica|s[eé])|não sei|ns nc",
    "niente|nessun[oa]?( commento)?|non so|geen( idee| mening| opmerkingen)?|niets|n ?v ?t",
)
_ASIDES = "thanks|thank you|sorry|really|at (this time|the moment|all)|right now|for now"
_NON_ANSWER = f"^(({'|'.join(_PHRASES)})( ({_ASIDES}))* ?)*$"
LONGEST = 60  # bytes: no longer text is looked at


def without_non_answers(texts: pl.Series) -> pl.Series:
    """The texts, with "" for each that is a stock non-answer, or only punctuation.

    >>> without_non_answers(pl.Series(["N/A", "No comment, thanks!", "--", "No delivery"])).to_list()
    ['', '', '', 'No delivery']
    """
    short = (texts.str.len_bytes() <= LONGEST).arg_true()
    words = texts.gather(short).str.to_lowercase().str.replace_all(r"[\p{P}\s]+", " ").str.strip_chars()
    return texts.clone().scatter(short.filter(words.str.contains(_NON_ANSWER)), "")
