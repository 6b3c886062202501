"""The name of a language, as a parameter, and the words that corpora and metrics share."""

import re
from typing import Annotated

from pydantic import AfterValidator

ENGLISH_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def _code_of(language: str) -> str:
    """Return the code without its region. English under another code would be scored wrongly."""
    code = re.split("[-_]", language.strip().lower())[0]
    if code in ("eng", "english"):
        return "en"
    if not re.fullmatch("[a-z]{2,3}", code):
        raise ValueError("it should be a language's code, such as en, de or zh")
    return code


Language = Annotated[str, AfterValidator(_code_of)]
