"""Each `python` block of the manual runs, and prints the `text` block after it."""

import sys
from pathlib import Path

import pytest

from support import run_python

sys.path.append(str(Path(__file__).parents[2] / "scripts"))
import manual  # noqa: E402

EXAMPLES = {f"{page.name}:{block.line}": (block, after)
            for page in manual.pages(manual.ROOT) for blocks in [manual.blocks(page.read_text())]
            for block, after in zip(blocks, [*blocks[1:], None]) if block.language == "python"}


def test_there_are_some():
    assert {name.split(":")[0] for name in EXAMPLES} >= {"README.md", "guide.md", "python.md"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, tmp_path, monkeypatch):
    block, after = EXAMPLES[name]
    monkeypatch.chdir(tmp_path)
    assert after is not None and after.language == "text"
    assert run_python(block.text) == after.text.strip()
