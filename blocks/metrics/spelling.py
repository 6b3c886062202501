"""The rules that make two spellings of the same speech equal."""

import re
from collections.abc import Callable
from functools import cache

from ..clock import untimed
from ..languages import ENGLISH_DIGITS
from ..streams.words import without_marks, words_of

_DIGIT = rf"(?:{'|'.join(ENGLISH_DIGITS)}|oh|[0-9])"
_ONLY_DIGITS = re.compile(rf"(?:{_DIGIT} ?)+")
_DIGIT_STRING = re.compile(
    rf"""
      \b {_DIGIT} (?: ,? [\s-] {_DIGIT} \b ){{2}}     # two six eight
    | (?<![\w.,:]) 0 [0-9]+ \b                      # 007
    | (?<![\w.,]) [0-9]{{3}} \)? [\s-] [0-9]{{4}} \b   # 555-1234
    """,
    re.VERBOSE,
)
_NUMERAL = re.compile(r"(?P<amount>[$£€¢][0-9.,]+|[0-9.,]+ ?%)|\b[0-9]+\b")
_SPACED_DIGITS = re.compile(r"(?<![.,$])\b[0-9](?:,? [0-9]\b(?![.,][0-9]))+")
_AREA_CODE = re.compile(r"\(([0-9 ]+)\)")


def plain(text: str) -> list[str]:
    """Return the words of a text in any language, without case, punctuation and marks."""
    return [word.replace("'", "") for word in words_of(text)]


def english(said: str, heard: str) -> tuple[list[str], list[str]]:
    """Return the words of both texts, as Whisper's normalizer spells them.

    That normalizer joins a string of digits into one number. So where a digit string was said,
    every number in both texts is taken apart into its digits. That is so if the reference has only
    digits, three single ones in a row, a leading zero, or the groups of a telephone number.
    """
    said, heard = (_AREA_CODE.sub(r"\1 ", without_marks(text)) for text in (said, heard))
    has_digits = _ONLY_DIGITS.fullmatch(" ".join(words_of(said))) or _DIGIT_STRING.search(
        said.lower()
    )
    rule = _digit_by_digit if has_digits else _normalized
    return rule(said), rule(heard)


def _normalized(text: str) -> list[str]:
    return _normalizer()(_SPACED_DIGITS.sub(_in_words, text)).split()


def _digit_by_digit(text: str) -> list[str]:
    # The normalizer would drop the zeros that a numeral starts with, and it writes 1 as a word.
    spelt = _NUMERAL.sub(lambda found: found["amount"] or _in_words(found), text)
    words = _normalizer()(spelt).split()
    numerals = ("1" if word == "one" else word for word in words)
    return [part for word in numerals for part in _parts(word)]


def _parts(word: str) -> list[str]:
    return re.findall("[0-9]", word) if re.fullmatch(r"[-+]?[0-9.]+", word) else [word]


def _in_words(numerals: re.Match[str]) -> str:
    names = (ENGLISH_DIGITS[int(digit)] for digit in re.findall("[0-9]", numerals[0]))
    return f" {' '.join(names)} "


@cache
@untimed()
def _normalizer() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    # The package's own rules go beyond Whisper's, and give error rates that no paper shares.
    return EnglishTextNormalizer(compat="whisper")
