"""Build the Windows folder, and run the main jobs and every screen of the app from it.

Outside Windows it uses Wine, which shows nothing about SmartScreen, virus scanners or OneDrive.
Debian's packages for it are wine, wine64 and gcc-mingw-w64-x86-64.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from build_windows import build
from installed import check_app, check_commands, forget_python_settings

WINE = [] if sys.platform == "win32" else ["wine"]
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


if __name__ == "__main__":
    forget_python_settings()
    with tempfile.TemporaryDirectory(prefix="내 문서 ", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        build(programs := home / "counterplay")
        (folder := home / "리플레이 [1]").mkdir()
        try:
            if WINE:
                prepare_wine(home, programs / "python")
            python, commands = programs / "python" / "python.exe", programs / "counterplay-cli.exe"
            check_commands([*WINE, python], [*WINE, commands], folder)
            check_app([*WINE, programs / "counterplay.exe"], folder)
        finally:
            if WINE and os.environ.get("WINEPREFIX") == str(home / "wine"):
                subprocess.run(["wineserver", "--kill"], check=False)  # Only this prefix's programs.
