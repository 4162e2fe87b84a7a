#include <map>
#include <ndx/testing.hpp>

#include "harness.hpp"
#include "support/host_scope.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Small integers, whose products are exact in any order.
NDArray whole_numbers(Trial& t, const Shape& shape) { return t.placed(round(t.values(shape) * 3)); }

/// einsum by one loop over every value of every label. An axis of size 1 broadcasts.
NDArray plain_einsum(const std::vector<std::string>& inputs, const std::string& output,
                     const std::vector<NDArray>& operands) {
  Index sizes[128];
  std::fill_n(sizes, 128, 1);
  std::string labels;
  std::vector<std::vector<Complex>> values;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    values.push_back(operands[k].to_vector<Complex>());
    for (std::size_t axis = 0; axis < inputs[k].size(); ++axis) {
      const char label = inputs[k][axis];
      if (labels.find(label) == std::string::npos) labels += label;
      if (operands[k].shape()[axis] != 1) sizes[+label] = operands[k].shape()[axis];
    }
  }
  Shape shape;
  for (const char label : output) shape.push_back(sizes[+label]);
  Index count = 1;
  for (const char label : labels) count *= sizes[+label];
  NDArray result = zeros(shape, DType::complex128);
  for (Index flat = 0; flat < count; ++flat) {
    Index at[128];
    Index rest = flat;
    for (const char label : labels) {
      at[+label] = rest % sizes[+label];
      rest /= sizes[+label];
    }
    const auto offset = [&](const std::string& word, const Shape& of) {
      Index position = 0;
      for (std::size_t i = 0; i < word.size(); ++i)
        position = position * of[i] + at[+word[i]] % of[i];
      return position;
    };
    Complex product = 1;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      product *= values[k][offset(inputs[k], operands[k].shape())];
    }
    result.data<Complex>()[offset(output, shape)] += product;
  }
  return result;
}

Index gemm_multiplications(const Spy& spy) {
  Index total = 0;
  for (const Spy::Call& call : spy.calls()) total += call.gemm.m * call.gemm.n * call.gemm.k;
  return total;
}

}  // namespace

TEST_CASE("matmul with vectors and broadcast batches") {
  for_each_trial(30, [](Trial& t) {
    const std::map<char, Index> sizes{{'a', t.below(4)},
                                      {'b', 1 + t.below(3)},
                                      {'i', t.below(5)},
                                      {'j', t.below(5)},
                                      {'k', t.below(5)}};
    const auto operand = [&](const std::string& word) {
      Shape shape;
      for (const char label : word) shape.push_back(label < 'i' && t.coin() ? 1 : sizes.at(label));
      return whole_numbers(t, shape);
    };
    const std::string left = std::string("abik").substr(t.below(4));
    const std::string right = t.below(4) == 0 ? "k" : std::string("abkj").substr(t.below(3));
    std::string output;
    for (const char label : std::string("abij")) {
      if ((left + right).find(label) != std::string::npos) output += label;
    }
    const NDArray a = operand(left);
    const NDArray b = operand(right);
    const NDArray expected = plain_einsum({left, right}, output, {a, b});
    INFO(a.shape(), " by ", b.shape());
    CHECK(array_equal(matmul(a, b), expected));
    const NDArray out = t.unset(expected.shape(), t.coin() ? t.dtype : DType::complex128);
    matmul(a, b, out);
    CHECK(array_equal(out, expected));
    const NDArray integers = t.unset(expected.shape(), DType::float64).astype(DType::int16);
    if (is_complex(t.dtype)) return;
    matmul(t.placed(a.astype(DType::int16)), t.placed(b.astype(DType::int16)), integers);
    CHECK(array_equal(integers, expected));
  });
}

TEST_CASE("matmul picks the cheapest calls") {
  const HostScope on_host;
  for_each_trial(1, [](Trial& t) {
    const NDArray a = t.values({257, 65}).copy(t.coin() ? Order::c : Order::f);
    const Spy spy;
    const NDArray gram = matmul(a, a.transpose());
    matmul(ones({5, 4, 257}, t.dtype), a);
    matmul(a, a(0));
    matmul(a(0), a(1));
    CHECK(spy.routines() == "syrk gemm gemv dot");
    CHECK_NEAR(t, gram, times(a, Exact(a).t()), Exact(gram).norm());
  });
}

