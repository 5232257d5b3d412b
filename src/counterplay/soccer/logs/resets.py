"""`resets.tsv`: the cycles in which a drill's trainer moved something."""

import re
from itertools import dropwhile
from pathlib import Path

from counterplay.errors import InputError
from counterplay.files import InputFile

_LIMIT_BYTES = 16 << 20
_CYCLE = re.compile(r"(\d{1,9})(?:\.0*)?")


def read_resets(path: Path) -> frozenset[int]:
    """Empty if there is no such file. A spreadsheet may have saved it with commas, or a title above."""
    if not path.is_file():
        return frozenset()
    lines = InputFile(path).read(_LIMIT_BYTES).decode("utf-8-sig", "replace").lower().splitlines()
    rows = ([cell.strip(' "') for cell in re.split("[\t,;]", line)] for line in lines)
    table = list(dropwhile(lambda row: "cycle" not in row[1], enumerate(rows, 1)))
    if not table:
        raise InputError(f"{path}: has no column named cycle")
    column, cycles = table[0][1].index("cycle"), set()
    for number, cells in table[1:]:
        if column < len(cells) and (found := _CYCLE.fullmatch(cells[column])):
            cycles.add(int(found[1]))
        elif any(cells):
            raise InputError(f"{path}: line {number} has no whole number in the column cycle")
    return frozenset(cycles)
