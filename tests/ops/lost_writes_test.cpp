// A write into an unnamed copy is refused by every function that writes, through every view.
#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Calls `write`, whose `OUT` is a 2 x 2 matrix: as an unnamed copy it must be refused, and as a
/// named copy or an unnamed view it must be written.
#define CHECK_WRITER(...) \
  check_writer(#__VA_ARGS__, [&](const Target& target) { (void)(__VA_ARGS__); })
#define OUT target()

using Target = std::function<NDArray()>;

void check_writer(const std::string& text, const std::function<void(const Target&)>& write) {
  INFO(text);
  const Values values{9, 4, 4, 3};
  const NDArray a = array(values, {2, 2});
  const NDArray rows = array({0, 1});
  CHECK_ERROR(ValueError, write([&] { return a[rows]; }), "would be lost");
  CHECK(values_of(a) == values);
  const auto named = a[rows];
  write([&] { return named(); });
  CHECK(values_of(named) != values);
  CHECK(values_of(a) == values);
}

}  // namespace

TEST_CASE("every kind of function that writes refuses an unnamed copy") {
  const NDArray x = counting({2, 2});
  const NDArray v = array({5.0, 7.0});
  const NDArray first = array({0});
  CHECK_WRITER(OUT = 1);
  CHECK_WRITER(OUT += 1);
  CHECK_WRITER(OUT.assign(x));
  CHECK_WRITER(OUT[first] = 1);
  CHECK_WRITER(OUT[{all, first}] *= 2);
  CHECK_WRITER(OUT.at<double>(0, 1) = 1);
  CHECK_WRITER(OUT(0, 1).at<double>() = 1);
  CHECK_WRITER(OUT.data<double>()[3] = 1);
  CHECK_WRITER(TypedView<double, 2>(OUT)(0, 0) = 1);
  CHECK_WRITER(add(x, x, OUT));
  CHECK_WRITER(exp(x, OUT));
  CHECK_WRITER(power(x, 2, OUT));
  CHECK_WRITER(round(x, 1, OUT));
  CHECK_WRITER(less(x, 2, OUT));
  CHECK_WRITER(where(x > 1, x, 0, OUT));
  CHECK_WRITER(clip(x, 2, none, OUT));
  CHECK_WRITER(softmax(x, 1, OUT));
  CHECK_WRITER(sum(x, 0, OUT(0)));
  CHECK_WRITER(quantile(x, 0.5, 0, OUT(0)));
  CHECK_WRITER(cumsum(x, 0, OUT));
  CHECK_WRITER(matmul(x, x, OUT));
  CHECK_WRITER(matmul(sparse::Csr(x), x, OUT));
  CHECK_WRITER(convert_data_ex(x, OUT));
  CHECK_WRITER(sort_in_place(OUT));
  CHECK_WRITER(put(OUT, first, 1));
  CHECK_WRITER(put_along_axis(OUT, first(new_axis), 1, 0));
  CHECK_WRITER(assign_at(OUT, {first}, 1));
  CHECK_WRITER(scatter_update(ScatterOp::add, OUT, first, v(new_axis), 1));
  CHECK_WRITER(pull_rows(x, 1, {1, 0}, OUT));
  CHECK_WRITER(average({x, x}, OUT));
  CHECK_WRITER(average_and_propagate({x.copy(), OUT}));
  CHECK_WRITER(average_and_propagate(unstack(OUT)));
  CHECK_WRITER(accumulate(OUT, {x}));
  CHECK_WRITER(vectorize([](double y) { return -y; })(x, OUT));
  CHECK_WRITER(fuse([](auto y) { return y * y; })(x, OUT));
  CHECK_WRITER(fuse([](auto y) { return sum(y, 0); })(x, OUT(1)));
}

