"""Parsed JSON or TOML, checked against msgspec structs. msgspec finds the fault, and this words it."""

import re
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec

from counterplay.errors import InputError, did_you_mean

T = TypeVar("T")

_UNKNOWN = "Object contains unknown field "
_TYPE_NAMES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
}
_BOUNDS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}


def checked(
    data: object, shape: type[T], what: str, *, lenient: bool = False, mapping: str = "an object"
) -> T:
    """`data` as a `shape`, or an `InputError` that says where it is wrong. `what` names the whole of it.

    With `lenient`, a null counts as a key that is left out, and 3.0 as 3: many languages cannot help either.
    `mapping` is what the format calls a set of keys.
    """
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        if not lenient:
            raise InputError(_reworded(str(error), data, shape, what, mapping)) from error
    try:
        return checked(_tidied(data), shape, what, mapping=mapping)
    except RecursionError as error:
        raise InputError(f"{what} is nested too deeply") from error


def _tidied(value: object) -> object:
    if isinstance(value, dict):
        return {key: _tidied(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [*map(_tidied, value)]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _reworded(message: str, data: object, shape: object, what: str, mapping: str) -> str:
    fault, path = message, ""
    # An unknown key may be any text, and so may look like the path that msgspec appends.
    is_a_key = isinstance(data, dict) and message.removeprefix(_UNKNOWN)[1:-1] in data
    if not is_a_key and (place := re.search(r" - at `\$([^`]*)`\Z", message)):
        fault, path = message[: place.start()], place[1]
    where, value, shape = _follow(path, data, shape)
    where = where or what
    if fault.startswith(_UNKNOWN):
        known = _fields(shape, value)
        key = next(key for key in value if key not in known)
        advice = did_you_mean(key[:40], known) or f" It takes {', '.join(known)}."
        return f"{where} has the unknown key {key!r:.40}.{advice}"
    if missing := re.match(r"Object missing required field `(.*)`", fault):
        return f"{where} lacks {missing[1]}"
    if choices := [str(x) for each in _options(shape) if get_origin(each) is Literal for x in get_args(each)]:
        advice = did_you_mean(str(value)[:40], choices)
        return f"{where} must be {' or '.join(choices)}, not {value!r:.40}.{advice}"
    if expected := re.match(r"Expected `([^`]*)`( of length)?(?: ([<>]=?) (\S+))?(, got|$)", fault):
        types, length, sign, bound, _ = expected.groups()
        names = _TYPE_NAMES | {"object": mapping}
        wanted = " or ".join(names.get(name, name) for name in types.split(" | ") if name != "null")
        if sign:
            unit = "" if not length else " characters" if types == "str" else " entries"
            wanted += f"{',' if sign in '<>' else ' of'} {_BOUNDS[sign]} {float(bound):,.10g}{unit}"
        return f"{where} must be {wanted}, not {value!r:.40}"
    return f"{where}: {fault:.200}"


def _follow(path: str, value: Any, shape: Any) -> tuple[str, Any, Any]:
    """Where msgspec's path leads, the value there and its type. It writes any key of a dict as `[...]`."""
    where = ""
    for field, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", path):
        if field:
            where, value, shape = f"{where}.{field}", value[field], _fields(shape, value)[field]
        elif index == "...":
            shape = next(get_args(each)[1] for each in _options(shape) if get_origin(each) is dict)
            key = next(key for key in value if not _fits(value[key], shape))
            where, value = f"{where}.{key:.40}", value[key]
        else:
            shape = next(get_args(each)[0] for each in _options(shape) if get_origin(each) in (list, tuple))
            where, value = f"{where}[{index}]", value[int(index)]
    return where.removeprefix("."), value, shape


def _options(shape: Any) -> list[Any]:
    """The members of a union, without their constraints."""
    if get_origin(shape) is Annotated:
        return _options(get_args(shape)[0])
    if get_origin(shape) in (Union, UnionType):
        return [option for each in get_args(shape) for option in _options(each)]
    return [shape]


def _fields(shape: Any, value: dict[str, Any]) -> dict[str, Any]:
    """The type of each key of the struct that `value` is meant to be. Of several, its tag says which."""
    structs = [each for each in _options(shape) if hasattr(each, "__struct_config__")]
    tag_field, tags = structs[0].__struct_config__.tag_field, [s.__struct_config__.tag for s in structs]
    struct = structs[tags.index(value[tag_field]) if value.get(tag_field) in tags and tag_field else 0]
    fields = {field.encode_name: field.type for field in msgspec.structs.fields(struct)}
    return fields | ({tag_field: Literal[tuple(tags)]} if tag_field else {})


def _fits(value: object, shape: Any) -> bool:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError:
        return False
    return True