TEST_CASE("integer products wrap, past the edges of their blocks") {
  Trial t(DType::float64, 1);
  const Index shapes[][3] = {{3, 131, 9}, {2, 5, 1030}, {5, 70, 3}, {40, 66, 130}, {2, 0, 9}};
  for (int code = 0; code <= static_cast<int>(DType::uint64); ++code) {
    const auto dtype = static_cast<DType>(code);
    for (const auto& size : shapes) {
      const Index m = size[0];
      const Index k = size[1];
      const Index n = size[2];
      const auto operand = [&](const Shape& shape) {
        const NDArray values = testing::seeded_values(shape, t.below(100), DType::int64);
        return t.placed(code == 0 ? values > 80 : (values * 0x123456789ABCDEF).astype(dtype));
      };
      const NDArray a = operand({m, k});
      const NDArray b = operand({k, n});
      const std::vector<std::uint64_t> left = a.astype(DType::uint64).to_vector<std::uint64_t>();
      const std::vector<std::uint64_t> right = b.astype(DType::uint64).to_vector<std::uint64_t>();
      std::vector<std::uint64_t> sums(m * n);
      for (Index i = 0; i < m * n; ++i) {
        for (Index p = 0; p < k; ++p) sums[i] += left[i / n * k + p] * right[p * n + i % n];
      }
      const NDArray expected = array(sums, {m, n}).astype(dtype);
      CHECK(matmul(a, b).dtype() == dtype);
      CHECK(array_equal(matmul(a, b), expected));
      const NDArray out = ones({m, n}, dtype, Order::f);
      matmul(a, b, out);
      CHECK(array_equal(out, expected));
    }
  }
}

TEST_CASE("half types are summed in float32, and mixed dtypes promote") {
  on_every_backend([] {
    for (const DType dtype : {DType::float16, DType::bfloat16}) {
      const NDArray x = ones({2, 4096}, dtype);
      for (const NDArray& r : {matmul(x, x(0)), einsum("ij,ij->i", x, x), vecdot(x, x)}) {
        CHECK(r.dtype() == dtype);
        CHECK_VALUES(r, {2}, {4096, 4096});
      }
    }
    CHECK(matmul(eye(2, DType::int8), eye(2, DType::uint8)).dtype() == DType::int16);
    CHECK(matmul(eye(2, DType::int32), eye(2, DType::float32)).dtype() == DType::float64);
    CHECK(einsum(",,", scalar(1, DType::int16), scalar(1, DType::uint16), scalar(1, DType::float32))
              .dtype() == DType::float32);
    CHECK(einsum("i->", ones({3}, DType::int8)).dtype() == DType::int8);
  });
}

TEST_CASE("dot and its relatives") {
  for_each_trial(3, [](Trial& t) {
    const NDArray a = whole_numbers(t, {2, 3, 4});
    const NDArray b = whole_numbers(t, {3, 4, 2});
    const NDArray m = whole_numbers(t, {5, 4});
    const auto check = [](const NDArray& actual, const char* left, const char* right,
                          const char* output, const NDArray& x, const NDArray& y) {
      INFO(std::string(left), ",", std::string(right), "->", std::string(output));
      CHECK(array_equal(actual, plain_einsum({left, right}, output, {x, y})));
    };
    check(dot(a, b), "ijk", "lkm", "ijlm", a, b);
    check(dot(m(0), b), "k", "lkm", "lm", m(0), b);
    check(dot(a, m(0, 0)), "ijk", "", "ijk", a, m(0, 0));
    check(inner(a, m), "ijk", "lk", "ijl", a, m);
    check(tensordot(a, b), "ijk", "jkl", "il", a, b);
    check(tensordot(a, m, 0), "ijk", "lm", "ijklm", a, m);
    check(tensordot(a, b, {0, -1}, {2, 1}), "ijk", "lki", "jl", a, b);
    check(vecdot(a, m(0)), "ijk", "k", "ij", conj(a), m(0));
    check(vecdot(a, b(all, 0, 0, new_axis), -2), "ijk", "jk", "ik", conj(a),
          b(all, 0, 0, new_axis));
    check(vdot(a, b), "i", "i", "", conj(a).ravel(), b.ravel());
    check(outer(a, m), "i", "j", "ij", a.ravel(), m.ravel());
    CHECK(
        array_equal(kron(a, m), plain_einsum({"ijk", "lm"}, "ijlkm", {a, m}).reshape({2, 15, 16})));
  });
}

TEST_CASE("trace and matrix_transpose") {
  const NDArray a = arange(24).reshape({2, 3, 4});
  CHECK_VALUES(trace(a), {4}, {16, 18, 20, 22});
  CHECK_VALUES(trace(a, 1, 2, 0), {3}, {12, 16, 20});
  CHECK_VALUES(linalg::trace(a), {2}, {15, 51});
  CHECK_VALUES(linalg::trace(a, -1), {2}, {13, 37});
  CHECK_VALUES(trace(a(0), INT64_MIN), {}, {0});
  CHECK(array_equal(matrix_transpose(a), a.permute({0, 2, 1})));
  CHECK(shares_memory(matrix_transpose(a), a));
}

