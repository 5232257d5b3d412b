"""Run the manual's examples, and write what they really print into its pages. Run it after any retraining.

It takes the `console` and `pycon` blocks. To add an example, write its command or its Python, and run this.
A command's output is shown whole, unless you leave parts out with `...`:

- As a paragraph's last line, it cuts that paragraph to as many lines as are shown.
- As a paragraph of its own, it skips whole paragraphs. The next one is found by its first two words.
"""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from counterplay import cli

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MORE = "..."
COLUMNS = 110


def with_real_output(page: str) -> str:
    """Each page starts afresh, in a home folder that holds only `examples`."""
    names: dict[str, object] = {}

    def rewritten(block: re.Match[str]) -> str:
        language, shown = block.groups()
        real = _console(shown) if language == "console" else _python(shown, names)
        return f"```{language}\n{real.replace(str(Path.cwd()), '~')}```"

    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        patch("platformdirs.user_data_path", return_value=Path(folder, ".local/share/counterplay").resolve()),
        patch("counterplay.cli.terminal._PIPE_WIDTH", COLUMNS),
    ):
        shutil.copytree(ROOT / "examples", "examples")
        return BLOCK.sub(rewritten, page)


def _console(block: str) -> str:
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    return "".join(f"$ {line}\n{abridged(_printed_by(line), like=shown)}" for line, shown in examples)


def _printed_by(line: str) -> str:
    program, *arguments = shlex.split(line)
    if program != "counterplay":
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.check_output(line, shell=True, text=True, env=os.environ | {"PATH": path})
    with redirect_stdout(io.StringIO()) as out:
        if status := cli.run(arguments):
            raise RuntimeError(f"`{line}` ended with status {status}")
    return out.getvalue()


def abridged(printed: str, like: str) -> str:
    """What was printed, with the same parts left out as in `like`."""
    if MORE not in like.splitlines():
        return printed
    left, kept = _paragraphs(printed), []
    for shown in _paragraphs(like):
        if shown == [MORE]:
            kept.append(shown)
            continue
        while left and kept[-1:] == [[MORE]] and left[0][0].split()[:2] != shown[0].split()[:2]:
            del left[0]
        if not left:
            raise RuntimeError(f"nothing was printed that could stand for `{shown[0]}`")
        real = left.pop(0)
        kept.append([*real[: len(shown) - 1], MORE] if shown[-1] == MORE else real)
    if left and kept[-1][-1] != MORE:
        kept.append([MORE])
    return "\n\n".join("\n".join(paragraph) for paragraph in kept) + "\n"


def _paragraphs(text: str) -> list[list[str]]:
    return [paragraph.splitlines() for paragraph in re.split(r"\n\n+", text.strip("\n"))]


def _python(block: str, names: dict[str, object]) -> str:
    written = []
    for example in doctest.DocTestParser().get_examples(block):
        with redirect_stdout(io.StringIO()) as out:
            exec(compile(example.source, "<manual>", "single"), names)
        written += [">>> ", "\n... ".join(example.source.splitlines()), "\n", out.getvalue()]
    return "".join(written)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or PAGES):
        before = path.read_text("utf-8")
        if (after := with_real_output(before)) != before:
            path.write_text(after, "utf-8")
            print(f"Rewrote {path}")
