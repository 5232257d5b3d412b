"""A digest of the rules, and of the code that applies them. Games are labelled again when it changes."""

import re
from functools import cache
from hashlib import blake2b
from pathlib import Path

PACKAGE = Path(__file__).parents[1]

_ROOT = "library/labelling.py"
_DATA = "broodwar/data/*.toml", "library/maps.toml"
_IMPORT = re.compile(
    r"^ *(?:from|import) counterplay\.((?:broodwar|library|strategy)[\w.]*)(?: import (\([^)]*\)|.*))?", re.M
)
_LONG_STRING = r'"""(?:[^"]++|"(?!""))*+"""'
_SHORT_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*'"""
# A docstring, a comment, or any other string. That one is kept: a `#` in it starts no comment.
_REMARK_OR_STRING = re.compile(rf"\n *{_LONG_STRING}(?=\n)|#.*|({_LONG_STRING}|{_SHORT_STRING})")


@cache
def rules_revision() -> str:
    digest = blake2b(digest_size=8)
    for text in sorted(rule_sources().values()):
        digest.update(text.encode())
    return digest.hexdigest()


def rule_sources() -> dict[Path, str]:
    """The game's data, the module that labels, and all that it imports: without comments and docstrings."""
    files = [PACKAGE / _ROOT, *(file for pattern in _DATA for file in PACKAGE.glob(pattern))]
    sources = {}
    for file in files:  # It grows on the way.
        sources[file] = text = without_remarks(file.read_text("utf-8"))
        for module, names in _IMPORT.findall(text):
            files += _imported(PACKAGE.joinpath(*module.split(".")), names) - set(files)
    return sources


def without_remarks(source: str) -> str:
    """Python or TOML, less its comments, docstrings and empty lines."""
    code = _REMARK_OR_STRING.sub(lambda found: found[1] or "", f"\n{source}\n")
    return "\n".join(filter(None, map(str.rstrip, code.split("\n"))))


def _imported(module: Path, names: str) -> set[Path]:
    if not module.is_dir():
        return {module.with_suffix(".py")}
    # Each name is a module of that folder, or else comes from the folder itself. `Side` is not `side.py`.
    inner = {file.stem: file for file in module.glob("*.py")}
    return {inner.get(name, inner["__init__"]) for name in re.findall(r"(?<!as )\b(?!as\b)\w+", names or "_")}
