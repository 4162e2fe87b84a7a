"""Arrays and functions as Python objects: text, pickles, errors, signatures, stubs and threads."""

import copy
import gc
import inspect
import pickle
import subprocess
import sys
import threading
import time
import weakref

import numpy
import pytest

import ndx
from support import DTYPES, assert_same, run_python


@pytest.mark.parametrize("values", [
    numpy.array([1.5, -2]), numpy.arange(6, dtype="int8").reshape(2, 3), numpy.array(True),
    numpy.zeros((0, 3)), numpy.array([], "int64"), numpy.array([1j], "complex64"),
    numpy.arange(2000), numpy.arange(8.0).reshape(2, 2, 2)], ids=repr)
def test_repr_is_numpys_under_the_packages_name(values):
    assert repr(ndx.array(values)) == "ndx." + repr(values).replace("\n ", "\n     ")


@pytest.mark.parametrize("dtype", [*DTYPES, "bfloat16"])
@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_pickles_keep_values_dtype_and_order(dtype, protocol):
    whole = ndx.arange(6).reshape(2, 3).astype(dtype)
    for x in (whole, whole.T, whole[::-1, ::2], whole[0, 1], whole[:0], whole.read_only()):
        y = pickle.loads(pickle.dumps(x, protocol))
        assert (y.dtype, y.shape, y.tolist(), y.is_writable) == (x.dtype, x.shape, x.tolist(), True)
    assert pickle.loads(pickle.dumps(whole.T, protocol)).is_contiguous("F")


def test_numbers_stay_numbers():
    number = ndx.arange(4).sum()
    assert copy.deepcopy({number: "a"})[6] == pickle.loads(pickle.dumps({number: "a"}))[6] == "a"
    assert not numpy.asarray(number).flags.writeable


def test_a_stored_pickle_opens():
    stored = b"cndx\n_restore\n(C\x04\x01\x00\x02\x00Vint16\n(I2\ntVC\ntR."
    assert_same(pickle.loads(stored), numpy.array([1, 2], "int16"))
    with pytest.raises(ValueError):
        pickle.loads(stored.replace(b"I2", b"I3"))


def test_dtypes_and_functions_pickle_as_themselves():
    for thing in (ndx.bool, ndx.float32, ndx.sin, ndx.linalg.inv, ndx.where):
        assert pickle.loads(pickle.dumps(thing)) is thing


def test_copies_are_independent_and_references_may_be_weak():
    x = ndx.zeros(2)
    for y in (copy.copy(x), copy.deepcopy([x])[0], ndx.array(x), x.astype(x.dtype)):
        y += 1
    assert x.tolist() == [0, 0]
    assert ndx.asarray(x) is x and x.astype(float, copy=False) is x and ndx.sin(x, out=x) is x
    reference = weakref.ref(x)
    del x
    assert reference() is None


def test_lists_that_make_no_array_are_refused():
    endless = []
    endless += [endless, endless]
    for given, error in [(endless, ValueError), (["1"], TypeError), ([None], TypeError),
                         ({1: 2}, TypeError), ([2**64], OverflowError),
                         ([-1, 2**63], OverflowError),
                         ([-2**63 - 1], OverflowError), (numpy.array(["a"]), TypeError),
                         (numpy.ma.array([1], mask=[1]), TypeError),
                         (numpy.timedelta64(1, "D"), TypeError)]:
        with pytest.raises(error):
            ndx.asarray(given)


def test_errors_name_the_function_and_the_parameter():
    with pytest.raises(TypeError, match="sum: keepdims holds .* str; give bool"):
        ndx.sum([1], keepdims="no")
    with pytest.raises(ValueError, match="pad: mode is 'mirror'; give one of 'constant', "):
        ndx.pad([1], 1, "mirror")
    with pytest.raises(ndx.ShapeError, match=r"add: .*\(2,\).*\(3,\)"):
        ndx.ones(2) + ndx.ones(3)
    with pytest.raises(ndx.linalg.LinAlgError, match="singular"):
        ndx.linalg.solve(ndx.zeros((2, 2)), [1, 2])


