"""A JSON Schema of graph files, for an editor to complete and check them by."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from fadeline.blocks import BadInput, Block
from fadeline.blocks.ports import ports_of
from fadeline.plugins import installed
from fadeline.plugins.reference import docstring

from .parts import find_part
from .presentation import FigureDescription, FindingDescription
from .published import Published
from .shipped import shipped_parts
from .stop import Stop

Schema = dict[str, Any]
_VAR = {"type": "string", "pattern": r"^\$"}
_NUMBER = {"type": "string", "pattern": r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"}
_YES_OR_NO = {"enum": ["yes", "no", "on", "off"]}
_ANY_MAPPING = {"type": ["object", "null"]}


def schema() -> Schema:
    """Return the schema of graph files, with every installed block, including those of plugins."""
    blocks = {name: _block(block) for name, block in installed().usable().items()}
    for name, path in shipped_parts().items():
        with suppress(BadInput):  # `fadeline blocks` reports it.
            if part := find_part(name, path.parent):
                blocks[name] = _node({key: {} for key in part.vars}, list(part.inputs), part.title)
    files = {"type": "string", "pattern": r"(\.py:.+|\.ya?ml)$"}
    node = {
        "type": "object",
        "required": ["block"],
        "properties": {"block": {"anyOf": [{"enum": list(blocks)}, files, _VAR]}},
        "allOf": [
            {"if": {"required": ["block"], "properties": {"block": {"const": name}}}, "then": rules}
            for name, rules in blocks.items()
        ],
    }
    published = _inlined(Published.model_json_schema())
    sections = {
        "title": {"description": "The heading of the results."},
        "vars": _ANY_MAPPING | {"description": "Named values, used as $name."},
        "nodes": {"type": "object", "additionalProperties": {"if": _VAR, "else": node}},
        "sweep": _ANY_MAPPING | {"description": "Axes: lists of values, or named cases."},
        "stop": _lenient(_inlined(Stop.model_json_schema())),
        "columns": {"description": "The axis that runs across the table."},
        "published": {"anyOf": [published, {"type": "array", "items": published}]},
        "labels": _ANY_MAPPING | {"description": "The text that the report shows for names."},
        "figures": _ANY_MAPPING | {"additionalProperties": _section(FigureDescription)},
        "finding": _section(FindingDescription),
        "inputs": {"description": "In a sub-graph, the names of its ports."},
        "outputs": {"description": "In a sub-graph, the edge that it gives, or {name: edge}."},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Fadeline graph",
        "type": "object",
        "required": ["nodes"],
        "properties": sections,
        "additionalProperties": False,
    }


def _section(model: type[BaseModel]) -> Schema:
    """Return the keys of a section with their meanings. Its values are left to `check`."""
    keys = {name: {"description": f.description or ""} for name, f in model.model_fields.items()}
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _block(block: type[Block]) -> Schema:
    try:
        fields = _inlined(block.model_json_schema()).get("properties", {})
    except Exception:  # A parameter that JSON cannot describe is left to `check`.
        fields = {name: {} for name in block.model_fields}
    parameters = {name: _lenient(field) for name, field in fields.items()}
    if hasattr(block, "fit"):
        parameters["train"] = {"description": "Conditions to learn under: {node.parameter: [...]}."}
    return _node(parameters, list(ports_of(block).inputs), docstring(block))


def _node(parameters: Schema, ports: list[str], description: str) -> Schema:
    wires = {"properties": {port: {} for port in ports}, "additionalProperties": False}
    keys = {"block": {"description": description}, "in": wires}
    return {"properties": keys | parameters, "additionalProperties": False}


def _inlined(value: Any, definitions: Schema | None = None) -> Any:
    """Return a schema with its references inlined, so that two blocks' definitions cannot clash."""
    if isinstance(value, list):
        return [_inlined(item, definitions) for item in value]
    if not isinstance(value, dict):
        return value
    definitions = value.get("$defs", definitions or {})
    if "$ref" in value:
        value = definitions[value["$ref"].rpartition("/")[2]] | value
    return {k: _inlined(v, definitions) for k, v in value.items() if k not in ("$defs", "$ref")}


def _lenient(field: Schema) -> Schema:
    """Widen a field's schema to allow a var, and values that an editor's YAML types differently."""
    notes = {key: field[key] for key in ("description", "default") if key in field}
    field = {key: value for key, value in field.items() if key not in notes}
    if "anyOf" in field:
        return notes | {"anyOf": [_lenient(each) for each in field["anyOf"]]}
    if "properties" in field:
        field["properties"] = {name: _lenient(each) for name, each in field["properties"].items()}
    if "items" in field:
        field["items"] = _lenient(field["items"])
    others = {"number": _NUMBER, "integer": _NUMBER, "boolean": _YES_OR_NO}
    others["string"] = {"type": ["number", "boolean"]}
    also = [] if "enum" in field or field.get("type") not in others else [others[field["type"]]]
    return notes | {"anyOf": [field, _VAR, *also]}
