"""The peers' side of gpu.py, which runs it as PEER gpu|cpu SIDE CASE... It prints as gpu.cpp does.

Without a GPU, NumPy stands in for CuPy.
"""

import sys
import time
from types import SimpleNamespace as Library


def torch_library(is_on_gpu):
    import torch
    torch.set_default_device("cuda" if is_on_gpu else "cpu")
    return Library(
        xp=torch, cast=lambda x, name: x.to(getattr(torch, name)), copy=torch.clone,
        packed=torch.Tensor.contiguous, sort=lambda x: torch.sort(x).values,
        softmax=lambda x: torch.softmax(x, 1), compile=torch.compile,
        grad=lambda loss: torch.func.grad(loss, (0, 1)),
        wait=lambda _: torch.cuda.synchronize() if is_on_gpu else None)


def cupy_library(is_on_gpu):
    xp = __import__("cupy" if is_on_gpu else "numpy")
    return Library(xp=xp, cast=lambda x, name: x.astype(name), copy=xp.copy,
                   packed=xp.ascontiguousarray, sort=xp.sort,
                   wait=lambda _: xp.cuda.Device().synchronize() if is_on_gpu else None)


def jax_library(is_on_gpu):
    import jax
    jax.config.update("jax_platforms", "cuda" if is_on_gpu else "cpu")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "float32")  # no TF32, as with the others
    return Library(xp=jax.numpy, cast=lambda x, name: x.astype(name), softmax=jax.nn.softmax,
                   compile=jax.jit, grad=lambda loss: jax.grad(loss, (0, 1)),
                   wait=jax.block_until_ready)


def cases_of(lib, side):
    """Each is a function and its arguments."""
    xp, half, width = lib.xp, side // 2, side // 8

    def wave(shape, pace):
        i = xp.arange(shape[0] * (shape[1] if len(shape) > 1 else 1), dtype=xp.float64)
        return lib.cast(xp.sin(i * i % 1000003 * pace), "float32").reshape(shape)

    def training(first, second, x, target):
        def loss(first, second):
            return xp.mean((xp.clip(x @ first, 0, None) @ second - target) ** 2)
        of_first, of_second = lib.grad(loss)(first, second)
        return (first - 0.1 * of_first) + (second - 0.1 * of_second)

    a, b, row, few = wave((side, side), 1), wave((side, side), 2), wave((side,), 3), wave((16,), 1)
    square = wave((half, half), 1) + xp.eye(half, dtype=xp.float32) * half
    definite = square + square.T
    halves = lib.cast(a, "bfloat16") if hasattr(lib, "compile") else None
    return {
        "copy": (lambda a: lib.copy(a), a),
        "add": (xp.add, a, b),
        "add_row": (xp.add, a, row),
        "exp": (xp.exp, a),
        "transpose": (lambda a: lib.packed(a.T), a),
        "sum": (xp.sum, a),
        "sum_rows": (xp.sum, a, 1),
        "sum_columns": (xp.sum, a, 0),
        "max_rows": (xp.amax, a, 1),
        "variance": (lambda a: a.var(1, unbiased=False) if hasattr(a, "to") else a.var(1), a),
        "cumsum": (xp.cumsum, a, 1),
        "take_rows": (lambda a, picks: a[picks], a, xp.arange(side) * 1543 % side),
        "concatenate": (xp.concatenate, (a, b), 1),
        "sort": (lambda a: lib.sort(a.ravel()), a),
        "sort_rows": (lambda a: lib.sort(a), a),
        "matmul": (xp.matmul, a, b),
        "matmul_bfloat16": (xp.matmul, halves, halves),
        "solve": (xp.linalg.solve, square, definite),
        "cholesky": (xp.linalg.cholesky, definite),
        "qr": (lambda x: xp.linalg.qr(x)[0], square),
        "eigh": (lambda x: xp.linalg.eigh(x)[0], definite),
        "small_add": (xp.add, few, few),
        "small_sum": (xp.sum, few),
        "formula": (lambda a, b, row: xp.tanh(a * b + row) * xp.exp(-a * a), a, b, row),
        "stencil": (lambda a: 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]), a),
        "softmax": (lambda a: lib.softmax(a), a),
        "training": (training, wave((width, width), 3) / width, wave((width, width), 4) / width,
                     wave((side, width), 1), wave((side, width), 2)),
    }


def seconds_per_call(lib, function, arguments, calls):
    lib.wait(arguments)
    start = time.perf_counter()
    for _ in range(calls):
        result = function(*arguments)
    lib.wait(result)
    return (time.perf_counter() - start) / calls


def main(peer, place, side, *names):
    make = {"PyTorch": torch_library, "torch.compile": torch_library, "CuPy": cupy_library,
            "jax.jit": jax_library}[peer]
    lib = make(place == "gpu")
    cases = cases_of(lib, int(side))
    for name in names:
        function, *arguments = cases[name]
        if peer in ("torch.compile", "jax.jit"):
            function = lib.compile(function)
        first, rough = (seconds_per_call(lib, function, arguments, 1) for _ in range(2))
        best = min(rough, *(seconds_per_call(lib, function, arguments, int(0.02 / rough) + 1)
                            for _ in range(5)))
        print(name, first, best, float(abs(lib.cast(function(*arguments), "float64")).sum()))


if __name__ == "__main__":
    main(*sys.argv[1:])
