import numpy as np
import pytest

import counterplay as cp
from counterplay.papers import arff_format
from counterplay.papers.arff_format import parse_arff

HEADER = """% Made up.
@RELATION 'High Elves'
@attribute who string
@attribute 'long bow' REAL % in seconds
@attribute plan {boom, 'Zoë\\'s rush'}
@data
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_form_of_row_that_weka_writes(encoding):
    rows = "ann,1,boom\n'b, c', 2.5, \"Zoë's rush\" % late\n\n?\t?\t?\n"
    rows += "{1 4}\n{2 'Zoë\\'s rush'}, {3}\nd,6,boom,{2}"
    table = parse_arff("f", (HEADER + rows).replace("\n", "\r\n").encode(encoding))
    assert (table.relation, table.names) == ("High Elves", ("long bow",))
    np.testing.assert_equal(table.values[:, 0], [1, 2.5, np.nan, 4, 0, 6])
    assert table.labels == ("boom", "Zoë's rush", None, "boom", "Zoë's rush", "boom")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "a,1,5,boom", "line 7: has 4 values for 3 columns"),
        (HEADER + "a,1,bust", "line 7: its column does not declare the value 'bust'"),
        (HEADER + "a,soon,boom", "line 7: could not convert string to float: 'soon'"),
        (HEADER + "{3 1}", "line 7: a sparse row"),
        (HEADER + "{}\n" * 40, "more than the limit of 100 cells"),
        (HEADER.replace("who", "plan"), "line 5: declares 'plan' a second time"),
        (HEADER.replace("string", "relational"), "line 3: a column is numeric"),
        (HEADER.replace("REAL", "date"), "no numeric column"),
        ("<html>", "no @data line"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause, monkeypatch):
    monkeypatch.setattr(arff_format, "CELL_LIMIT", 100)
    with pytest.raises(cp.InputError, match=f"^f: .*{cause}"):
        parse_arff("f", text.encode())


def test_the_2009_files_read_as_scipy_reads_them(shared):
    from scipy.io.arff import loadarff

    file = min((shared / "broodwar" / "weber").glob("*.arff"))
    table, (rows, about) = parse_arff("f", file.read_bytes()), loadarff(file)
    assert [
        (*row, label.encode()) for row, label in zip(table.values, table.labels, strict=True)
    ] == rows.tolist()
    assert table.names == tuple(about.names()[:-1])
