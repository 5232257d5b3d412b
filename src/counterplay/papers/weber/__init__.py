"""Weber and Mateas 2009, "A Data Mining Approach to Strategy Prediction": its tables, from its own data."""

from counterplay.errors import needs_extra

with needs_extra("papers"):
    from counterplay.papers.weber.data import SOURCE, Vectors, download, read_vectors
    from counterplay.papers.weber.reproduction import TABLE_NAMES, reproduce
    from counterplay.papers.weber.table import RESULTS, Table
    from counterplay.papers.weber.tables import overall

__all__ = [
    "RESULTS",
    "SOURCE",
    "TABLE_NAMES",
    "Table",
    "Vectors",
    "download",
    "overall",
    "read_vectors",
    "reproduce",
]
