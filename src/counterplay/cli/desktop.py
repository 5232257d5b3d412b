"""`counterplay.exe`: what a double click starts. It has no terminal in which to print."""

import ctypes
import io
import os
import sys
import traceback
from contextlib import redirect_stderr
from pathlib import Path
from typing import NoReturn

from counterplay.cli import run

_ERROR_ICON = 0x10
_MOST_CHARACTERS = 1500


def main() -> NoReturn:
    """Open the app. Folders that were dropped on the icon are followed, and a command is run as it is."""
    given = sys.argv[1:]
    is_command = given and not given[0].startswith("-") and not Path(given[0]).is_absolute()
    arguments = given if is_command else ["app", *given]
    sys.stdout = sys.stdout or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    if sys.stderr:  # Another program has started this one, and reads what it says.
        sys.exit(run(arguments))
    with redirect_stderr(io.StringIO()) as complaints:
        try:
            status = run(arguments)
        except Exception:
            status = 1
            traceback.print_exc()
    if status and sys.platform == "win32":
        message = complaints.getvalue()[-_MOST_CHARACTERS:]
        ctypes.windll.user32.MessageBoxW(None, message, "counterplay", _ERROR_ICON)
    sys.exit(status)
