"""Install counterplay without extras, away from the checkout, and run both halves and the app from there.

Usage: python scripts/check_install.py [WHEEL or git+URL]. By default, pip builds a wheel of this checkout.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from installed import CHECKOUT, check_app, check_commands, expect, forget_python_settings, run

NEED_EXTRAS = {
    "train *.rep --from bundled --out model.safetensors": "train",
    "reproduce strategy --data . --out tables": "papers",
    "soccer duel --train --dribbler scripted --defenders defenders": "duel",
    "crawl http://127.0.0.1:0 --out downloads": "crawl",
    "ingest . --library other --cluster tcp://127.0.0.1:0": "cluster",
}


def check_extras_are_named(program: Path, folder: Path) -> None:
    for command, extra in NEED_EXTRAS.items():
        done = run([program], command, folder)
        expect(done.returncode == 1 and f'pip install ".[{extra}]"' in done.stderr, command, done.stderr)


if __name__ == "__main__":
    forget_python_settings()
    with tempfile.TemporaryDirectory(prefix="내 문서 ") as home:
        venv.create(Path(home, "venv"), with_pip=True)
        programs = Path(home, "venv", "Scripts" if os.name == "nt" else "bin")
        install = "-m", "pip", "install", "--quiet", "--no-compile", *(sys.argv[1:] or [CHECKOUT])
        subprocess.run([programs / "python", *install], check=True)
        (folder := Path(home, "리플레이 [1]")).mkdir()
        check_commands([programs / "python"], [programs / "counterplay"], folder)
        check_extras_are_named(programs / "counterplay", folder)
        check_app([programs / "counterplay", "app"], folder)
