"""Build the Windows folder, and run the main jobs and every screen of the app from it.

Outside Windows it uses Wine, which shows nothing about SmartScreen, virus scanners or OneDrive.
Debian's packages for it are wine, wine64 and gcc-mingw-w64-x86-64.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from build_windows import CHECKOUT, build

WINE = [] if sys.platform == "win32" else ["wine"]
PATIENCE_SECONDS = 600
NAME = "여우 é"
# Each command, and something that it prints.
COMMANDS = {
    ("builds", f"{NAME}.rep"): "Spawning Pool",
    ("predict", "--matchup", "ZvT", "lair@3:30", "--json"): "plan",
    ("review", f"{NAME}.rep", "--json"): "moments",
    ("ingest", "*.rep", "--library", NAME, "--jobs", "2"): "Added 1 game",
    ("search", "--library", NAME, "--json"): json.dumps(NAME)[1:-1],
    ("export", "--out", f"{NAME}.h"): "",
}
# Each screen, and something that it shows of the made-up games.
SCREENS = {
    "": "These games are made up",
    "search?words=2+hatch+muta": "Example Zerg",
    "players": "Example Protoss",
    "opponent?name=Example+Zerg": "His usual build",
    "game": "against his own wins",
    "pad?matchup=ZvT&seen=lair@3:10": "hatch muta",
    "drill": "What does he go into?",
    "caster": "Cast it",
    "overlay": "stage",
}
# Extensions that are written in Rust need this function, and Wine 8 lacks it.
PROCESS_PRNG = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE to, SIZE_T size) { return SystemFunction036(to, size); }
"""


def prepare_wine(home: Path, python: Path) -> None:
    native = "ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b"  # Wine's own lack what NumPy calls.
    os.environ["WINEDLLOVERRIDES"] = f"{native};winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d"
    os.environ |= {"WINEPREFIX": str(home / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, stderr=subprocess.DEVNULL)
    subprocess.run(["wineserver", "--wait"], check=True)
    # Or each command would wait for Wine to start again.
    subprocess.run(["wineserver", "--persistent"], check=True)
    subprocess.run(["wine", "wineboot"], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    compiler = "x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-o", python / "bcryptprimitives.dll"
    subprocess.run([*compiler, "-ladvapi32"], input=PROCESS_PRNG, text=True, check=True)
    (python / "DLLs" / "_wmi.pyd").unlink()  # Or `platform` calls a function that Wine 8 lacks.


def check_commands(programs: Path, folder: Path) -> None:
    shutil.copy(CHECKOUT / "examples" / "zvt.rep", folder / f"{NAME}.rep")
    for arguments, wanted in COMMANDS.items():
        command = [*WINE, programs / "counterplay-cli.exe", *arguments]
        done = subprocess.run(
            command, cwd=folder, input="", capture_output=True, errors="replace", timeout=PATIENCE_SECONDS
        )
        expect(done.returncode == 0 and wanted in done.stdout, " ".join(arguments), done.stdout + done.stderr)


def check_app(programs: Path, folder: Path) -> None:
    (replays := folder / "replays").mkdir()
    start = [*WINE, programs / "counterplay.exe", "--no-browser", "--port=0", "--library=app"]
    pipes = {"cwd": folder, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(start, text=True, **pipes) as app:
        try:
            address = next(line.strip() for line in app.stdout if line.startswith("http"))

            def ask(path: str, form: bytes | None = None) -> str:
                return (
                    build_opener(ProxyHandler({}))
                    .open(address + path, form, PATIENCE_SECONDS)
                    .read()
                    .decode()
                )

            ask("made-up", b"")
            for path, wanted in SCREENS.items():
                expect(wanted in (page := ask(path)), f"the screen /{path}", page[-2000:])
            second = subprocess.run(
                [*start, replays.name], text=True, timeout=PATIENCE_SECONDS, **pipes
            ).stdout
            expect(address in second, "a second start opens the first app", second)
            for games, source in enumerate(sorted((CHECKOUT / "examples").glob("*.rep")), 1):
                time.sleep(2)  # So that it is the watch that finds the file.
                shutil.copy(source, replays)
                deadline = time.monotonic() + PATIENCE_SECONDS
                while json.loads(ask("status"))["games"] < games and time.monotonic() < deadline:
                    time.sleep(0.1)
                expect(time.monotonic() < deadline, "a saved replay is taken in", ask("")[-2000:])
            ask("quit", b"")
            expect(app.wait(PATIENCE_SECONDS) == 0, "Quit ends the app", app.stdout.read())
        finally:
            app.kill()


def expect(holds: bool, what: str, output: str) -> None:
    print(f"{time.monotonic() - STARTED:4.0f} s  {'ok' if holds else 'FAILED'}  {what}", flush=True)
    if not holds:
        sys.exit(output)


if __name__ == "__main__":
    STARTED = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="내 문서 ", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        build(programs := home / "counterplay")
        try:
            if WINE:
                prepare_wine(home, programs / "python")
            check_commands(programs, home)
            check_app(programs, home)
        finally:
            if WINE and os.environ.get("WINEPREFIX") == str(home / "wine"):
                subprocess.run(["wineserver", "--kill"], check=False)  # Only this prefix's programs.
