"""The C header as compilers see it."""

import re
from pathlib import Path

import pytest
from bots.support_comparison import agree
from bots.support_header import AWKWARD_NAMES, Header, awkward_model, build

import counterplay as cp
from counterplay.export.strategy import strategy_header


@pytest.mark.parametrize("flags", [["-m32", "-O2"], ["-O2", "-ffast-math"]], ids=" ".join)
def test_other_floating_point_gives_the_same_answers(tmp_path, flags):
    agree(Header(awkward_model(), tmp_path, flags), 60)


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -std=c99",
        "gcc -std=c99 -m32",
        "g++ -std=c++17 -xc++ -Wshadow",
        "g++ -std=c++17 -xc++ -m32",
        "i686-w64-mingw32-gcc -std=c99",
        "i686-w64-mingw32-g++ -std=c++17 -xc++",
    ],
)
def test_it_compiles_cleanly_with_no_function_used_and_with_all(awkward_header, compiler):
    folder = awkward_header.folder
    (folder / "unused.c").write_text('#include "model.h"\n#include "model.h"\nint main(void) { return 0; }\n')
    build(*compiler.split(), "-c", "unused.c", folder=folder)
    build(*compiler.split(), "-DCP_IMPLEMENTATION", "unused.c", "-o", "all", folder=folder)


def test_it_sits_beside_windows_h(awkward_header):
    (awkward_header.folder / "windows.c").write_text('#include <windows.h>\n#include "model.h"\n')
    build("i686-w64-mingw32-g++", "-xc++", "-fsyntax-only", "windows.c", folder=awkward_header.folder)


def test_it_makes_a_dll_that_exports_its_interface_alone(awkward_header):
    folder, compiler = awkward_header.folder, "i686-w64-mingw32-gcc"
    build(
        compiler,
        "-DCP_DLL",
        "-DCP_IMPLEMENTATION",
        "-shared",
        "-xc",
        "model.h",
        "-o",
        "model.dll",
        "-Wl,--output-def,model.def",
        folder=folder,
    )
    build(
        compiler,
        "-DCP_DLL",
        Path(__file__).with_name("driver.c"),
        "model.dll",
        "-o",
        "driver.exe",
        folder=folder,
    )
    exported = re.findall(r"(\w+) @", (folder / "model.def").read_text())
    assert set(exported) == set(re.findall(r"CP_API .*?(cp_\w+)\(", (folder / "model.h").read_text()))


def test_it_allocates_nothing_and_has_no_variable_outside_a_function(awkward_header):
    code = re.sub(r"/\*.*?\*/", "", strategy_header(awkward_header.model), flags=re.S)
    assert not re.findall(r"\b(?:m|c|re)alloc\b|\bstatic (?!const|inline)", code)


def test_names_come_back_as_they_went_in(awkward_header):
    items, labels = awkward_header.items, [label for _, label in awkward_header.labels]
    lines = [
        *(f"item {n}" for n in range(-1, len(items) + 1)),
        *(f"label {n}" for n in range(len(labels) + 1)),
    ]
    names = [bytes(map(int, answer)).decode() for answer in awkward_header.run(lines)]
    assert names == ["", *items, "", *labels, ""]
    assert set(AWKWARD_NAMES) < set(names)


def test_export_writes_a_users_model(command, tmp_path):
    awkward_model().save(tmp_path / "model")
    outcome = command("export", "--model", tmp_path / "model", "--out", tmp_path / "new" / "model.h")
    assert outcome.status == 0
    assert (tmp_path / "new" / "model.h").read_text() == strategy_header(cp.load_model(tmp_path / "model"))


def test_export_does_not_write_over_its_model(command, tmp_path):
    awkward_model().save(tmp_path / "model")
    assert command("export", "--model", tmp_path / "model", "--out", tmp_path / "model").status == 2
    assert cp.load_model(tmp_path / "model").catalog.horizon == 40
