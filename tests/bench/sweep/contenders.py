"""Runs each contender in a process of its own, which is stopped outside its turns.

A library's idle threads spin for up to 0.2 s, and would take the cores from the next contender.
The requests are lines:

    start ROW N M DTYPE RESULT_FILE [NAME DTYPE FILE]...   make one call and save a sample of it
    time SECONDS                                           the best seconds of that call
    peak                                                   its bytes beyond the result (ndx only)
    forget                                                 drop the inputs that were loaded
"""

import contextlib
import ctypes
import os
import signal
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from . import python_contender
from .agreement import HALVES, Result, agree
from .inputs import Inputs
from .python_contender import PEERS
from .table import ROWS
from .table.row import Row

PR_SET_PDEATHSIG = 1
KEPT_INPUT_BYTES = 600e6


class Failure(Exception):
    """A case gave no ratio. The sweep goes on, and fails at its end."""


class Contender:
    def __init__(self, name: str, program: Path) -> None:
        self.name = name
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:  # A stopped process would not notice that its parent is gone.
                ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
                if name in PEERS:
                    python_contender.serve(name, open(its_input), open(its_output, "w"))
                else:
                    os.dup2(its_input, 0)
                    os.dup2(its_output, 1)
                    os.execv(program, [program])
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(1)
        os.close(its_input)
        os.close(its_output)
        self.requests, self.replies = open(requests, "w"), open(replies)

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        os.kill(self.pid, signal.SIGCONT)
        try:
            yield
        finally:
            os.kill(self.pid, signal.SIGSTOP)
            os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def ask(self, *words: object) -> str | None:
        """None if the contender lacks the operation."""
        with self.turn():
            print(*(f'"{word}"' if isinstance(word, Path) else word for word in words),
                  file=self.requests, flush=True)
            status, _, text = self.replies.readline().strip().partition(" ")
        if not status:
            raise SystemExit(f"{self.name} ended on the request {words}")
        if status == "failed":
            raise Failure(f"{self.name}: {text}")
        return text if status == "done" else None

    def close(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)


@dataclass
class Case:
    row: Row
    dtype: str
    size: str
    seconds: dict[str, float] = field(default_factory=dict)  # each contender's best
    peak: int | None = None  # ndx's bytes beyond the inputs and the result

    @property
    def title(self) -> str:
        return f"{self.row.title}, {self.dtype}, {self.size}"

    @property
    def best_peer(self) -> str:
        return min(self.seconds.keys() - {"ndx"}, key=self.seconds.__getitem__)

    @property
    def ratio(self) -> float:
        return self.seconds[self.best_peer] / self.seconds["ndx"]


class Arena:
    def __init__(self, program: Path, folder: Path) -> None:
        (folder / "inputs").mkdir()
        self.inputs, self.result_file = Inputs(folder / "inputs"), folder / "result.npy"
        self.ours = Contender("ndx", program)
        self.peers = [Contender(peer, program) for peer in PEERS]

    def close(self) -> None:
        for contender in (self.ours, *self.peers):
            contender.close()

    def start(self, case: Case) -> list[Contender]:
        """Returns those who can do the case, once their results agree."""
        if self.inputs.bytes() > KEPT_INPUT_BYTES:
            self.inputs.clear()
            for contender in (self.ours, *self.peers):
                contender.ask("forget")
        n, m = case.row.sizes[case.size]
        request = ["start", ROWS.index(case.row), n, m, case.dtype, self.result_file,
                   *(word for file in self.inputs.files(case.row, case.dtype, n, m)
                     for word in file)]
        able = [peer for peer in self.peers
                if python_contender.spelling(peer.name, case.row, case.dtype)]
        results = {contender: Result(tuple(np.load(f"{self.result_file}.shape")),
                                     np.load(self.result_file))
                   for contender in (self.ours, *able) if contender.ask(*request) is not None}
        ours = results.pop(self.ours)
        if not results:
            raise Failure("no peer can do it")
        others = [peer.name for peer, theirs in results.items()
                  if not agree(case.row.compare, case.dtype, ours, theirs)]
        # NumPy rounds each partial sum to float16, so there one peer's agreement is enough.
        if others and (case.dtype not in HALVES or len(others) == len(results)):
            raise Failure(f"ndx disagrees with {' and '.join(others)}")
        return [self.ours, *results]

    def measure(self, case: Case, rounds: int, seconds: float, with_peak: bool) -> None:
        """Later rounds leave out the peers that are far behind the best one."""
        contenders = self.start(case)
        for _ in range(rounds):
            for contender in contenders:
                best = float(contender.ask("time", seconds))
                case.seconds[contender.name] = min(best, case.seconds.get(contender.name, best))
            contenders = [contender for contender in contenders if contender is self.ours
                          or case.seconds[contender.name] < 2 * case.seconds[case.best_peer]]
        if with_peak:
            case.peak = int(self.ours.ask("peak"))