TEST_CASE("random fills and shuffles refuse an unnamed copy") {
  CHECK_WRITER(Random(1).fill_uniform(OUT));
  CHECK_WRITER(Random(1).fill_normal(OUT));
  CHECK_WRITER(Random(1).fill_bernoulli(OUT));
  CHECK_WRITER(Random(1).fill_integers(OUT, 0, 3));
  CHECK_WRITER(Random(1).fill_choice(OUT, array({1.0})));
  CHECK_WRITER(Random(1).fill_permutation(OUT));
  CHECK_WRITER(Random(1).fill_orthogonal(OUT));
  const NDArray a = counting({4});
  Random random(1);
  CHECK_ERROR(ValueError, random.shuffle(a[a > 0]), "shuffle", "would be lost");
  CHECK_ERROR(ValueError, random.shuffle({a, a[a > 0]}, {}), "shuffle", "would be lost");
  CHECK_ERROR(ValueError, random.shuffle({{a, {}}, {a.flatten(), {}}}), "shuffle", "would be lost");
  CHECK(random.position() == 0);
}

TEST_CASE("Blas and Lapack refuse an unnamed copy") {
  const NDArray x = counting({2, 2});
  const NDArray v = array({5.0, 7.0});
  const Blas blas = backend().blas();
  const Lapack lapack = backend().lapack();
  CHECK_WRITER(blas.scal(2, OUT(0)));
  CHECK_WRITER(blas.axpy(2, v, OUT(0)));
  CHECK_WRITER(blas.swap(OUT(0), v.copy()));
  CHECK_WRITER(blas.gemv(1, x, v, 0, OUT(0)));
  CHECK_WRITER(blas.symv(1, x, v, 0, OUT(0), Uplo::lower));
  CHECK_WRITER(blas.trsv(x, OUT(0), Uplo::lower));
  CHECK_WRITER(blas.ger(1, v, v, OUT));
  CHECK_WRITER(blas.syr2(1, v, v, OUT, Uplo::lower));
  CHECK_WRITER(blas.gemm(1, x, x, 0, OUT));
  CHECK_WRITER(blas.gemm_batched(1, x, x, 0, OUT(new_axis)));
  CHECK_WRITER(blas.syrk(1, x, 0, OUT, Uplo::lower));
  CHECK_WRITER(blas.trmm(1, x, OUT, Uplo::lower));
  CHECK_WRITER(lapack.getrf(OUT));
  CHECK_WRITER(lapack.potrf(OUT, Uplo::lower));
  CHECK_WRITER(lapack.trtrs(x, OUT, Uplo::lower));
  CHECK_WRITER(lapack.geqrf(x.copy(), OUT));
  CHECK_WRITER(lapack.gelsd(x, v, empty({2}), OUT(0)));
  CHECK_WRITER(lapack.gesvd(x, empty({2}), none, OUT));
  CHECK_WRITER(lapack.syev(OUT, empty({2})));
}

TEST_CASE("every view of an unnamed copy is one too") {
  CHECK_WRITER(OUT(all, 0)(1) = 0);
  CHECK_WRITER(OUT.transpose().permute({1, 0}).ravel().reshape({1, 4}).slice(0) = 0);
  CHECK_WRITER(diagonal(OUT) = 0);
  CHECK_WRITER(diag(OUT) = 0);
  CHECK_WRITER(as_strided(OUT, {2}, {1}) = 0);
  CHECK_WRITER(flip(rot90(rot90(OUT, 0))) = 0);
  CHECK_WRITER(squeeze(expand_dims(OUT, 0)) = 0);
  CHECK_WRITER(swapaxes(moveaxis(OUT, 0, 1), 0, 1) = 0);
  CHECK_WRITER(align(OUT, zeros({2, 3, 2}), {0, 2}) = 0);
  CHECK_WRITER(matrix_transpose(OUT) = 0);
  CHECK_WRITER(real(OUT) = 0);
  CHECK_WRITER(einsum("ii->i", OUT) = 0);
  CHECK_WRITER(einsum("ij->ji", {OUT}) = 0);
  CHECK_WRITER(vector_along_dimension(OUT, 0, 1) = 0);
  CHECK_WRITER(Tensors(OUT, 1)[0] = 0);
  CHECK_WRITER(split(OUT, 2)[0] = ones({2}));
  CHECK_WRITER(split(OUT, {1}).back() += 1);
  CHECK_WRITER(array_split(OUT, 2).at(1).assign(0));
  CHECK_WRITER(negative(ones({2}), unstack(OUT).front()));
  const NDArray z = ones({2}, DType::complex64);
  CHECK_ERROR(ValueError, imag(z[z == 1]) = 1, "would be lost");
}

