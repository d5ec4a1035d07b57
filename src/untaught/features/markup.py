"""Taking out what is not the text itself: markup, addresses, and passages that many documents repeat."""

import html

import polars as pl

from untaught.features.terms import in_blocks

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
_SPACING = r"[^\S\n]{2,}|\\[nrt]\b|[\\\x00-\x09\x0b-\x1f]"
_ACCENT_AT_BOUNDARY = r"(?i)[\w--[:ascii:]](?:http|www)|(?:<script|<style|<nav|<footer|\\[nrt])[\w--[:ascii:]]"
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
    return pl.concat(in_blocks(_plain_text, texts))


def _plain_text(texts: pl.Series) -> pl.Series:
    texts = texts.fill_null("").str.replace_all(_BROKEN_ENTITY, "&${1};")
    for _ in range(2):  # feeds escape their markup, and the entities in it once more
        texts = _blanked(texts.str.replace_all(_BLOCK_END, "\n"), _MARKUP)
        escaped = texts.str.contains(r"&#?\w+;").arg_true()
        texts = texts.scatter(escaped, pl.Series(map(html.unescape, texts.gather(escaped)), dtype=pl.String))
    texts = texts.str.replace_all(_MAIL_HEADER, "")
    beyond_ascii = (texts.str.len_bytes() > texts.str.len_chars()).arg_true()
    texts = texts.scatter(beyond_ascii, texts.gather(beyond_ascii).str.normalize("NFKC"))
    texts = texts.str.replace_all(r"\s*\n\s*", "\n")
    return _blanked(texts, _SPACING).str.strip_chars()


def _blanked(texts: pl.Series, pattern: str) -> pl.Series:
    """A space for each match. Unicode's word boundary is 30 times slower than ASCII's, and is rarely needed."""
    needy = texts.str.contains(_ACCENT_AT_BOUNDARY).arg_true()
    blanked = texts.str.replace_all(pattern.replace(r"\b", r"(?-u:\b)"), " ")
    return blanked.scatter(needy, texts.gather(needy).str.replace_all(pattern, " "))


def find_boilerplate(texts: pl.Series) -> tuple[tuple[str, ...], pl.Series]:
    """The passages that many different texts repeat, such as a footer or an agency's tag, and the texts without them.

    Where most texts would have little left without them, as with answers picked from a list, they are the content.
    """
    all_passages = _passages(texts)
    is_first = texts.is_first_distinct()
    passages = all_passages.filter(is_first.gather(all_passages["row"]))
    n_texts = int(is_first.sum())
    counts = passages.filter(pl.col("key") != "").unique(["row", "key"])["key"].value_counts()
    repeated = counts.filter(pl.col("count") >= max(FEWEST_REPEATS, BOILERPLATE_SHARE * n_texts))["key"]
    passages = passages.with_columns(own=~pl.col("key").is_in(repeated.implode()))
    words = pl.col("passage").str.count_matches(r"\p{Han}|[\p{Thai}\p{Hiragana}\p{Katakana}]{3}|\p{L}[\p{L}\p{M}]+")
    touched = passages.filter(~pl.col("own").all().over("row")).with_columns(words=words)
    left = touched.group_by("row").agg(left=(pl.col("words") * pl.col("own")).sum(), whole=pl.col("words").sum())
    emptied = (left["left"] < FEWEST_WORDS_LEFT) & (left["left"] < left["whole"] / 2)
    boilerplate = tuple(repeated.sort()) if emptied.sum() < n_texts / 4 else ()
    return boilerplate, _joined_without(all_passages, boilerplate) if boilerplate else texts


def without_boilerplate(texts: pl.Series, boilerplate: tuple[str, ...]) -> pl.Series:
    """The texts without those passages. One that holds nothing else keeps them."""
    return _joined_without(_passages(texts), boilerplate) if boilerplate else texts


def _joined_without(passages: pl.DataFrame, boilerplate: tuple[str, ...]) -> pl.Series:
    passages = passages.with_columns(own=~pl.col("key").is_in(boilerplate))
    kept = passages.filter(pl.col("own") | ~(pl.col("own") & (pl.col("key") != "")).any().over("row"))
    return kept.group_by("row").agg(pl.col("passage").str.join("")).sort("row")["passage"].str.strip_chars(" \n-–—|")


def _passages(texts: pl.Series) -> pl.DataFrame:
    """Each text's passages in order. Two have one key where only their case, numbers and punctuation differ."""
    cut = pl.concat(in_blocks(lambda some: some.str.replace_all(_PASSAGE_END, "${1}" + _CUT + "${2}"), texts))
    passages = pl.DataFrame({"passage": cut.str.split(_CUT)}).with_row_index("row").explode("passage")
    keys = in_blocks(lambda some: some.str.to_lowercase().str.replace_all(r"[^\p{L}\p{M}]+", ""), passages["passage"])
    return passages.with_columns(key=pl.concat(keys))
