"""`counterplay soccer export`."""

from pathlib import Path

from counterplay.cli.terminal import printable, show
from counterplay.outputs import SOCCER_HEADER, write_output


def export(*, out: Path) -> None:
    """Write the online predictor as one C header, which needs only the system's C library.

    Parameters
    ----------
    out
        The header to write, such as predictor.h.
    """
    from counterplay.export.soccer import soccer_header

    write_output(out, SOCCER_HEADER, soccer_header())
    show(printable(f"Wrote {out}. Its first lines show how to call it."))
