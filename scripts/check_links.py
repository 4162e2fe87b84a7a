#!/usr/bin/env python3
"""Checks that the manual's relative links and anchors resolve, that each page is linked from
another, and that the pages which the code names exist.

usage: check_links.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import manual

CODE = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\((?![a-z]+:)([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
PAGE_NAME = re.compile(r"\bdocs/[\w/-]+\.md\b")


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = HEADING.findall(manual.prose(page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def problems(root: Path) -> Iterator[str]:
    unlinked = set(manual.pages(root)) - {root / "README.md"}
    for page in manual.pages(root):
        text = CODE.sub("", manual.prose(page.read_text()))
        for link in LINK.finditer(text):
            place = f"{page.relative_to(root)}:{manual.line_at(text, link.start())}"
            path, _, anchor = link[1].partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists():
                yield f"{place}: there is no {path}"
            elif anchor and (target.suffix != ".md" or anchor not in anchors(target)):
                yield f"{place}: {target.name} has no heading #{anchor}"
            if target != page:
                unlinked.discard(target)
    for page in sorted(unlinked):
        yield f"{page.relative_to(root)}: no other page links to it"
    for source, text in manual.sources(root).items():
        for name in PAGE_NAME.finditer(text):
            if not (root / name[0]).exists():
                line = manual.line_at(text, name.start())
                yield f"{source.relative_to(root)}:{line}: there is no {name[0]}"


def main() -> int:
    found = list(problems(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else manual.ROOT))
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
