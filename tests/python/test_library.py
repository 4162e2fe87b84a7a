"""The rest of ndx: backends, devices, random numbers, files, sparse arrays and layers."""

import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import scipy.io
import scipy.sparse
import torch
from torch.nn import functional

import ndx
from support import assert_same, run_python

A = numpy.random.default_rng(3).standard_normal((4, 4)) * (numpy.arange(16).reshape(4, 4) % 3 == 0)


def test_the_wheel_has_its_own_backends_and_program():
    assert {"openblas", "blis", "reference"} <= set(ndx.backend_names())
    assert ndx.backend().library.startswith(os.path.dirname(ndx.__file__))
    assert "blis" in subprocess.check_output([sys.executable, "-m", "ndx", "backends"], text=True)
    assert run_python("import sys, ndx; print('numpy' in sys.modules)") == "False"


def test_the_environment_and_the_configuration_choose(tmp_path):
    source = "import ndx; print(ndx.backend().name)"
    (tmp_path / "ndx.json").write_text(json.dumps({"version": 1, "backend": "reference"}))
    assert run_python(source, NDX_CONFIG=str(tmp_path / "ndx.json")) == "reference"
    assert run_python(source, NDX_CONFIG=str(tmp_path / "ndx.json"), NDX_BACKEND="blis") == "blis"


def test_a_block_chooses_for_its_thread():
    outside, block = ndx.backend(), ndx.BackendScope("blis")
    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyError), block as chosen:
        with ndx.BackendScope("reference"), block, ndx.Workspace():
            assert ndx.backend() == chosen == ndx.load_backend("blis")
        assert pool.submit(ndx.backend).result() == outside != ndx.backend()
        raise KeyError
    assert ndx.backend() == outside
    with pytest.raises(ndx.BackendError, match="nothing"):
        ndx.BackendScope("nothing")
    with pytest.raises(RuntimeError, match="no such block"):
        block.__exit__(None, None, None)


def test_devices():
    assert run_python("""
import pickle, numpy, ndx
info = ndx.__array_namespace_info__()
assert info.devices() == ("cpu",)
x = ndx.arange(3.0, device="test_device")
assert info.devices() == ("cpu", "test_device") and info.default_device() == "cpu"
assert {y.device for y in (x + 1, x[0], ndx.ones_like(x), ndx.asarray([1], device=x.device),
                           ndx.grad(ndx.sum)(x))} == {"test_device"}
assert numpy.asarray(x).tolist() == numpy.from_dlpack(x).tolist() == x.tolist() == [0, 1, 2]
assert pickle.loads(pickle.dumps(x)).tolist() == [0, 1, 2] and x.to_device("cpu").device == "cpu"
with ndx.BackendScope("test_device"):
    assert info.default_device() == ndx.asarray([1]).device == "test_device"
    assert ndx.zeros(1, device="cpu").device == "cpu"
print(repr(x))""", NDX_BACKEND_PATH=os.environ["NDX_TEST_DEVICE_FOLDER"]) == (
        "ndx.array([0., 1., 2.], device='test_device')")


@pytest.mark.parametrize("law, arguments, mean, deviation", [
    ("uniform", (1, 4), 2.5, 0.75 ** 0.5), ("normal", (1, 2), 1, 2), ("gamma", (4, 3), 12, 6),
    ("beta", (1, 3), 0.25, 0.0375 ** 0.5), ("exponential", (2,), 2, 2), ("chisquare", (8,), 8, 4),
    ("poisson", (9,), 9, 3), ("bernoulli", (0.2,), 0.2, 0.4), ("binomial", (100, 0.2), 20, 4),
    ("integers", (0, 2), 0.5, 0.5), ("lognormal", (0, 0.1), 1.00501, 0.10075),
    ("standard_t", (18,), 0, 1.125 ** 0.5), ("truncated_normal", (0, 1), 0, 0.7737 ** 0.5)])
def test_distributions_take_their_parameters_in_order(law, arguments, mean, deviation):
    values = numpy.asarray(getattr(ndx.Random(5), law)(100_000, *arguments))
    assert abs(values.mean() - mean) < 0.02 * deviation
    assert values.std() == pytest.approx(deviation, rel=0.03)


def test_generators_repeat():
    random = ndx.Random(1).spawn()
    random.normal(2)
    twin, filled = pickle.loads(pickle.dumps(random)), numpy.zeros(3)
    twin.fill_uniform(filled)
    assert_same(random.uniform(3), filled, 0)
    assert sorted(random.permutation(5).tolist()) == [0, 1, 2, 3, 4]
    assert random.choice([7, 8, 9], 4, p=[0, 1, 0]).tolist() == [8] * 4
    ndx.default_random().seed(4)
    assert ndx.array_equal(ndx.randn(3), ndx.Random(4).normal(3))