TEST_CASE("einsum of random subscripts") {
  for_each_trial(25, [](Trial& t) {
    const Index sizes[] = {t.below(5), 2, 3, 1 + t.below(3), 2};
    std::vector<std::string> inputs(t.below(6) == 0 ? 10 : 1 + t.below(4));
    std::vector<NDArray> operands;
    std::string text;
    for (std::string& word : inputs) {
      Shape shape;
      const Index broadcast = t.below(10);
      for (Index rank = t.below(4); rank > 0; --rank) {
        const Index label = t.below(5);
        word += "abcDE"[label];
        shape.push_back(label == broadcast ? 1 : sizes[label]);
      }
      operands.push_back(t.placed(round(t.values(shape) * (inputs.size() > 4 ? 1 : 3))));
      text += (operands.size() > 1 ? "," : "") + word;
    }
    const bool implicit = t.coin();
    std::string output;
    for (const char label : std::string("DEabc")) {
      const auto uses = std::count(text.begin(), text.end(), label);
      if (implicit && uses == 1) output += label;
      if (!implicit && uses > 0 && t.coin()) output.insert(t.coin() ? 0 : output.size(), 1, label);
    }
    if (!implicit) text += "->" + output;
    INFO(text);
    const NDArray result = einsum(text, operands);
    CHECK(result.dtype() == t.dtype);
    CHECK(array_equal(result, plain_einsum(inputs, output, operands)));
  });
}

TEST_CASE("einsum's ellipsis and views") {
  const NDArray a = arange(24).reshape({2, 1, 3, 4});
  const NDArray b = arange(40).reshape({5, 4, 2});
  const NDArray product = plain_einsum({"abij", "bjk"}, "abik", {a, b});
  CHECK(array_equal(einsum("...ij, ...jk", a, b), product));
  CHECK(array_equal(einsum("...ij,...jk -> k...i", a, b), product.permute({3, 0, 1, 2})));
  CHECK(array_equal(einsum("i...j->j...i", a), a.permute({3, 1, 2, 0})));
  CHECK_VALUES(einsum("...i->", arange(4)), {}, {6});
  const NDArray m = zeros({2, 2});
  einsum("ii->i", m) = 7;
  CHECK_VALUES(m, {2, 2}, {7, 0, 0, 7});
}

TEST_CASE("einsum contracts through gemm, in a good order") {
  const HostScope on_host;
  // Each product has a side beyond ndx's own kernels, or the spy would not see it.
  const NDArray square = ones({70, 70});
  const NDArray thin = ones({70, 2});
  {
    const Spy spy;
    einsum("ij,jk,kl->il", square, square, thin);
    CHECK(gemm_multiplications(spy) == 2 * 70 * 70 * 2);
  }
  {
    const Spy spy;
    einsum("ab,cd,bc,de->ae", thin, thin, thin.transpose(), thin.transpose());
    CHECK(gemm_multiplications(spy) == 2 * 70 * 2 + 70 * 2 * 2 + 70 * 2 * 70);
  }
  std::vector<NDArray> chain(9, square);
  chain.push_back(thin);
  const Spy spy;
  CHECK(allclose(einsum("ab,bc,cd,de,ef,fg,gh,hi,ij,jk", chain), std::pow(70.0, 9), 1e-15));
  CHECK(gemm_multiplications(spy) == 9 * 70 * 70 * 2);
}

TEST_CASE("products refuse what does not fit") {
  const NDArray a = ones({2, 3});
  CHECK_ERROR(ShapeError, matmul(a, a), "matmul", "(2, 3) and (2, 3)");
  CHECK_ERROR(ShapeError, matmul(a, scalar(2)), "rank 0");
  CHECK_ERROR(ShapeError, matmul(ones({2, 1, 1}), ones({3, 1, 1})), "(2, 1, 1)", "broadcast");
  CHECK_ERROR(ShapeError, matmul(a, a.transpose(), a), "(2, 2)", "(2, 3)");
  CHECK_ERROR(DTypeError, matmul(a, a.transpose(), eye(2, DType::int32)), "int32");
  CHECK_ERROR(ShapeError, dot(a, a), "dot", "(2, 3)");
  CHECK_ERROR(ShapeError, inner(a, ones({2})), "inner", "(2,)");
  CHECK_ERROR(ShapeError, vdot(a, a(0)), "vdot");
  CHECK_ERROR(ShapeError, vecdot(a, ones({1})), "vecdot");
  CHECK_ERROR(ShapeError, tensordot(a, a, 3), "3 axes");
  CHECK_ERROR(ShapeError, tensordot(a, a, {0, 1}, 0), "tensordot");
  CHECK_ERROR(ShapeError, trace(a(0)), "trace");
  CHECK_ERROR(ValueError, trace(a, 0, 1, -1), "twice");
  CHECK_ERROR(ValueError, einsum("ij,jk", a), "2 operands and 1");
  CHECK_ERROR(ValueError, einsum("i1", a), "\"1\"");
  CHECK_ERROR(ValueError, einsum("...i...", a), "at most one");
  CHECK_ERROR(ValueError, einsum("ij->k", a), "label k");
  CHECK_ERROR(ValueError, einsum("ij->ii", a), "label i");
  CHECK_ERROR(ValueError, einsum("...j->j", a), "leaves out");
  CHECK_ERROR(ShapeError, einsum("i", a), "one letter for each axis");
  CHECK_ERROR(ShapeError, einsum("ii", ones({1, 3})), "label i");
  CHECK_ERROR(ShapeError, einsum("ij,jk", a, a), "label j", "size 2", "but 3");
}
