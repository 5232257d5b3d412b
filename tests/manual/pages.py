"""The manual's pages, by their path or by their name in `docs`."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def text(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)
