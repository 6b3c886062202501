"""The conversion of typed text to a block's parameters, by their declared types."""

import os
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, PydanticUserError, ValidationError
from pydantic_core import ErrorDetails

from fadeline.blocks.errors import suggest

from .document import Text, is_null, show
from .faults import Faults

M = TypeVar("M", bound=BaseModel)


def construct(model: type[M], given: dict[Text, Any], owner: Text, faults: Faults) -> M | None:
    """Return an instance of the model, or record the faults and return None."""
    missing: list[Text] = []
    try:
        instance = model.model_validate(_convert(given, model, missing))
    except PydanticUserError as error:
        faults.add(owner, f"{model.__name__} is wrongly declared: {error.message.splitlines()[0]}")
        return None
    except ValidationError as error:
        instance, reported = None, set()
        # A union fails once for each of its members: the first says enough.
        for detail in error.errors():
            if detail["loc"][:1] not in reported:
                reported.add(detail["loc"][:1])
                faults.add(*_explain(detail, model, given, owner))
    for text in missing:
        names = [option for f in model.model_fields.values() for option in _options(f.annotation)]
        remedy = suggest(text, map(str, names), f"Looked in {text.place.folder}.")
        faults.add(text, f"{owner}: there is no file or folder '{text}'. {remedy}")
    return None if missing else instance


def _convert(value: Any, hint: Any, missing: list[Text]) -> Any:
    """Settle what pydantic cannot know from text: choices, null, paths, and 1e8 as an integer."""
    if isinstance(value, dict):
        fields = {
            k: f for kind in _kinds(hint) for k, f in getattr(kind, "model_fields", {}).items()
        }
        return {
            str(key): _convert(item, fields[key].annotation if key in fields else hint, missing)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_convert(item, hint, missing) for item in value]
    if not isinstance(value, Text):
        return value
    kinds = set(_kinds(hint))
    if choices := [option for option in _options(hint) if str(option) == value]:
        return choices[0]
    if NoneType in kinds and is_null(value):
        return None
    if Path in kinds:
        path = value.place.folder / os.path.expanduser(value)
        if not (value and os.path.exists(path)):
            if str in kinds:
                return str(value)
            missing.append(value)
        return path.resolve()
    if str in kinds:
        return str(value)
    if kinds & {int, float} and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", value):
        number = Decimal(value)
        return int(number) if int in kinds and number == int(number) else float(number)
    return str(value)


def accepts_word(hint: Any, word: str) -> bool:
    """Tell whether a parameter of this type can have a word such as `off` as its value."""
    return bool({str, bool} & set(_kinds(hint))) or word in _options(hint)


def _kinds(hint: Any) -> Iterator[Any]:
    """Return the types that a hint is made of."""
    arguments = get_args(hint)
    if not arguments or get_origin(hint) is Literal:
        yield hint
    else:
        for argument in arguments[:1] if get_origin(hint) is Annotated else arguments:
            yield from _kinds(argument)


def _options(hint: Any) -> list[Any]:
    return [option for kind in _kinds(hint) for option in get_args(kind)]


def _explain(
    detail: ErrorDetails, model: type[BaseModel], given: dict[Text, Any], owner: Text
) -> tuple[Text, str]:
    """Return the place and wording of one of pydantic's errors."""
    rule = detail["msg"].removeprefix("Value error, ").rstrip(".")
    if not detail["loc"]:
        return owner, f"{owner}: {rule}."
    name = str(detail["loc"][0])
    key = next((key for key in given if key == name), None)
    if key is None:
        meaning = model.model_fields[name].description or ""
        return owner, f"{owner} needs a value for '{name}'. {meaning}".strip()
    if name not in model.model_fields:
        remedy = suggest(name, model.model_fields)
        if name.isdigit():
            remedy = "Write decimals with a point, as in 0.5: a comma separates values."
        return key, f"{owner} has no parameter '{name}'. {remedy}"
    value, remedy = given[key], ""
    if detail["type"] == "missing" and isinstance(detail["loc"][-1], int):
        return key, f"{owner}.{name} is {show(value)}, which has too few values."
    is_about_an_item = any(isinstance(part, int) for part in detail["loc"])
    if isinstance(value, list) and not is_about_an_item and detail["type"] != "too_long":
        remedy = "To try several values, sweep them; in --set, leave out the brackets."
    if isinstance(value, Text):
        key = value
        if detail["type"] == "literal_error":
            remedy = suggest(value, map(str, _options(model.model_fields[name].annotation)), " ")
        elif re.fullmatch(r"-?\d+,\d+", value):
            remedy = f"Write it with a point: {value.replace(',', '.')}."
        elif value.endswith("%") or detail.get("ctx", {}).get("le") == 1:
            remedy = "Give a fraction with a decimal point: 10 % is 0.1."
    if len(detail["loc"]) > 1 and detail["type"] in ("missing", "extra_forbidden"):
        rule = f"{rule}: '{detail['loc'][-1]}'"
    rule = rule.replace("Input should", "it should")
    return key, f"{owner}.{name} is {show(value) or 'empty'}, but {rule}. {remedy}".strip()
