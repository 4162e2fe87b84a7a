#!/usr/bin/env python3
"""Runs the commands of the manual, and compares their output with what it shows.

docs/development.md gives the forms of block. Each page has one shell, in a temporary folder that is
also its home and in which build/release is the build under test.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import manual

WILDCARD = "..."
NOT_COMMANDS = ("cmake", "cpp", "csv", "json", "python", "text")
INDENTED = re.compile(r"(?<=\n\n)(?: {4}|\t)\s*\S")
SECONDS_FOR_A_PAGE = 240


@dataclass(frozen=True)
class Step:
    line: int
    command: str
    output: list[str]


@dataclass(frozen=True)
class Project:
    root: Path
    build: Path
    compiler: str  # with its flags; it stands in for g++
    names: set[str]  # the variables and CMake options that its sources know


Problem = tuple[int, str]


def matches(expected: list[str], output: str) -> bool:
    """The wildcard stands for any text within a line or, alone, for any lines."""
    pattern = "".join(r"(?:.*\n)*?" if line == WILDCARD else
                      ".*".join(map(re.escape, line.split(WILDCARD))) + "\n" for line in expected)
    lines = "".join(line.rstrip() + "\n" for line in output.splitlines())
    return re.fullmatch(pattern, lines) is not None


def console_steps(block: manual.Block) -> list[Step]:
    steps: list[Step] = []
    for number, line in enumerate(block.text.splitlines(), block.line + 1):
        if line.startswith("$ "):
            steps.append(Step(number, line.removeprefix("$ "), []))
        else:
            steps[-1].output.append(line)
    return steps


def run(steps: list[Step], project: Project) -> Iterator[Problem]:
    """Stops at a command that fails, since later ones may need what it makes."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        (home / "build").mkdir(parents=True)
        (home / "build/release").symlink_to(project.build)
        outputs = [Path(folder, str(number)) for number in range(len(steps))]
        script = ["set -o pipefail", f'g++() {{ {project.compiler} "$@"; }}']
        for step, output in zip(steps, outputs):
            script.append(f"{{ {step.command}\n}} >{shlex.quote(str(output))} 2>&1 || exit")
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith(("NDX_", "XDG_", "DESTDIR"))}
        environment |= {"HOME": str(home), "PATH": f"{project.build}/bin:{os.environ['PATH']}"}
        shell = subprocess.run(["bash", "-c", "\n".join(script)], cwd=home, env=environment,
                               stdin=subprocess.DEVNULL, capture_output=True, text=True,
                               timeout=SECONDS_FOR_A_PAGE)
        printed = [output.read_text(errors="replace") for output in outputs if output.exists()]
    for number, (step, text) in enumerate(zip(steps, printed), 1):
        if shell.returncode != 0 and number == len(printed) and not shell.stderr:
            yield step.line, f"`{step.command}` gave status {shell.returncode}:\n{text}"
        elif not matches(step.output, text):
            yield step.line, f"`{step.command}` printed instead:\n{text}"
    if len(printed) < len(steps) and (shell.returncode == 0 or shell.stderr):
        yield steps[len(printed)].line, f"the shell did not get to run this\n{shell.stderr}"


def objections(command: str, project: Project) -> Iterator[str]:
    """What can be found wrong with a command without running it."""
    if subprocess.run(["bash", "-nc", command], capture_output=True).returncode != 0:
        yield "the shell cannot parse this"
        return
    for name in sorted(set(re.findall(r"NDX_\w+", command)) - project.names):
        yield f"nothing reads {name}"
    for part in re.split(r"&&|\|+|;", command.partition(" #")[0]):
        words = shlex.split(part)
        while words and re.match(r"\w+=", words[0]):
            del words[0]
        if words[:1] == ["ndx"]:
            # The program parses every option before it looks at --help.
            result = subprocess.run([project.build / "bin/ndx", *words[1:], "--help"],
                                    capture_output=True, text=True)
            if result.returncode != 0:
                yield result.stderr.strip()
        elif words and words[0].startswith(("scripts/", ".ci/")):
            yield from script_objections(words, project.root)


def script_objections(words: list[str], root: Path) -> Iterator[str]:
    program = root / words[0]
    if words[0] == "scripts/bench":
        name = words[1] if words[1:] and not words[1].startswith("-") else "arrays"
        program = root / f"tests/bench/{name}.py"
    if not program.is_file():
        yield f"there is no {program.relative_to(root)}"
        return
    known = re.findall(r"--[\w-]+", program.read_text())
    for word in words[1:]:
        if word.startswith("--") and word.partition("=")[0] not in known:
            yield f"{program.relative_to(root)} has no option {word}"


def problems(text: str, project: Project) -> Iterator[Problem]:
    prose = manual.prose(text)
    for indented in INDENTED.finditer(prose):
        yield manual.line_at(prose, indented.start()), "an indented block is not checked; fence it"
    steps: list[Step] = []
    for block in manual.blocks(text):
        if block.mark.startswith("file="):
            name = block.mark.removeprefix("file=")
            if text.count(name) < 2:
                yield block.line, f"nothing uses {name}"
            write = f"printf %s {shlex.quote(block.text)} >{shlex.quote(name)}"
            steps.append(Step(block.line, write, []))
        elif (block.language, block.mark) == ("console", "") and block.text.startswith("$ "):
            steps += console_steps(block)
        elif block.language == "sh" and re.fullmatch(r"not-run: \S.*", block.mark):
            for number, command in enumerate(block.text.splitlines(), block.line + 1):
                yield from ((number, reason) for reason in objections(command, project))
        elif block.language not in NOT_COMMANDS or block.mark or "\n$ " in "\n" + block.text:
            yield block.line, ("this block is not checked; mark it `console`, with `$ ` before each"
                               " command, or `sh not-run: REASON`, or as one of: "
                               + ", ".join(NOT_COMMANDS))
    yield from run(steps, project)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("pages", type=Path, nargs="*", help="by default all")
    parser.add_argument("--compiler", default="command g++", help="with the flags that link it")
    options = parser.parse_intermixed_args()
    names = {name for text in manual.sources(manual.ROOT).values()
             for name in re.findall(r"NDX_\w+", text)}
    project = Project(manual.ROOT, options.build.resolve(), options.compiler, names)
    count = 0
    for page in options.pages or manual.pages(manual.ROOT):
        for line, problem in problems(page.read_text(), project):
            print(f"{page}:{line}: {problem}")
            count += 1
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main())
