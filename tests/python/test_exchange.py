"""Memory shared with NumPy, PyTorch and JAX, and libraries that are written to the standard."""

import array
import ctypes
import gc
import weakref

import jax
import numpy
import pytest
import scipy.cluster.vq
import scipy.fft
import scipy.optimize
import scipy.special
import scipy.stats
import sklearn
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

import ndx
from support import DTYPES, assert_same, run_python


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("way", ["asarray", "from_dlpack"])
def test_numpy_shares_views_in_both_directions(dtype, way):
    source = numpy.arange(12).reshape(3, 4).astype(dtype)[::-1, 1::2].T
    x = getattr(ndx, way)(source)
    back = getattr(numpy, way)(x)
    assert (str(x.dtype), x.tolist()) == (dtype, source.tolist())
    assert back.dtype == source.dtype and back.strides == source.strides
    assert back.ctypes.data == source.ctypes.data and back.flags.writeable


@pytest.mark.parametrize("way", ["asarray", "from_dlpack"])
def test_read_only_flags_cross(way):
    source = numpy.ones(3)
    source.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        getattr(ndx, way)(source)[0] = 2
    assert not getattr(numpy, way)(ndx.broadcast_to(ndx.ones(1), 3)).flags.writeable


@pytest.mark.parametrize("way", ["asarray", "from_dlpack"])
def test_memory_lives_as_long_as_its_last_view(way):
    source = numpy.arange(5.0)
    alive = weakref.ref(source)
    last = getattr(numpy, way)(getattr(ndx, way)(source)[1:])
    del source
    gc.collect()
    assert alive() is not None and last.tolist() == [1, 2, 3, 4]
    del last
    assert alive() is None
    borrowed = getattr(numpy, way)(ndx.full(100, 7))
    overwriting = [ndx.zeros(100, int) for _ in range(4)]
    assert (borrowed == 7).all() and not overwriting[0].any()


def test_buffers_that_cannot_be_shared_are_copied():
    misaligned = numpy.frombuffer(b"\0" + numpy.arange(3.0).tobytes(), offset=1)
    field = numpy.array([(0, 9), (1, 9), (2, 9)], "f8,i4")["f0"]
    for source in (misaligned, field, numpy.arange(3, dtype=">f8"), numpy.arange(3, dtype=">c8")):
        assert ndx.asarray(source).tolist() == [0, 1, 2]
        with pytest.raises(ValueError, match="copy"):
            ndx.asarray(source, copy=False)
        with pytest.raises(TypeError, match="out"):
            ndx.negative(source, out=source)


def test_the_standard_librarys_buffers():
    source = array.array("i", [1, 2])
    x = ndx.asarray(source)
    x += 1
    assert source.tolist() == [2, 3]
    with pytest.raises(BufferError):
        source.append(4)
    assert ndx.asarray((ctypes.c_double * 2)(1, 2)).tolist() == [1, 2]
    assert memoryview(ndx.arange(6).reshape(2, 3).T).tolist() == [[0, 3], [1, 4], [2, 5]]
    with pytest.raises(BufferError, match="contiguous"):
        array.array("d").frombytes(ndx.ones(4)[::2])


def test_operators_between_numpy_and_ndx():
    mine, theirs = ndx.ones(2, "float32"), numpy.ones(2)
    for result in (theirs + mine, mine * theirs, numpy.float64(2) * mine, theirs @ mine):
        assert isinstance(result, ndx.NDArray) and result.dtype == ndx.float64
    view = theirs[:]
    theirs += mine
    assert view.tolist() == [2, 2]
    assert numpy.add.reduce(mine) == numpy.sum(mine) == 2 * numpy.mean(mine) == 2
    masked = numpy.ma.array([1, 2], mask=[0, 1])
    assert numpy.add(masked, mine).mask.tolist() == [False, True]


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "bfloat16", "complex128"])
def test_pytorch_shares(dtype):
    tensor = torch.zeros(2, 3, dtype=getattr(torch, dtype)).T
    for x in (ndx.from_dlpack(tensor), ndx.asarray(tensor)):
        assert str(x.dtype) == dtype
        x[2, 1] = 1
        assert tensor[2, 1] == 1 and torch.from_dlpack(x).data_ptr() == tensor.data_ptr()
        tensor[2, 1] = 0


