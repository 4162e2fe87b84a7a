"""Times an epoch of docs/examples/train.cpp beside the same program in NumPy, PyTorch and JAX.

usage: scripts/bench training

Each side runs three times, in turns and in processes of its own, and its best epoch is reported.
"""

import gzip
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

DATA = Path("/usr/share/datasets/fashion-mnist")
PIXELS, UNITS, CLASSES, BATCH, EPOCHS = 784, 128, 10, 128, 3

# A step, which takes the indices of a batch and returns its loss, and the scores of given images.
Network = tuple[Callable[[Any], float], Callable[[Any], Any]]


def examples(prefix: str) -> tuple[Any, Any]:
    def read(name: str, header: int) -> Any:
        data = gzip.decompress((DATA / f"{prefix}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=header)

    images = read("images-idx3", 16).reshape(-1, PIXELS).astype(np.float32) / 255
    return images, read("labels-idx1", 8).astype(np.int64)


def in_numpy(images: Any, labels: Any) -> Network:
    def layers(flat: Any) -> tuple[Any, ...]:
        first = flat[:(PIXELS + 1) * UNITS].reshape(-1, UNITS)
        second = flat[first.size:].reshape(-1, CLASSES)
        return first[:-1], first[-1], second[:-1], second[-1]

    flat, gradient, m, v = np.zeros((4, (PIXELS + 1) * UNITS + (UNITS + 1) * CLASSES), np.float32)
    (w1, b1, w2, b2), (dw1, db1, dw2, db2) = layers(flat), layers(gradient)
    for weights in (w1, w2):
        weights[:] = np.random.default_rng(1).normal(0, math.sqrt(2 / len(weights)), weights.shape)
    steps = 0

    def step(batch: Any) -> float:
        nonlocal steps, flat, m, v
        x, y, rows = images[batch], labels[batch], np.arange(len(batch))
        hidden = np.maximum(x @ w1 + b1, 0)
        scores = hidden @ w2 + b2
        error = np.exp(scores - scores.max(1, keepdims=True))
        error /= error.sum(1, keepdims=True)
        loss = -np.log(error[rows, y]).mean()
        error[rows, y] -= 1
        error /= len(batch)
        np.matmul(hidden.T, error, out=dw2)
        error.sum(0, out=db2)
        hidden_error = error @ w2.T * (hidden > 0)
        np.matmul(x.T, hidden_error, out=dw1)
        hidden_error.sum(0, out=db1)
        steps += 1
        m *= 0.9
        m += 0.1 * gradient
        v *= 0.999
        v += 0.001 * gradient * gradient
        flat -= 1e-3 * math.sqrt(1 - 0.999**steps) / (1 - 0.9**steps) * m / (np.sqrt(v) + 1e-8)
        return float(loss)

    return step, lambda x: np.maximum(x @ w1 + b1, 0) @ w2 + b2


def in_pytorch(images: Any, labels: Any) -> Network:
    import torch

    torch.manual_seed(1)
    x, y = torch.from_numpy(images), torch.from_numpy(labels)
    net = torch.nn.Sequential(torch.nn.Linear(PIXELS, UNITS), torch.nn.ReLU(),
                              torch.nn.Linear(UNITS, CLASSES))
    for layer in (net[0], net[2]):
        torch.nn.init.kaiming_normal_(layer.weight)
        torch.nn.init.zeros_(layer.bias)
    adam = torch.optim.Adam(net.parameters(), fused=True)

    def step(batch: Any) -> float:
        rows = torch.from_numpy(batch)
        loss = torch.nn.functional.cross_entropy(net(x.index_select(0, rows)), y[rows])
        adam.zero_grad()
        loss.backward()
        adam.step()
        return float(loss.item())

    return step, lambda given: net(torch.from_numpy(given)).detach().numpy()


def in_jax(images: Any, labels: Any) -> Network:
    import jax
    import jax.numpy as jnp

    random = np.random.default_rng(1)
    net = []
    for inputs, outputs in ((PIXELS, UNITS), (UNITS, CLASSES)):
        net += [jnp.asarray(random.normal(0, math.sqrt(2 / inputs), (inputs, outputs)), "float32"),
                jnp.zeros(outputs, "float32")]
    state = (net, *(jax.tree.map(jnp.zeros_like, net) for _ in "mv"))
    data, steps = jax.device_put((images, labels)), 0

    def scores(net: Any, x: Any) -> Any:
        return jax.nn.relu(x @ net[0] + net[1]) @ net[2] + net[3]

    def cross_entropy(net: Any, x: Any, y: Any) -> Any:
        return -jax.nn.log_softmax(scores(net, x))[jnp.arange(len(y)), y].mean()

    def descend(state: Any, data: Any, batch: Any, rate: Any) -> Any:
        net, m, v = state
        loss, gradient = jax.value_and_grad(cross_entropy)(net, data[0][batch], data[1][batch])
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, gradient)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, gradient)
        net = jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), net, m, v)
        return (net, m, v), loss

    jitted = jax.jit(descend, donate_argnums=0)

    def step(batch: Any) -> float:
        nonlocal state, steps
        steps += 1
        rate = 1e-3 * math.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
        state, loss = jitted(state, data, batch, rate)
        return float(loss)

    return step, lambda given: np.asarray(scores(state[0], given))


PEERS = {"NumPy": in_numpy, "PyTorch": in_pytorch, "JAX": in_jax}


def train(peer: str) -> None:
    """Prints what example_train does."""
    images, labels = examples("train")
    step, scores = PEERS[peer](images, labels)
    random = np.random.default_rng(1)
    for epoch in range(1, EPOCHS + 1):
        start = time.perf_counter()
        order = random.permutation(len(labels))
        losses = [step(order[first:first + BATCH]) for first in range(0, len(order), BATCH)]
        print(f"epoch {epoch} took {time.perf_counter() - start} s; loss {np.mean(losses)}")
    images, labels = examples("t10k")
    print(f"test accuracy {100 * np.mean(scores(images).argmax(1) == labels):.2f}%")


def main(programs: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands = {"ndx": [str(programs / "example_train"), f"{folder}/checkpoint.npz"]}
        commands |= {peer: [sys.executable, __file__, "--peer", peer] for peer in PEERS}
        commands["JAX"][0] = os.environ["BENCH_COMPILERS_PYTHON"]
        outputs = dict.fromkeys(commands, "")
        for name in [*commands] * 3:
            outputs[name] += subprocess.check_output(commands[name], text=True)
    best = {name: min(map(float, re.findall(r"took (\S+)", text)))
            for name, text in outputs.items()}
    print("| | Epoch, s | Over ndx's | Test accuracy |\n|---|---|---|---|")
    for name, text in outputs.items():
        accuracy = re.findall(r"accuracy (\S+)", text)[0]
        print(f"| {name} | {best[name]:.3f} | {best[name] / best['ndx']:.2f} | {accuracy} |")


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "--peer":
        train(sys.argv[2])
    elif len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    elif sys.argv[2:] == ["--help"]:
        print(__doc__)
    else:
        sys.exit(__doc__)
