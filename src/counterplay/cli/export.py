"""`counterplay export`."""

from pathlib import Path

from counterplay.broodwar.forecasting import load_model
from counterplay.cli.terminal import printable, show
from counterplay.errors import UsageError
from counterplay.export.java import JAVA_WEIGHTS, WEIGHTS_SUFFIX, strategy_class
from counterplay.export.strategy import strategy_header
from counterplay.export.strategy_tables import reads_all_evidence
from counterplay.outputs import EXPORTED_MODEL, check_output, write_output


def export(*, out: Path, model: Path | None = None, package: str | None = None) -> None:
    """Write the model as a C header or a Java class, for bots.

    Neither needs a library. docs/bots.md shows how to use them.

    Parameters
    ----------
    out
        The file to write. One such as model.h is C99 that is also C++. Counterplay.java is Java 8, and gets
        Counterplay.weights beside it.
    model
        A model from `train`, in place of the bundled one.
    package
        The Java class's package, such as org.mybot.
    """
    weights = out.with_suffix(WEIGHTS_SUFFIX) if out.suffix.lower() == ".java" else None
    if package is not None and not weights:
        raise UsageError("--package goes with an --out that ends in .java")
    check_output(out, EXPORTED_MODEL, [model])
    check_output(weights, JAVA_WEIGHTS, [model])
    trained = load_model(model)
    if weights:
        source, tables = strategy_class(trained, out.stem, package)
        write_output(weights, JAVA_WEIGHTS, tables)
    else:
        source, tables = strategy_header(trained), b""
    write_output(out, EXPORTED_MODEL, source)
    files, megabytes = f"{out} and {weights}" if weights else out, (len(source) + len(tables)) / 1e6
    show(printable(f"Wrote {files}: {', '.join(trained.weights)}, {megabytes:.1f} MB."))
    if not reads_all_evidence(trained):
        show("This older model ignores counts, supply, units at your base and your own build.")
