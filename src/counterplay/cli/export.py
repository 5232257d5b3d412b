"""`counterplay export`."""

from pathlib import Path

from counterplay.broodwar.forecasting import load_model
from counterplay.cli.terminal import printable, show
from counterplay.export.strategy import strategy_header
from counterplay.outputs import EXPORTED_MODEL, check_output, write_output


def export(*, out: Path, model: Path | None = None) -> None:
    """Write the model as a C header, for bots.

    It is one file of C99 that is also C++, and needs no library. docs/bots.md shows how to use it.

    Parameters
    ----------
    out
        The header to write, such as model.h.
    model
        A model from `train`, in place of the bundled one.
    """
    check_output(out, EXPORTED_MODEL, [model])
    trained = load_model(model)
    header = strategy_header(trained)
    write_output(out, EXPORTED_MODEL, header)
    show(printable(f"Wrote {out}: {', '.join(trained.weights)}, {len(header) / 1e6:.1f} MB."))
