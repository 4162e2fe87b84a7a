"""The entries of NumPy with SciPy, PyTorch and numexpr. They answer as contender.cpp does."""

import shlex
import timeit
import warnings
from typing import Any, TextIO

import numexpr
import numpy as np
import scipy.fft
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.sparse
import scipy.special
import torch

from .table import ROWS
from .table.row import Row, parts

PEERS = ("NumPy", "PyTorch", "numexpr")
NUMEXPR_DTYPES = ("bool", "int32", "int64", "float32", "float64", "complex128")


def spelling(peer: str, row: Row, dtype: str) -> str:
    """Empty if the peer lacks the operation or the dtype."""
    if peer == "NumPy":
        return "" if dtype == "bfloat16" else row.numpy
    if peer == "PyTorch":
        return row.torch
    if not row.numexpr or dtype not in NUMEXPR_DTYPES:
        return ""
    names = ", ".join(f"'{name}': {name}" for name, _, _ in row.inputs())
    return f"names = {{{names}}} ;; numexpr.evaluate('{row.numexpr}', names)"


def as_array(result: Any) -> np.ndarray:
    """Of a list only the last counts, and of a sparse matrix its values."""
    if isinstance(result, (list, tuple)):
        result = result[-1]
    if scipy.sparse.issparse(result):
        return result.tocsr().sorted_indices().data
    if isinstance(result, torch.Tensor):
        return (result.float() if result.dtype == torch.bfloat16 else result).numpy(force=True)
    return np.asarray(result)


class Contender:
    def __init__(self, peer: str) -> None:
        self.peer = peer
        self.loaded: dict[str, Any] = {}
        self.timer = timeit.Timer()

    def input(self, name: str, dtype: str, path: str) -> Any:
        is_torch = self.peer == "PyTorch"
        if path not in self.loaded:
            values = np.load(path)
            self.loaded[path] = (torch.from_numpy(values).to(getattr(torch, dtype), copy=True)
                                 if is_torch else values)
        values = self.loaded[path]
        return values if name != "w" else values.clone() if is_torch else values.copy("K")

    def start(self, number: str, n: str, m: str, dtype: str, path: str, *inputs: str) -> str:
        setup, statements, result = parts(spelling(self.peer, ROWS[int(number)], dtype))
        names = {"np": np, "scipy": scipy, "torch": torch, "numexpr": numexpr, "n": int(n),
                 "m": int(m), "timeit": timeit, "rng": np.random.default_rng(1),
                 "dtype": getattr(torch if self.peer == "PyTorch" else np, dtype)}
        names |= {inputs[k]: self.input(*inputs[k:k + 3]) for k in range(0, len(inputs), 3)}
        exec(setup, names)
        exec("\n".join(statements), names)
        values = as_array(eval(result, names))
        np.save(path, values.flat[::values.size // 4096 | 1])
        with open(path + ".shape", "wb") as file:
            np.save(file, np.array(values.shape, np.int64))
        # The timed code has variables of its own, which `w += b` needs to find set.
        self.timer = timeit.Timer("\n".join([*statements, result]),
                                  "w = globals().get('w')", globals=names)
        return ""

    def time(self, seconds: str) -> str:
        left, best, batch = float(seconds), 1e9, 1
        while left > 0:
            taken = self.timer.timeit(batch)
            best, left = min(best, taken / batch), left - taken
            batch *= 2 if taken < 1e-4 else 1
        return str(best)

    def forget(self) -> str:
        self.loaded.clear()
        return ""


def serve(peer: str, requests: TextIO, replies: TextIO) -> None:
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    torch.manual_seed(1)
    contender = Contender(peer)
    for line in requests:
        verb, *arguments = shlex.split(line)
        try:
            reply = "done " + getattr(contender, verb)(*arguments)
        except NotImplementedError:  # for this dtype
            reply = "lacking"
        except Exception as error:
            reply = f"failed {error!r}"
        print(reply, file=replies, flush=True)
