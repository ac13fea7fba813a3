"""Requests in other languages than English: telling them, and what they are about."""

import re
import unicodedata
from functools import cache

from legomem_core.text.dictionary import is_english, is_word
from legomem_core.text.names import PERSON, TITLE
from legomem_core.text.sentences import SMALL_WORDS, words

INSIDE = "~"
"""Marks a piece that may stand anywhere in a word, and so is more often shared by chance."""

_PLACEHOLDER = re.compile(rf"\b(?:{PERSON}|{TITLE}|a date|a link|1 hour|Monday)\b")
_LETTERS = re.compile(r"[^\W\d_]+")
_ONLY_ENGLISH = re.compile(
    r"(?<![^\W\d_])(?:the|and|with|from|you|your|please|that|this|if|what|how|should|would|could)"
    r"(?![^\W\d_])"
)
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_LETTERS_TO_A_SIGN = 3
"""A word of Chinese has about a third as many signs as an English one has letters."""
_SIGNS = re.compile("[\u30a0-\u30ff\u3400-\u9fff]+")
_HANGUL = re.compile("[\uac00-\ud7af]+")
_THAI = re.compile("[\u0e00-\u0eff]+")
_HIRAGANA = re.compile("[\u3040-\u309f]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_PIECE, _INNER_PIECE, _SHORT_THAI = 4, 5, 2
_CHINESE_GRAMMAR = "帮我 帮忙 麻烦 请问 一下 的 了 我 你 您 吗 呢 吧 把"
_WEEKDAY = re.compile(
    r"(?:周|星期|礼拜)[一二三四五六日天]|[月火水木金土日]曜日?|[월화수목금토일]요일\w*"
    r"|\b(?:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)\w*"
    r"|\b(?:lun|mar|mercre|jeu|vendre|same)di\b|\b(?:lunes|martes|miércoles|jueves|viernes)\b"
)
_COURTESY_AND_TIME = """bitte danke favor merci plaît veuillez demain aujourd'hui hoy mañana oggi
    domani favore hoje amanhã alsjeblieft graag vandaag пожалуйста сегодня завтра 今天 明天 昨天
    上午 下午 今日 明日 昨日 来週 今週 先週 下周 本周 上周 오늘 내일 주세요 해주세요"""


def is_foreign(written: str) -> bool:
    """Surely not English. A little jargon, as in 'restart nginx', or a quotation is not enough."""
    if _in_another_script(written):
        return True
    if _ONLY_ENGLISH.search(lowered := written.lower()):
        return False
    found = [word for word in _LETTERS.findall(lowered) if len(word) > 1]
    if not (unknown := [word for word in found if not is_word(word)]):
        return False
    small = _small_words_among(found)
    lead = len(small) - len(SMALL_WORDS.intersection(found))
    if lead > 1:
        return 3 * len(unknown) > len(found)
    if 2 * len(unknown) <= len(found):
        return False
    # `is_english` reads lower-case words alone, which in German may be 'die' and 'den'.
    if lead == 1 and found[0] in unknown:
        return True
    no_names = [word for word in unknown if word not in small and word in written]
    if is_english(written) or not no_names:
        return False
    return lead > 0 or len(unknown) == len(found) or not "".join(no_names).isascii()


def topic_pieces(masked: str) -> set[str]:
    """Pieces of the words that say what a text is about, in any language.

    Pieces let an inflected form or a compound meet its root without a stemmer for the language.
    """
    text = unicodedata.normalize("NFKC", _PLACEHOLDER.sub(" ", masked)).lower()
    text = _HIRAGANA.sub(" ", _unspaced_small_words().sub(" ", _WEEKDAY.sub(" ", text)))
    pieces = {pair for run in _SIGNS.findall(text) for pair in _pieces(run, 2)}
    pieces.update(piece for run in _THAI.findall(text) for piece in _pieces(run, _PIECE))
    text = _THAI.sub(" ", _SIGNS.sub(" ", text))
    korean, spaced = _HANGUL.findall(text), words(_HANGUL.sub(" ", text).replace("'", " "))
    small = _small_words_among(korean + spaced) | set(_COURTESY_AND_TIME.split())
    pieces.update(word[:2] for word in korean if word not in small)
    for word in spaced:
        if word not in small and len(word) > 1 and not word.isdecimal():
            bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
            pieces.add(bare[:_PIECE])
            root = bare[: max(_INNER_PIECE, len(bare) - 1)]
            pieces.update(INSIDE + piece for piece in _pieces(root, _INNER_PIECE))
    return pieces or set(words(masked.lower()))


def _in_another_script(text: str) -> bool:
    if text.isascii() or not (others := len(_NOT_LATIN.findall(text))):
        return False
    latin = sum(map(len, _LETTERS.findall(text))) - others
    in_english = _ONLY_ENGLISH.search(text.lower())
    return (1 if in_english else _LETTERS_TO_A_SIGN) * others > latin


def _pieces(word: str, size: int) -> list[str]:
    return [word[start : start + size] for start in range(max(1, len(word) - size + 1))]


def _small_words_among(written: list[str]) -> frozenset[str]:
    """Those of the one language that has most of them: another's may be a topic here."""
    return max((small.intersection(written) for small in _small_words().values()), key=len)


@cache
def _small_words() -> dict[str, frozenset[str]]:
    import stopwordsiso

    languages = sorted(stopwordsiso.langs() - {"en"})
    return {language: frozenset(stopwordsiso.stopwords(language)) for language in languages}


@cache
def _unspaced_small_words() -> re.Pattern[str]:
    """A listed word of one sign, or of two Thai letters, is too often part of another word."""
    small = _small_words()
    listed = [word for word in small["zh"] | small["ja"] if len(word) > 1]
    listed += [word for word in small["th"] if len(word) > _SHORT_THAI]
    listed += [*_CHINESE_GRAMMAR.split(), *_SIGNS.findall(_COURTESY_AND_TIME)]
    return re.compile("|".join(map(re.escape, sorted(listed, key=lambda w: (-len(w), w)))))
