"""Taking out what is not the text itself: markup, addresses, and passages that many documents repeat."""

import html

import polars as pl

FEWEST_REPEATS = 5
BOILERPLATE_SHARE = 0.002
FEWEST_WORDS_LEFT = 6

# An entity that lost its ampersand leaves "don #39;t".
_BROKEN_ENTITY = r" (#\d{2,5}|quot|amp|lt|gt|nbsp|apos);"
_MARKUP = (
    r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>|<nav\b.*?</nav>|<footer\b.*?</footer>"
    r"|</?[a-z!?][a-z0-9:-]*(?:\s[^<>]*)?/?>"
    r"|\]\([^()\s]*\)|\b(?:https?://|www\.)[!-~]+|[a-z0-9._+-]+@[a-z0-9-]+\.[a-z0-9.-]+"
)
_BLOCK_END = r"(?i)<(?:br|/p|/div|/li|/h\d|/tr|/title)\s*/?>"
_MAIL_HEADER = (
    r"(?m)^(?:(?:From|To|Cc|Bcc|Sent|Date|Reply-To|In-Reply-To|Message-I[Dd]|References|Received|Return-Path|Lines"
    r"|Organization|Newsgroups|Path|Distribution|(?i:X|Content|MIME|NNTP)-[A-Za-z-]+): .*\n|Subject: )"
)
# A passage is a sentence, a line, a bracket, or what a dash sets off, as in "LONDON (Reuters) - ".
_PASSAGE_END = r"([^\p{Lu}\s.]{2}[.!?]\s|[\n。！？।)|]|\s(?:-{1,2}|[–—])\s)|(\()"
_CUT = "\x1f"


def plain_text(texts: pl.Series) -> pl.Series:
    """Texts without tags, entities, mail headers, or web and mail addresses. A missing one is empty."""
    texts = texts.fill_null("").str.replace_all(_BROKEN_ENTITY, "&${1};")
    for _ in range(2):  # feeds escape their markup, and the entities in it once more
        texts = texts.str.replace_all(_BLOCK_END, "\n").str.replace_all(_MARKUP, " ")
        escaped = texts.str.contains(r"&#?\w+;").arg_true()
        texts = texts.scatter(escaped, pl.Series(map(html.unescape, texts.gather(escaped)), dtype=pl.String))
    texts = texts.str.replace_all(_MAIL_HEADER, "").str.normalize("NFKC")
    texts = texts.str.replace_all(r"\s*\n\s*", "\n")
    return texts.str.replace_all(r"[^\S\n]{2,}|\\[nrt]\b|[\\\x00-\x09\x0b-\x1f]", " ").str.strip_chars()


def find_boilerplate(texts: pl.Series) -> tuple[str, ...]:
    """The passages that many of these distinct texts repeat, such as a footer or an agency's tag.

    Where most texts would have little left without them, as with answers picked from a list, they are the content.
    """
    passages = _passages(texts)
    counts = passages.filter(pl.col("key") != "").unique(["row", "key"])["key"].value_counts()
    repeated = counts.filter(pl.col("count") >= max(FEWEST_REPEATS, BOILERPLATE_SHARE * len(texts)))["key"]
    words = pl.col("passage").str.count_matches(r"\p{Han}|[\p{Thai}\p{Hiragana}\p{Katakana}]{3}|\p{L}[\p{L}\p{M}]+")
    own = ~pl.col("key").is_in(repeated.implode())
    left = passages.group_by("row").agg(left=(words * own).sum(), whole=words.sum())
    emptied = (left["left"] < FEWEST_WORDS_LEFT) & (left["left"] < left["whole"] / 2)
    return tuple(repeated.sort()) if emptied.sum() < len(texts) / 4 else ()


def without_boilerplate(texts: pl.Series, boilerplate: tuple[str, ...]) -> pl.Series:
    """The texts without those passages. One that holds nothing else keeps them."""
    if not boilerplate:
        return texts
    passages = _passages(texts).with_columns(own=~pl.col("key").is_in(boilerplate))
    kept = passages.filter(pl.col("own") | ~(pl.col("own") & (pl.col("key") != "")).any().over("row"))
    return kept.group_by("row").agg(pl.col("passage").str.join("")).sort("row")["passage"].str.strip_chars(" \n-–—|")


def _passages(texts: pl.Series) -> pl.DataFrame:
    """Each text's passages in order. Two have one key where only their case, numbers and punctuation differ."""
    cut = texts.str.replace_all(_PASSAGE_END, "${1}" + _CUT + "${2}").str.split(_CUT)
    passages = pl.DataFrame({"passage": cut}).with_row_index("row").explode("passage")
    return passages.with_columns(key=pl.col("passage").str.to_lowercase().str.replace_all(r"[^\p{L}\p{M}]+", ""))
