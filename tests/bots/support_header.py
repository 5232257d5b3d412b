"""Compiling an exported model, and talking to it through `driver.c` or `Driver.java`."""

import os
import shutil
import subprocess
from base64 import b64encode
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from counterplay.export.java import strategy_class
from counterplay.export.strategy import strategy_header
from counterplay.export.strategy_tables import numbered_items, numbered_labels
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.inference.inputs import input_count
from counterplay.strategy.inference.tables import tables_of
from counterplay.strategy.inference.timings import BINS
from counterplay.strategy.model import Model
from counterplay.strategy.rulebook import Rulebook

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
SANITIZED = ["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
PLACES = [None, "main", "natural", "proxy"]


def fuzz_inputs(quick):
    return int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", quick))


def lacking(what):
    """`.ci/run` installs every compiler, so there a missing one is a fault."""
    (pytest.fail if os.environ.get("COUNTERPLAY_ALL_COMPILERS") else pytest.skip)(what)


@cache
def _builds_for_32_bits(compiler):
    language = "c++" if "++" in compiler else "c"
    probe = [compiler, "-m32", "-x", language, "-", "-o", os.devnull]
    source = "#include <errno.h>\n#include <stdio.h>\nint main(void) { return 0; }"
    return subprocess.run(probe, input=source, capture_output=True, text=True).returncode == 0


def build(compiler, *arguments, folder):
    if not shutil.which(compiler):
        lacking(f"{compiler} is not on the PATH")
    if "-m32" in arguments and not _builds_for_32_bits(compiler):
        lacking(f"{compiler} lacks its 32-bit libraries (Debian's gcc-multilib and g++-multilib)")
    done = subprocess.run([compiler, *STRICT, "-I.", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]


def javac(*arguments, folder):
    if not shutil.which("javac"):
        lacking("javac is not on the PATH")
    command = [
        "javac",
        "-J-XX:TieredStopAtLevel=1",
        "--release",
        "8",
        "-Xlint:all,-options",
        "-Werror",
        "-d",
        ".",
        *arguments,
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]


class Exported:
    """A model in another language, and the command that starts its driver."""

    def __init__(self, model, folder, command):
        self.model, self.folder, self.command = model, folder, command
        self.items, self.labels = numbered_items(model), numbered_labels(model)

    def run(self, lines):
        """The numbers that each line gives."""
        script = "".join(f"{line}\n" for line in lines).encode()
        done = subprocess.run(self.command, cwd=self.folder, input=script, capture_output=True, timeout=600)
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return [[*map(float, line.split())] for line in done.stdout.splitlines()]

    def in_order(self, forecast):
        """A forecast's probabilities as the header numbers them."""
        return [forecast.labels.get(labelling, {}).get(label, 0) for labelling, label in self.labels]


class Header(Exported):
    """Compiled under the address and undefined-behaviour sanitizers."""

    def __init__(self, model, folder, flags=SANITIZED):
        super().__init__(model, folder, [folder / "driver"])
        (folder / "model.h").write_text(strategy_header(model), "ascii")
        build("gcc", "-std=c99", *flags, Path(__file__).with_name("driver.c"), "-o", "driver", folder=folder)


class JavaClass(Exported):
    def __init__(self, model, folder):
        super().__init__(model, folder, [*JAVA, "Driver"])
        source, weights = strategy_class(model)
        (folder / "Counterplay.java").write_text(source, "ascii")
        (folder / "Counterplay.weights").write_bytes(weights)
        lists = {
            "items": self.items,
            "labels": [label for _, label in self.labels],
            "of_labels": [labelling for labelling, _ in self.labels],
            "labellings": model.rulebook.labellings,
            "eras": model.catalog.eras,
            "factions": model.catalog.factions,
        }
        for file, names in lists.items():
            (folder / file).write_bytes(b"".join(b64encode(name.encode()) + b"\n" for name in names))
        javac("Counterplay.java", Path(__file__).with_name("Driver.java"), folder=folder)


def untrained(catalog, labellings, factions=None, widths=(13, 9)):
    """A small model with random weights, which is as good as a trained one for comparing two programs."""
    rulebook, rng, weights = Rulebook(Catalog(catalog), labellings), np.random.default_rng(0), {}
    for name in factions or rulebook.catalog.factions:
        faction = rulebook.catalog.factions[name]
        rules, rows = rulebook.rules(faction), len(faction.items)
        usual = np.tile(np.float32([0.5, 0.2]) * rulebook.catalog.horizon, (rows, 1))
        tables = tables_of(rulebook.catalog, faction, rules, {})
        shapes = {
            "first": (widths[0], input_count(tables)),
            "second": widths[::-1],
            "labels": (len(rules.labels), widths[1]),
            "timing": (rows, BINS, widths[1]),
        }
        weights[name] = {"usual": usual, "timed": np.arange(rows) != 1}
        direct = 2 * tables.depth + 4
        weights[name]["direct"] = rng.normal(0, 0.1, (rows, BINS, direct))
        weights[name]["sway"] = rng.normal(0, 0.4, shapes["labels"][::-1])
        for layer, shape in shapes.items():
            weights[name][layer] = rng.normal(0, 0.4, shape)
            weights[name][f"{layer}_bias"] = rng.normal(0, 0.4, (*shape[:-1], 1))
    return Model(rulebook, weights, np.zeros(0, np.uint64))


AWKWARD_NAMES = [
    'x"); int broken; /*',
    "*/ #error\n??/",
    "back\\",
    "저글링",
    "히드라",
    "a b",
    "a-b!c",
    "a b c",
    "{{ 7 * 7 }} %s%n",
    "game",
]


def awkward_model():
    """A game of turns whose every name would break C, with a faction that was never trained."""
    first, second, *others = AWKWARD_NAMES
    buildings = {first: {"frames": 3, "copies": 3, "starts_with": 1}, second: {"frames": 4, "earliest": 2}}
    own = {"buildings": buildings, "units": {name: {"frames": 2, "needs": [second]} for name in others}}
    factions = {'Red "*/': own, "Grey": own, "Blue\n#if": {"units": {first: {}, "lone": {}}}}
    tree = {f"{first}#2": '"*/ label', others[0]: "??) other\\", "30f": "늦게"}
    catalog = {"name": "*/ a game", "horizon": 40, "factions": factions}
    return untrained(catalog, {'odd "*/': {'Red "*/': tree}}, ['Red "*/', "Blue\n#if"])
