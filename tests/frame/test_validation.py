"""msgspec's faults in our words, and the bounded reader of JSON Lines."""

import io
from typing import Annotated, Literal

import msgspec
import pytest

from counterplay.errors import InputError
from counterplay.json_lines import numbered_lines, parse_line
from counterplay.validation import checked


class Unit(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(max_length=5)]
    frames: Annotated[int, msgspec.Meta(ge=0)] = 0
    where: Literal["main", "proxy"] | None = None


class Going(msgspec.Struct, forbid_unknown_fields=True, tag_field="ask", tag="going"):
    item: str


class Ready(Going, tag="ready"):
    within: int | str


class Request(msgspec.Struct, forbid_unknown_fields=True):
    seen: list[Unit] = []
    units: dict[str, Unit] | None = None
    question: Going | Ready | None = None


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "the request must be an object, not []"),
        ({"sen": 1}, "the request has the unknown key 'sen'. Did you mean 'seen'?"),
        (
            {"x` - at `$.y": 1},
            "the request has the unknown key 'x` - at `$.y'. It takes seen, units, question.",
        ),
        ({"seen": [{"name": "a"}, {}]}, "seen[1] lacks name"),
        ({"seen": [{"name": "abcdef"}]}, "seen[0].name must be text of at most 5 characters, not 'abcdef'"),
        (
            {"units": {"a": {"name": "a"}, "b": {"name": "b", "frames": -1}}},
            "units.b.frames must be a whole number of at least 0, not -1",
        ),
        (
            {"seen": [{"name": "a", "where": "mian"}]},
            "seen[0].where must be main or proxy, not 'mian'. Did you mean 'main'?",
        ),
        (
            {"question": {"ask": "redy"}},
            "question.ask must be going or ready, not 'redy'. Did you mean 'ready'?",
        ),
        (
            {"question": {"ask": "ready", "item": "a", "within": True}},
            "question.within must be a whole number or text, not True",
        ),
    ],
)
def test_a_fault_is_named_with_its_place(data, message):
    with pytest.raises(InputError) as raised:
        checked(data, Request, "the request")
    assert str(raised.value) == message


def test_nulls_and_whole_fractions_pass_only_leniently():
    data = {"seen": [{"name": "a", "frames": 3.0}, {"name": "b", "frames": None}]}
    assert checked(data, Request, "it", lenient=True).seen == [Unit("a", 3), Unit("b")]
    with pytest.raises(InputError):
        checked(data, Request, "it")


def test_a_long_line_is_refused_and_costs_no_other():
    lines = list(numbered_lines(io.BytesIO(b"\xef\xbb\xbf1\n \n" + b"2" * 9000 + b"\n{\n3"), 1024))
    assert [number for number, _ in lines] == [1, 3, 4, 5]
    assert [parse_line(lines[row][1], 1024, "it") for row in (0, 3)] == [1, 3]
    for row, message in (1, "longer than the limit of 1 KiB"), (2, "is not JSON"):
        with pytest.raises(InputError, match=message):
            parse_line(lines[row][1], 1024, "it")