def test_jax_shares_and_stays_immutable():
    theirs = jax.numpy.arange(4.0)
    for x in (ndx.from_dlpack(theirs), ndx.asarray(theirs)):
        assert numpy.asarray(x).ctypes.data == theirs.unsafe_buffer_pointer()
        assert x.tolist() == [0, 1, 2, 3] and not x.is_writable
    mine = ndx.ones(64, "float32")
    assert jax.dlpack.from_dlpack(mine).unsafe_buffer_pointer() == numpy.asarray(mine).ctypes.data


def test_dlpack_keywords():
    x = ndx.ones(3)
    assert x.__dlpack_device__() == (1, 0)
    assert not ndx.shares_memory(numpy.from_dlpack(x, copy=True), x)
    assert not ndx.shares_memory(ndx.from_dlpack(numpy.asarray(x), copy=True), x)
    for refused in (lambda: x.__dlpack__(dl_device=(2, 0)), x.read_only().__dlpack__):
        with pytest.raises(BufferError):
            refused()


def test_fuse_sees_writes_by_numpy():
    @ndx.fuse
    def f(x):
        before = x + 1
        numpy.asarray(x)[:] = 5
        return before, x + 1
    assert [float(each.max()) for each in f(ndx.zeros(100_000))] == [1, 6]


def test_ndx_may_be_imported_first_or_last():
    run_python("import ndx; ndx.ones((99, 99)) @ ndx.ones(99); import jax, scipy.stats, torch")
    run_python("import jax, torch, ndx")


def test_scipy_minimises_with_ndxs_gradient():
    def misfit(p):
        return ndx.sum((p - ndx.arange(2.0)) ** 2)
    found = scipy.optimize.minimize(misfit, numpy.ones(2, ndx.float64), jac=ndx.grad(misfit))
    assert found.x == pytest.approx([0, 1], abs=1e-6)


DATA = numpy.random.default_rng(2).standard_normal((60, 5)) * [5, 4, 3, 2, 1]


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "randomized"])
def test_scikit_learns_pca(solver):
    def run(x):
        model = PCA(3, svd_solver=solver, power_iteration_normalizer="QR", random_state=0).fit(x)
        return model.components_, model.explained_variance_, model.transform(x)
    wanted = run(DATA)
    with sklearn.config_context(array_api_dispatch=True):
        assert_same(run(ndx.array(DATA)), wanted, 1e-9)


def test_scikit_learns_ridge():
    def run(x):
        y = x[:, 0] - 2 * x[:, 3] + x[:, 1] ** 2
        model = Ridge(0.5, solver="svd").fit(x, y)
        return model.coef_, model.predict(x), ndx.asarray(model.score(x, y))
    wanted = [numpy.asarray(each) for each in run(DATA)]
    with sklearn.config_context(array_api_dispatch=True):
        assert_same(run(ndx.array(DATA)), wanted, 1e-9)


@pytest.mark.parametrize("function", [
    scipy.special.logsumexp, scipy.special.softmax, scipy.special.erf, scipy.stats.zscore,
    scipy.stats.skew, scipy.stats.variation, scipy.fft.rfft, scipy.fft.dct, scipy.cluster.vq.whiten,
    lambda x: scipy.stats.pearsonr(x[:, 0], x[:, 1]).pvalue,
    lambda x: scipy.stats.ttest_ind(x[:30], x[30:]).statistic])
def test_scipy(function):
    assert_same(function(ndx.array(DATA)), function(DATA), 1e-10)
