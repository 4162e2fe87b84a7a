"""The pages of the manual and their blocks, for the scripts that check them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("CMakeLists.txt", ".ci", "api", "backends", "config", "core", "plugins", "scripts",
           "tests", "docs/examples")
FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    line: int  # of the opening fence
    language: str
    mark: str  # what follows the language
    text: str


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted((root / "docs").rglob("*.md"))]


def sources(root: Path) -> dict[Path, str]:
    """The text of every file that is no page."""
    paths = [path for name in SOURCES for path in (root / name, *sorted((root / name).rglob("*")))]
    return {path: path.read_text(errors="replace") for path in paths
            if path.is_file() and path.suffix != ".pyc"}


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def blocks(text: str) -> list[Block]:
    found = []
    for fence in FENCE.finditer(text):
        indent, info, body = fence.groups()
        language, _, mark = info.partition(" ")
        body = re.sub(f"^{indent}", "", body, flags=re.MULTILINE)
        found.append(Block(line_at(text, fence.start()), language, mark, body))
    return found


def prose(text: str) -> str:
    """The page with empty lines in place of its blocks."""
    return FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), text)
