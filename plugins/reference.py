"""The block reference: each block's entry, made from its declaration, grouped by stage."""

import inspect
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from fadeline.blocks import Block, Stream
from fadeline.blocks.ports import ports_of

from .registry import Registry

STAGES = {
    "fadeline.blocks.speech": "Speech",
    "fadeline.blocks.frontend": "Front ends",
    "fadeline.blocks.transforms": "Transforms",
    "fadeline.blocks.quantizers": "Quantizers",
    "fadeline.blocks.codes": "Channel codes",
    "fadeline.blocks.codecs": "Codecs",
    "fadeline.blocks.transport": "Transport",
    "fadeline.blocks.interleavers": "Interleavers",
    "fadeline.blocks.modulation": "Modulation",
    "fadeline.blocks.channels": "Channels",
    "fadeline.blocks.channel_decoders": "Channel decoders",
    "fadeline.blocks.source_decoders": "Source decoders",
    "fadeline.blocks.concealment": "Concealment",
    "fadeline.blocks.recognition": "Recognition",
    "fadeline.blocks.pretrained": "Pretrained recognizers",
    "fadeline.blocks.metrics": "Metrics",
}
"""The heading of each stage's package, in the order of the signal chain.

Entry points cannot give that order, because installers sort them by name.
"""

_TYPE_NAMES = {int: "integer", float: "number", str: "text", bool: "yes or no", Path: "path"}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


class Entry(NamedTuple):
    """A block's ports, its description, and a row for each parameter."""

    ports: str
    text: str
    rows: list[tuple[str, str, str, str]]


class Group(NamedTuple):
    """The entries of one stage or plugin, by name, with a heading and a description."""

    heading: str
    text: str
    entries: dict[str, Entry]


def groups_of(registry: Registry) -> list[Group]:
    """Return a group for each stage in the order of the signal chain, then one for each plugin."""
    entries: dict[str, dict[str, Entry]] = defaultdict(dict)
    for name, block in registry.usable().items():
        entries[registry.module_of(name)][name] = entry_of(block)
    stages = [module for module in STAGES if module in entries]
    plugins = sorted(module for module in entries if module not in STAGES)
    return [
        Group(STAGES.get(module, f"Plugin {module}"), _summary(module), entries[module])
        for module in stages + plugins
    ]


def _summary(module: str) -> str:
    """Return the first paragraph of a module's docstring, on one line."""
    text = inspect.getdoc(import_module(module)) or ""
    return " ".join(text.partition("\n\n")[0].split())


def entry_of(block: type[Block]) -> Entry:
    """Return all that the manual says of a block."""
    return Entry(port_line(block), docstring(block), parameter_rows(block))


def docstring(block: type[Block]) -> str:
    """Return the block's own docstring, and never an inherited one."""
    return inspect.cleandoc(block.__doc__ or "")


def port_line(block: type[Block]) -> str:
    """Return a block's ports on one line, such as `audio: Audio → Features`."""
    ports = ports_of(block)
    inputs = []
    for name, kinds in ports.inputs.items():
        text = f"{name}: {' or '.join(kind.__name__ for kind in kinds)}"
        if name not in ports.process.ports:
            text += " (in training)"
        if ports.is_optional(name):
            text += " (optional)"
        inputs.append(text)
    outputs = []
    for name, declared in ports.outputs.items():
        text = " or ".join(kind.__name__ for kind in _output_types(block, declared))
        outputs.append(f"{name}: {text}" if name else text)
    return f"{', '.join(inputs)} → {', '.join(outputs)}".strip()


def _output_types(block: type[Block], declared: type) -> list[type]:
    """Return the types that an output can have.

    An output that is declared as any Stream takes its type from the input, so the block is asked
    what it gives for each type that it accepts. Where that cannot be known, it stays a Stream.
    """
    inputs = ports_of(block).process.ports
    if declared is not Stream or len(inputs) != 1:
        return [declared]
    [(port, accepted)] = inputs.items()
    if any(map(_is_family, accepted)):
        return [declared]
    with_defaults = block.model_construct()
    try:
        given = [with_defaults.output_type(declared, {port: kind}) for kind in accepted]
    except Exception:  # A plugin's answer may depend on a parameter that has no default.
        return [declared]
    return list(dict.fromkeys(given))


def _is_family(kind: type[Stream]) -> bool:
    """Tell whether a type stands for several built-in ones, as Losable does."""
    return any(each.__module__.startswith("fadeline.blocks.") for each in kind.__subclasses__())


def parameter_rows(block: type[Block]) -> list[tuple[str, str, str, str]]:
    """Return the name, values, default and meaning of each parameter."""
    return [
        (name, _values(field), _default(field), field.description or "")
        for name, field in block.model_fields.items()
    ]


def _values(field: FieldInfo) -> str:
    rules = list(field.metadata)
    # The bounds of an optional alias, such as `Probability | None`, lie inside the union.
    if NoneType in (choices := get_args(field.annotation)):
        for choice in choices:
            rules += FieldInfo.from_annotation(choice).metadata
    bounds = [
        f"{sign} {_number(getattr(rule, name))}"
        for rule in rules
        for name, sign in _BOUNDS.items()
        if getattr(rule, name, None) is not None
    ]
    return f"{_type_name(field.annotation)} {', '.join(bounds)}".strip()


def _type_name(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return ", ".join(map(str, arguments))
    if origin is Annotated:
        return _type_name(arguments[0])
    if origin in (list, tuple):
        return f"list of {_type_name(arguments[0])}"
    if origin is dict:
        return "mapping"
    if arguments:
        return " or ".join(_type_name(kind) for kind in arguments if kind is not NoneType)
    if fields := getattr(hint, "model_fields", None):
        return f"{{{', '.join(fields)}}}"
    return _TYPE_NAMES.get(hint) or getattr(hint, "__name__", str(hint))


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    if isinstance(default, bool):
        return "yes" if default else "no"
    if default is None:
        return ""
    if isinstance(default, list | tuple):
        return f"[{', '.join(map(str, default))}]"
    return _number(default) if isinstance(default, float) else str(default)


def _number(value: float) -> str:
    """Write a number in full, such as 1000000 and not 1e+06."""
    return f"{value:.15g}"