def test_every_function_has_a_docstring_and_a_signature():
    for scope in (ndx, ndx.linalg, ndx.fft, ndx.nn, ndx.sparse, ndx.NDArray, ndx.Random):
        for name, thing in vars(scope).items():
            if type(thing).__name__ in ("nb_func", "nb_method") and not name.startswith("_"):
                assert thing.__doc__.partition("\n\n")[2], name
                inspect.signature(thing)
    assert [*inspect.signature(ndx.ones(1).max).parameters] == ["axis", "out", "keepdims"]


def test_the_stubs_accept_a_program_and_find_its_slips(tmp_path):
    (tmp_path / "program.py").write_text("""import ndx
@ndx.fuse
def f(x: ndx.NDArray, rate: float) -> ndx.NDArray:
    x[1:, ...] += rate * ndx.sin(x[0]) @ [[1.0]]
    return ndx.linalg.svd(x.reshape(1, -1)).S.sum(axis=0) > 2
with ndx.BackendScope("blis") as backend:
    name: str = backend.name
size: int = f(ndx.zeros((2, 1), dtype=ndx.float32), 0.5).shape[0]
dense: ndx.NDArray = ndx.sparse.Csr(ndx.Random(1).normal((2, 2))).to_dense()
f(dense, "fast")
ndx.fft.rfft(dense, norm="unit")
text: str = ndx.mean(dense)
""")
    found = subprocess.run([sys.executable, "-m", "mypy", "--strict", "program.py"], cwd=tmp_path,
                           capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in found.splitlines() if "error:" in line] == [
        "10", "11", "12"], found


BIG = ndx.Random(1).normal((700, 700))
FUSED = ndx.fuse(lambda: float(ndx.sum(ndx.sin(BIG))))


@pytest.mark.parametrize("call", [
    "BIG @ BIG", "BIG ** BIG", "ndx.sort(BIG)", "BIG[BIG > 0]", "ndx.linalg.qr(BIG)", "FUSED()",
    "ndx.arange(3e6)", "ndx.randn(BIG.shape)", "ndx.outer(BIG[0], BIG[0])", "BIG.T.reshape(-1)"])
def test_long_calls_let_other_threads_run(call):
    """With no switch by the clock, the other thread runs only if the GIL is given up."""
    ran = []
    may_run = threading.Lock()
    may_run.acquire()
    thread = threading.Thread(target=lambda: ran.append(may_run.acquire()))
    code, interval = compile(call, "call", "eval"), sys.getswitchinterval()
    thread.start()
    sys.setswitchinterval(1000)
    try:
        may_run.release()
        deadline = time.monotonic() + 20
        while not ran and time.monotonic() < deadline:
            eval(code)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_program_ends_while_daemon_threads_compute():
    run_python("""
import threading, time, ndx
x = ndx.ones((300, 300))
def work(step):
    while True: step(x)
for step in (lambda x: x @ x, ndx.fuse(ndx.exp), ndx.grad(lambda x: ndx.sum(x * x))):
    threading.Thread(target=work, args=[step], daemon=True).start()
time.sleep(0.2)""")


def test_nothing_leaks():
    x, source = ndx.ones(3), numpy.ones(3)

    def step():
        for _ in range(2000):
            (x + source)[[0, 1]].sum().item(), x.__dlpack__(), numpy.asarray(x), x.tolist()
            ndx.grad(lambda p: ndx.sum(p["w"] ** 2))({"w": source}), ndx.linalg.qr(x[None])
            pytest.raises(IndexError, x.__getitem__, 3)
        gc.collect()
        return sys.getallocatedblocks(), ndx.memory_stats().held_bytes, sys.getrefcount(source)

    before, after = step(), step()
    assert after[0] - before[0] < 200 and after[1:] == before[1:]
