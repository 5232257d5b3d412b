"""Every command that writes a file keeps the rule of `counterplay.outputs`, and so do Python's writers."""

import inspect
import io
import pkgutil
import shutil
import socket
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from broodwar.support_replays import EXAMPLE
from sources.support_skirmish import FOLDER, log

import counterplay as cp
from counterplay import cli, soccer
from counterplay.papers import weber
from counterplay.soccer.duel.storage import Defender

TESTS = Path(__file__).parents[1]
MODEL, CASES = "model.safetensors", "old.cases"

# By module and option: a call that ends where the output's name goes, and the file of that kind, if any.
CALLS = {
    ("builds", "features"): ("builds game.rep --features", None),
    ("predict", "html"): ("predict game.rep --html", None),
    ("review", "html"): ("review game.rep --html", None),
    ("train", "out"): ("train log.csv --out", MODEL),
    ("evaluate", "html"): (f"evaluate log.csv --model {MODEL} --html", None),
    ("search", "csv"): ("search --library library --csv", None),
    ("players", "csv"): ("players --library library --csv", None),
    ("scout", "html"): ("scout {player} --library library --html", None),
    ("export", "out"): ("export --out", None),
    ("soccer.predict", "html"): ("soccer predict match.rcg.gz --html", None),
    ("soccer.predict", "save"): ("soccer predict match.rcg.gz --save", CASES),
    ("soccer.scout", "html"): ("soccer scout match.rcg.gz --team l --html", None),
    ("soccer.scout", "csv"): ("soccer scout match.rcg.gz --team l --csv", None),
    ("soccer.scout", "save"): ("soccer scout match.rcg.gz --team l --save", CASES),
    ("soccer.watch", "save"): ("soccer watch --host 127.0.0.1 --port {port} --save", CASES),
    ("soccer.watch", "messages"): ("soccer watch --host 127.0.0.1 --port {port} --messages", None),
    ("soccer.stream", "save"): ("soccer stream --save", CASES),
    ("soccer.export", "out"): ("soccer export --out", None),
    ("soccer.duel", "html"): ("soccer duel --html", None),
}
# Those that write into a folder, and a name that each would write there.
FOLDER_CALLS = {
    ("reproduce_strategy", "out"): ("reproduce strategy --data library --out", "table5.csv"),
    ("reproduce_soccer", "out"): ("reproduce soccer --out", "index.html"),
    ("soccer.record", "out"): ("soccer record --host 127.0.0.1 --port {port} --out", "resets.tsv"),
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for name, source in {
        "game.rep": EXAMPLE,
        "replay-by-another-name.html": EXAMPLE,
        "catalog.toml": FOLDER / "catalog.toml",
        MODEL: TESTS / "stored/model-2.safetensors",
        CASES: TESTS / "soccer/data/format1.cases",
        "defender.safetensors": TESTS / "soccer/data/format1.safetensors",
        "match.rcg.gz": TESTS / "soccer/data/v6.rcg.gz",
    }.items():
        shutil.copy(source, folder / name)
    (folder / "log.csv").write_text(log(2, 99))
    (folder / "games.arff").write_text("@relation Starcraft\n@attribute ZergPool numeric\n@data\n1500\n")
    (folder / "notes.html").write_text("<!doctype html><title>My notes</title>")
    (folder / "bot.h").write_text("/* My bot. */\n")
    with zipfile.ZipFile(folder / "pack.zip", "w") as pack:
        pack.write(EXAMPLE, "game.rep")
    cp.Library(folder / "library").ingest(EXAMPLE)
    return folder


@pytest.fixture
def run(originals, tmp_path, monkeypatch, command):
    """Run a call among copies of the files. A live command is pointed at a port that the test holds."""
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "files"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    player = cp.read_game(EXAMPLE).players[0].name
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        port = server.getsockname()[1]
        yield lambda call, out: command(*(x.format(port=port, player=player) for x in call.split()), out)


def test_no_command_that_writes_is_left_out_here():
    writers = set()
    for found in pkgutil.walk_packages(cli.__path__, "counterplay.cli."):
        module = import_module(found.name)
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if found.name.endswith(name):
                options = inspect.signature(function).parameters.keys()
                outputs = options & {"out", "html", "csv", "save", "features", "messages"}
                writers |= {(found.name.removeprefix("counterplay.cli."), option) for option in outputs}
    assert writers - {("crawl", "out")} == {*CALLS, *FOLDER_CALLS}  # The crawler picks free names itself.


@pytest.mark.parametrize("writer", CALLS, ids=" --".join)
def test_a_file_of_another_kind_is_not_replaced(run, writer):
    call, own_kind = CALLS[writer]
    before = contents(Path())
    for file in before.keys() - {Path(own_kind or "")}:
        if before[file] or "library" in call:
            outcome = run(call, file)
            assert outcome.status == 2, (file, outcome.err)
            assert file.name in outcome.err
    assert contents(Path()) == before


@pytest.mark.parametrize("writer", FOLDER_CALLS, ids=" --".join)
def test_nor_is_one_in_the_folder_that_a_command_fills(run, writer):
    call, name = FOLDER_CALLS[writer]
    shutil.copy("log.csv", name)
    before = contents(Path())
    outcome = run(call, ".")
    assert outcome.status != 0 and name in outcome.err
    assert contents(Path()) == before


@pytest.mark.parametrize("name", [MODEL, f"library/../{MODEL}", "link"])
def test_an_input_of_the_outputs_own_kind_is_not_replaced(run, name):
    Path("link").symlink_to(MODEL)
    outcome = run(f"train log.csv --from {MODEL} --out", name)
    assert outcome.status == 2 and "one of the inputs" in outcome.err


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        (("builds", "features"), "out.csv"),
        (("builds", "features"), "out.arff"),
        (("predict", "html"), "out.html"),
        (("evaluate", "html"), "out.html"),
        (("search", "csv"), "out.csv"),
        (("players", "csv"), "out.csv"),
        (("scout", "html"), "out.html"),
        (("export", "out"), "out.h"),
        (("soccer.export", "out"), "out.h"),
    ],
)
def test_an_earlier_output_is_replaced(run, writer, name):
    call = CALLS[writer][0]
    assert run(call, name).status == 0
    with Path(name).open("a") as earlier:
        earlier.write("earlier")
    assert run(call, name).status == 0
    assert not Path(name).read_text("utf-8").endswith("earlier")


def test_pythons_writers_are_as_safe(run):
    writers = {
        MODEL: cp.load_model(MODEL),
        CASES: soccer.ActionPredictor.load(CASES),
        "defender.safetensors": Defender.load("defender.safetensors"),
        "table.csv": weber.Table.of("learner accuracy", []),
    }
    for own, writer in writers.items():
        writer.save(own)
        for other in {"game.rep", "log.csv", MODEL, CASES, "defender.safetensors"} - {own}:
            with pytest.raises(cp.UsageError, match="would be lost"):
                writer.save(other)