TEST_CASE("every copy that may pass for the original counts") {
  const NDArray a = counting({2, 2});
  const NDArray rows = array({1, 0});
  CHECK_ERROR(ValueError, add(1, 2, a[a > 1]), "add", "(3,)", "would be lost");
  CHECK_ERROR(ValueError, diagonal(a[rows]) = 0, "would be lost");
  CHECK_ERROR(ValueError, sort_in_place(a(all, 0).ravel()), "sort_in_place", "would be lost");
  CHECK_ERROR(ValueError, a[rows](0) = a[rows](1), "would be lost");
  CHECK_ERROR(ValueError, a[rows][rows] = a[rows], "would be lost");
  CHECK_ERROR(ValueError, a[rows].at<double>(0, 0) = 0, "at", "would be lost");
  CHECK_ERROR(ValueError, a.astype(DType::float32) += 1, "would be lost");
  CHECK_ERROR(ValueError, flip(take(a, rows, 0)) = 0, "would be lost");
  CHECK_ERROR(ValueError, tril(a)(0) = 0, "would be lost");
  CHECK_ERROR(ValueError, roll(a, 1)(0) = 0, "would be lost");
  CHECK_ERROR(ValueError, diag(a(0)) = 0, "would be lost");
  CHECK_ERROR(ValueError, moving_windows(a, 1, 2)[0] = 0, "would be lost");
  CHECK_ERROR(ValueError, diagonal(sparse::Coo(a)) = 0, "would be lost");
  check_values(a, {2, 2}, {1, 2, 3, 4});
}

TEST_CASE("an unnamed copy is read freely, and one that has a name somewhere is written") {
  const NDArray a = counting({2, 2});
  CHECK(a[a > 1].at<double>(2) == 4);
  CHECK(a.transpose().ravel().data<double>()[1] == 3);
  CHECK(TypedView<const double, 1>(a.flatten())(3) == 4);
  check_values(a.copy() += 1, {2, 2}, {2, 3, 4, 5});

  NDArray kept;
  const auto keep_a_copy = [&] {
    NDArray copy = a.flatten();
    kept = copy;
    return copy;
  };
  keep_a_copy()(0) = 0;
  check_values(kept, {4}, {0, 2, 3, 4});
  auto parts = split(a.flatten(), 2);
  parts[1] += 1;
  check_values(concat(parts), {4}, {1, 2, 4, 5});
}

TEST_CASE("a TypedView may keep a copy that has values of its own") {
  const NDArray a = counting({2, 2});
  const TypedView<float, 2> converted(a.astype(DType::float32));
  converted(0, 1) = 7;
  check_values(converted.array(), {2, 2}, {1, 7, 3, 4});
  CHECK(TypedView<double, 1>(tril(a)(1))(0) == 3);
  CHECK(TypedView<double, 2>(triu(a))(1, 0) == 0);
  CHECK(TypedView<double, 2>(roll(a, 1))(0, 0) == 4);
  CHECK(TypedView<double, 2>(diag(a(0)))(1, 1) == 2);
  CHECK_ERROR(ValueError, TypedView<double>(a.flatten()), "would be lost", "const elements");
  check_values(a, {2, 2}, {1, 2, 3, 4});
}

TEST_CASE("what an unnamed object tells of itself outlasts it") {
  const NDArray a = zeros({1, 1, 1, 1, 1, 2, 3});
  std::vector<Index> seen;
  for (const Index n : a.transpose().shape()) seen.push_back(n);
  CHECK(seen == std::vector<Index>{3, 2, 1, 1, 1, 1, 1});
  const Shape& strides = a(0, 0, 0, 0, 0).strides();
  const Shape& shape = (a(0) += 1).shape();
  const NDArray& values = sparse::Csr(eye(2)).values();
  const NDArray& viewed = TypedView<double>(ones({2})).array();
  CHECK(strides == Shape{3, 1});
  CHECK(shape == Shape{1, 1, 1, 1, 2, 3});
  check_values(values + viewed, {2}, {2, 2});
  static_assert(!std::is_reference_v<decltype(a.transpose().shape())> &&
                !std::is_reference_v<decltype(sparse::Coo().indices())> &&
                !std::is_reference_v<decltype(sparse::Csr().shape())> &&
                !std::is_reference_v<decltype(Axes(0).listed())> &&
                !std::is_reference_v<decltype(nonzero(a)[0])>);
}