def test_files_of_arrays(tmp_path):
    ndx.save_npy(tmp_path / "a.npy", A)
    ndx.map_npy(tmp_path / "a.npy", "read_write")[0] += 1
    assert_same(ndx.load_npy(str(tmp_path / "a.npy")), numpy.load(tmp_path / "a.npy"))
    assert numpy.load(tmp_path / "a.npy")[0, 0] == A[0, 0] + 1
    assert_same(ndx.from_npy(ndx.to_npy(A)), A)
    ndx.save_npz(tmp_path / "a.npz", {"é": A, "b": [1]}, compressed=True)
    assert_same(ndx.load_npz(tmp_path / "a.npz", ["é"])["é"], numpy.load(tmp_path / "a.npz")["é"])
    ndx.save_safetensors(tmp_path / "w", {"a": A}, {"by": "test"})
    assert_same(ndx.load_safetensors(tmp_path / "w")["a"], A)
    assert ndx.safetensors_metadata(tmp_path / "w") == {"by": "test"}
    with pytest.raises(FileNotFoundError, match="missing"):
        ndx.load_npy(tmp_path / os.fsdecode(b"missing\xff"))
    with pytest.raises(ndx.IoError):
        ndx.load_npy(tmp_path / "w")
    with pytest.raises(ValueError, match="null"):
        ndx.save_npy(f"{tmp_path}/a.npy\0x", A)


def test_tables(tmp_path):
    ndx.save_csv(tmp_path / "a.csv", A, ";", names=[*"wxyz"])
    assert_same(ndx.load_csv(tmp_path / "a.csv", named_columns=["z"]), A[:, 3:])
    assert ndx.load_csv_table(tmp_path / "a.csv").names == [*"wxyz"]
    parsed = ndx.parse_csv("1,5;NA", delimiter=";", decimal=",", missing_values=["NA"])
    assert parsed.values[0, 0] == 1.5
    table = ndx.parse_table("kind,day,mass\nb,02/01/1970,1.5\na,03/01/1970,2", day_first=True)
    ndx.save_table(tmp_path / "t.csv", pickle.loads(pickle.dumps(table)))
    table = ndx.load_table(tmp_path / "t.csv")
    assert [*table] == ["kind", "day", "mass"] and table.labels("kind") == ["a", "b"]
    assert (table.column("day").kind, table.column("day").unit) == ("date", "days")
    assert table.to_matrix().tolist() == [[1, 1, 1.5], [0, 2, 2]]
    with pytest.raises(KeyError, match="weight"):
        table["weight"]


@pytest.mark.parametrize("form", [ndx.sparse.Csr, ndx.sparse.Coo])
@pytest.mark.parametrize("source", [
    "s + t", "s - A", "A - s", "s * t", "2 * s", "s / 4", "-s", "s @ t", "s @ A[0]", "A @ s", "s.T",
    "ndx.asarray(A) @ s", "s[1:, ::2]", "s[3]", "s[0, 3]", "s.sum(0)", "s.diagonal(1)",
    "s.astype('float32')", "pickle.loads(pickle.dumps(s))"])
def test_sparse_arrays_give_what_dense_ones_do(form, source):
    got = eval(source, globals() | {"s": form(A), "t": ndx.sparse.Csr(A.T)})
    wanted = eval(source, globals() | {"s": A, "t": A.T})
    assert_same(got if isinstance(got, ndx.NDArray) else got.to_dense(), numpy.asarray(wanted))


def test_sparse_arrays_meet_scipys(tmp_path):
    theirs = scipy.sparse.csr_array(A)
    mine = ndx.sparse.Csr(theirs.data, theirs.indices, theirs.indptr, theirs.shape)
    ndx.sparse.save_mtx(tmp_path / "a.mtx", mine)
    assert_same(ndx.sparse.load_mtx(tmp_path / "a.mtx").to_dense(), A)
    assert (scipy.io.mmread(tmp_path / "a.mtx", spmatrix=False) != theirs).nnz == 0


def test_layers_are_pytorchs():
    torch.manual_seed(0)
    x, w, b = (torch.randn(shape).double() for shape in [(2, 4, 7, 6), (6, 2, 3, 2), (6,)])
    window = torch.hann_window(4).double()
    for got, wanted in [
        (ndx.nn.conv(x, w, b, (2, 1), 1, (1, 2), 2),
         functional.conv2d(x, w, b, (2, 1), 1, (1, 2), 2)),
        (ndx.nn.max_pool(x, 3, 2, 1, 1, True), functional.max_pool2d(x, 3, 2, 1, 1, True)),
        (ndx.nn.avg_pool(x, 2, 1, 1, False, False),
         functional.avg_pool2d(x, 2, 1, 1, False, False)),
        (ndx.nn.gelu(x, True), functional.gelu(x, approximate="tanh")),
        (ndx.nn.layer_norm(x, -1, b, -b, 0.1), functional.layer_norm(x, [6], b, -b, 0.1)),
        (ndx.log_softmax(x, 1), torch.log_softmax(x, 1)), (ndx.sigmoid(x), torch.sigmoid(x)),
        (ndx.top_k(x, 2, 1, False).indices, torch.topk(x, 2, 1, False).indices),
        (ndx.stft(b, window, 2), torch.stft(b, 4, 2, window=window, return_complex=True)),
        (ndx.linalg.solve_triangular(x[0, 0, :6], b, lower=True),
         torch.linalg.solve_triangular(x[0, 0, :6], b[:, None], upper=False)[:, 0]),
    ]:
        assert_same(got, wanted.numpy())
