"""Naming points by the labels of their axes."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest

ALL = "(all)"
"""The label of a pooled axis, and of the whole test set beside its parts."""


def select(axes: dict[str, list[str]], given: Mapping[str, Any] | str) -> dict[str, str]:
    """Return labels by axis, from a mapping or from `axis=label,...`.

    A label that only one axis has may be given without its axis.
    """
    if isinstance(given, str):
        parts = [part.partition("=") for part in _between_commas(given, axes) if part.strip()]
        given = {
            left.strip() if equals else _axis_of(left.strip(), axes): (right or left).strip()
            for left, equals, right in parts
        }
    for axis, label in given.items():
        if axis not in axes:
            raise BadInput(f"There is no axis '{axis}'. {suggest(axis, axes)}")
        if str(label) not in axes[axis]:
            raise BadInput(f"'{axis}' has no label '{label}'. {suggest(str(label), axes[axis])}")
    return {axis: str(label) for axis, label in given.items()}


def one_point(axes: dict[str, list[str]], given: Mapping[str, Any] | str) -> dict[str, str]:
    """Return a label for every axis: the one that `select` gives, or else the axis's last."""
    return {axis: labels[-1] for axis, labels in axes.items()} | select(axes, given)


def _between_commas(text: str, axes: dict[str, list[str]]) -> list[str]:
    """Split the text at each comma that is not part of a label."""
    whole = [label for labels in axes.values() for label in labels if "," in label]
    pieces = [*map(re.escape, sorted(whole, key=len, reverse=True)), "[^,]"]
    return re.findall(f"(?:{'|'.join(pieces)})+", text)


def _axis_of(label: str, axes: dict[str, list[str]]) -> str:
    owners = [axis for axis, labels in axes.items() if label in labels]
    if len(owners) != 1:
        choices = [f"{axis}={each}" for axis, labels in axes.items() for each in labels]
        raise BadInput(f"'{label}' is not the label of one axis. {suggest(label, choices)}")
    return owners[0]


def describe(labels: Mapping[str, str]) -> str:
    """Return a point's name as it appears in messages."""
    return ", ".join(f"{axis}={label}" for axis, label in labels.items())


def is_same_label(a: str, b: str) -> bool:
    """Tell whether two labels are the same text, or the same number."""
    try:
        return a == b or float(a) == float(b)
    except ValueError:
        return False


def chosen_labels(labels: list[str], wanted: Iterable[str]) -> list[str]:
    """Return the wanted labels that an axis has, in the wanted order."""
    found = (label for each in wanted for label in labels if is_same_label(label, each))
    return list(dict.fromkeys(found))


def as_numbers(labels: Iterable[str]) -> list[float]:
    """Return an axis's labels as numbers, or an empty list if any of them is no number."""
    try:
        numbers = [float(label) for label in labels if label != ALL]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
