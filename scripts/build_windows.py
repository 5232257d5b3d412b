"""Build a folder with `counterplay.exe`, for people without Python. It needs `pip install ".[windows]"`.

The folder holds an ordinary Python with counterplay installed, as Numba must be able to read the source.
On Windows that is a copy of the Python that runs this. Elsewhere it is conda-forge's, by `micromamba`.
"""

import argparse
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[1]
UNUSED = shutil.ignore_patterns(
    *(
        "*.pdb",
        "*.lib",
        "__pycache__",
        "site-packages",
        "Scripts",
        "Tools",
        "Doc",
        "include",
        "libs",
        "share",
    ),
    *("conda-meta", "test", "idlelib", "ensurepip", "tkinter", "turtledemo", "_tkinter.pyd", "tcl*", "tk8*"),
)
# Each program: distlib's launcher, as pip uses it; the Python that it starts; and the module that is run.
PROGRAMS = {
    "counterplay.exe": ("w64.exe", "pythonw.exe", "counterplay.cli.desktop"),
    "counterplay-cli.exe": ("t64.exe", "python.exe", "counterplay.cli"),
}
READ_ME = """Double-click counterplay.exe. The app opens in your browser, and "Quit" there ends it.
The first start prepares it for your computer, which takes about a minute.

counterplay-cli.exe has the commands, for a terminal. Keep both beside the folder "python".
Your games are kept in %LOCALAPPDATA%\\counterplay, so a new release can simply replace this folder.
"""


def windows_python(scratch: Path) -> Path:
    if sys.platform == "win32":
        return Path(sys.base_prefix)
    if not shutil.which("micromamba"):
        sys.exit("outside Windows this needs micromamba, or a Windows Python's folder as --python")
    options = "--yes", "--quiet", "--platform=win-64", "--channel=conda-forge", "--override-channels"
    without_pip = os.environ | {"MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false"}
    create = "micromamba", "create", *options, "--prefix", scratch / "python", "python=3.12"
    subprocess.run(create, env=without_pip, check=True)
    return scratch / "python"


def install(python: Path) -> None:
    [minor] = (
        found[1] for each in python.iterdir() if (found := re.fullmatch(r"python3(\d+)\.dll", each.name))
    )
    packages = python / "Lib" / "site-packages"
    target = "--python-platform=x86_64-pc-windows-msvc", f"--python-version=3.{minor}", "--target", packages
    uv = sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable
    subprocess.run([*uv, *target, "--link-mode=copy", "--refresh-package=counterplay", CHECKOUT], check=True)
    for unused in packages / "bin", packages / "pyarrow" / "include", *packages.glob("*/**/tests"):
        shutil.rmtree(unused, ignore_errors=True)
    next(packages.glob("counterplay-*.dist-info")).joinpath("direct_url.json").unlink()  # The builder's path.


def program(launcher: str, python: str, module: str) -> bytes:
    """A launcher runs the zip at its own end, with the Python that the line before that names."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr(
            "__main__.py", f"from {module} import main\n\nif __name__ == '__main__':\n    main()\n"
        )
    line = f"#!<launcher_dir>\\python\\{python} -I\r\n"
    return resources.files("distlib").joinpath(launcher).read_bytes() + line.encode() + script.getvalue()


def build(folder: Path, python: Path | None = None) -> None:
    with TemporaryDirectory() as scratch:
        shutil.copytree(python or windows_python(Path(scratch)), folder / "python", ignore=UNUSED)
    install(folder / "python")
    for name, parts in PROGRAMS.items():
        (folder / name).write_bytes(program(*parts))
    (folder / "Read me.txt").write_text(READ_ME, newline="\r\n")
    shutil.copyfile(CHECKOUT / "LICENSE", folder / "LICENSE.txt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=CHECKOUT / "dist" / "counterplay")
    parser.add_argument("--python", type=Path, help="the folder of a 64-bit Windows Python to use")
    options = parser.parse_args()
    if options.out.exists() and any(options.out.iterdir()):
        parser.error(f"{options.out} is not empty: remove it, or name another folder")
    build(options.out, options.python)
    print(options.out / "counterplay.exe")
