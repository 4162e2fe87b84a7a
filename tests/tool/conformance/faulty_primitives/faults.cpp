// Each fault is made for the dtype in which primitives_test.cpp looks for it.
#include "tool/conformance/faulty_primitives/faults.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "ndx/abi/primitives/axes.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/abi/primitives/signal.hpp"

namespace ndx::test {
namespace {

using abi::Operation;
using abi::Primitive;
using abi::Reduction;

template <class T, class Change>
void change_each(const abi::Array& array, Change change) {
  if (itemsize(array.dtype) != sizeof(T)) return;
  for (Int i = 0; i < size_of(array); ++i)
    element_of<T>(array, i) = change(element_of<T>(array, i));
}

/// Runs the task, and then changes an output if it has the dtype.
template <class T, class Change>
void spoil(Passage& p, DType dtype, Change change, std::size_t output = 0) {
  if (p.forward() && output < p.outputs.size() && p.outputs[output].dtype == dtype) {
    change_each<T>(p.outputs[output], change);
  }
}

bool is_only(const Passage& p, Operation operation) {
  const abi::Program program = p.get<abi::Map>().program;
  return program.instruction_count == 1 && program.instructions[0].operation == operation;
}

/// Runs the task with other attributes.
template <class Attributes, class Change>
void forward_with(Passage& p, Change change) {
  auto attributes = p.get<Attributes>();
  change(attributes);
  p.forward(attributes);
}

void ignore_output_strides(Passage& p) {
  std::vector<Int> strides(p.outputs[0].rank, 1);
  for (int axis = p.outputs[0].rank - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * p.outputs[0].shape[axis];
  }
  p.outputs[0].strides = strides.data();
  p.forward();
}

void write_past_the_end(Passage& p) {
  const abi::Array& out = p.outputs[0];
  if (!p.forward() || size_of(out) % 2 == 0) return;
  char* last = address_of(out, 0);
  for (Int i = 0; i < size_of(out); ++i) last = std::max(last, address_of(out, i));
  std::memset(last + itemsize(out.dtype), 0, itemsize(out.dtype));
}

void clear_output(Passage& p) {
  for (Int i = 0; i < size_of(p.outputs[0]); ++i) {
    std::memset(address_of(p.outputs[0], i), 0, itemsize(p.outputs[0].dtype));
  }
}

void sum_in_single_precision(Passage& p) {
  const auto reduce = p.get<abi::Reduce>();
  p.forward();
  if (reduce.kind != Reduction::sum || reduce.program.instruction_count > 0) return;
  const abi::Array& x = p.inputs[0];
  const abi::Array& out = p.outputs[0];
  if (out.dtype != DType::float32 || size_of(x) < 300) return;
  // The output, stretched to the input's shape.
  std::vector<Int> strides(out.strides, out.strides + out.rank);
  for (int axis = 0; axis < out.rank; ++axis) strides[axis] *= out.shape[axis] > 1;
  const abi::Array sums{out.data, x.shape, strides.data(), x.rank, out.dtype};
  for (Int i = 0; i < size_of(x); ++i) {
    if (!(std::abs(element_of<float>(x, i)) < 1000)) return;
  }
  clear_output(p);
  for (Int i = 0; i < size_of(x); ++i) element_of<float>(sums, i) += element_of<float>(x, i);
}

void swap_equal_neighbours(Passage& p) {
  const abi::Array& x = p.inputs[0];
  const abi::Array& out = p.outputs[0];
  if (!p.forward() || x.rank != 1) return;
  for (Int i = 1; i < size_of(out); ++i) {
    Int& before = element_of<Int>(out, i - 1);
    Int& here = element_of<Int>(out, i);
    if (element_of<float>(x, before) == element_of<float>(x, here)) std::swap(before, here);
  }
}

/// Reads only the low half of each int64 index.
void narrow_indices(Passage& p) {
  std::vector<std::vector<Int>> strides(p.inputs.size());
  for (std::size_t k = 1; k < p.inputs.size(); ++k) {
    abi::Array& indices = p.inputs[k];
    if (indices.dtype != DType::int64) continue;
    for (int axis = 0; axis < indices.rank; ++axis) strides[k].push_back(2 * indices.strides[axis]);
    indices.strides = strides[k].data();
    indices.dtype = DType::int32;
  }
  p.forward();
}

void take_any_value(Passage& p) {
  p.forward();
  p.status = abi::Status::done;
}

double a_little_larger(double x) { return x * (1 + 0x1p-36); }

void loosen(Passage& p) { spoil<double>(p, DType::float64, a_little_larger); }

const PrimitiveFault faults[] = {
    {"ignores_output_strides", Primitive::copy, ignore_output_strides},
    {"loses_negative_zero", Primitive::copy,
     [](Passage& p) { spoil<float>(p, DType::float32, [](float x) { return x == 0 ? 0 : x; }); }},
    {"wrong_for_one_dtype", Primitive::copy,
     [](Passage& p) {
       const bool is_hit = !p.inputs.empty() && p.inputs[0].dtype == DType::uint16 &&
                           p.outputs[0].dtype == DType::float64;
       if (is_hit) p.inputs[0].dtype = DType::int16;
       p.forward();
     }},
    {"clears_output_first", Primitive::map,
     [](Passage& p) {
       clear_output(p);
       p.forward();
     }},
    {"maximum_skips_nan", Primitive::map,
     [](Passage& p) {
       abi::Map map = p.get<abi::Map>();
       abi::Instruction instruction = map.program.instructions[0];
       instruction.operation = Operation::fmax;
       if (is_only(p, Operation::maximum)) map.program.instructions = &instruction;
       p.forward(map);
     }},
    {"inexact_exp", Primitive::map,
     [](Passage& p) {
       const bool is_hit = is_only(p, Operation::exp);
       spoil<float>(p, DType::float32,
                    [&](float x) { return is_hit && x < 9 ? x * (1 + 0x1p-21F) : x; });
     }},
    {"flushes_subnormals", Primitive::map,
     [](Passage& p) {
       spoil<double>(p, DType::float64,
                     [](double x) { return std::abs(x) < 0x1p-1022 ? 0 * x : x; });
     }},
    {"keeps_halves_wide", Primitive::map,
     [](Passage& p) {
       abi::Map map = p.get<abi::Map>();
       std::vector<abi::Instruction> list(map.program.instructions,
                                          map.program.instructions + map.program.instruction_count);
       for (abi::Instruction& each : list) {
         if (list.size() == 1 || each.result != DType::float16 ||
             each.operation > Operation::divide)
           continue;
         each.result = each.sources[0].dtype = each.sources[1].dtype = DType::float32;
       }
       map.program.instructions = list.data();
       p.forward(map);
     }},
    {"writes_past_the_end", Primitive::iota, write_past_the_end},
    {"ignores_part_of_key", Primitive::random,
     [](Passage& p) { forward_with<abi::Random>(p, [](auto& random) { random.key[2] = 0; }); }},
    {"single_precision_sum", Primitive::reduce, sum_in_single_precision},
    {"skips_empty_input", Primitive::reduce,
     [](Passage& p) {
       if (size_of(p.inputs[0]) > 0) p.forward();
     }},
    {"ignores_ddof", Primitive::reduce,
     [](Passage& p) { forward_with<abi::Reduce>(p, [](auto& reduce) { reduce.ddof = 0; }); }},
    {"ignores_last_instruction", Primitive::reduce,
     [](Passage& p) {
       auto reduce = p.get<abi::Reduce>();
       abi::Program& program = reduce.program;
       std::vector<abi::Instruction> list(program.instructions,
                                          program.instructions + program.instruction_count);
       if (!list.empty()) list.back().operation = Operation::convert;
       program.instructions = list.data();
       p.forward(reduce);
     }},
    {"differs_between_runs", Primitive::reduce,
     [](Passage& p) {
       static std::atomic<int> calls;
       const bool is_odd = ++calls % 2 != 0 && p.get<abi::Reduce>().kind == Reduction::sum;
       spoil<double>(p, DType::float64,
                     [&](double x) { return is_odd ? std::nextafter(x, 0) : x; });
     }},
    {"loose_scan", Primitive::scan, loosen},
    {"ignores_scale", Primitive::fft,
     [](Passage& p) { forward_with<abi::Fft>(p, [](auto& fft) { fft.scale = 1; }); }},
    {"loose_convolution", Primitive::conv, loosen},
    {"softmax_overflows", Primitive::softmax,
     [](Passage& p) {
       if (!p.forward()) return;
       for (Int i = 0; i < size_of(p.inputs[0]); ++i) {
         if (element_of<float>(p.inputs[0], i) > 89) element_of<float>(p.outputs[0], i) = NAN;
       }
     }},
    {"narrow_indices", Primitive::gather, narrow_indices},
    {"quiets_nans", Primitive::gather,
     [](Passage& p) {
       spoil<std::uint16_t>(p, DType::float16, [](std::uint16_t x) {
         return (x & 0x7fff) > 0x7c00 ? std::uint16_t{0x7e00} : x;
       });
     }},
    {"unchecked_index", Primitive::scatter, take_any_value},
    {"declines_after_writing", Primitive::scatter,
     [](Passage& p) {
       if (!p.forward()) clear_output(p);
     }},
    {"wrong_order_of_axes", Primitive::nonzero,
     [](Passage& p) {
       std::reverse(p.outputs.begin(), p.outputs.end());
       p.forward();
     }},
    {"only_32_inputs", Primitive::concat,
     [](Passage& p) {
       if (p.inputs.size() > 32) std::reverse(p.inputs.begin() + 32, p.inputs.end());
       p.forward();
     }},
    {"changes_input", Primitive::sort,
     [](Passage& p) {
       if (p.forward() && size_of(p.inputs[0]) > 20) element_of<float>(p.inputs[0], 7) = 0;
     }},
    {"unstable_sort", Primitive::argsort, swap_equal_neighbours},
    {"always_skips_nan", Primitive::select,
     [](Passage& p) {
       forward_with<abi::Select>(p, [](auto& select) { select.skips_nan = true; });
     }},
    {"ignores_side", Primitive::searchsorted,
     [](Passage& p) { p.forward(abi::Searchsorted{false}); }},
    {"single_precision_weights", Primitive::histogram,
     [](Passage& p) {
       spoil<double>(p, DType::float64, [](double x) { return static_cast<float>(x); });
     }},
    {"loses_nan", Primitive::matmul,
     [](Passage& p) {
       spoil<float>(p, DType::float32, [](float x) { return std::isnan(x) ? 0 : x; });
     }},
    {"loose_product", Primitive::matmul, loosen},
    {"ignores_conjugate", Primitive::triangular_solve,
     [](Passage& p) {
       forward_with<abi::TriangularSolve>(p, [](auto& solve) {
         if (solve.transpose == abi::Transpose::conjugate)
           solve.transpose = abi::Transpose::transpose;
       });
     }},
    {"misses_singular_matrix", Primitive::solve, [](Passage& p) { p.forward(abi::Solve{true}); }},
    {"loses_sign_of_pivots", Primitive::lu,
     [](Passage& p) { spoil<double>(p, DType::float64, [](double x) { return std::abs(x); }); }},
    {"junk_in_other_triangle", Primitive::cholesky,
     [](Passage& p) {
       spoil<double>(p, DType::float64, [](double x) { return x == 0 ? 1e-300 : x; });
     }},
    {"loose_q", Primitive::qr,
     [](Passage& p) { spoil<double>(p, DType::float64, a_little_larger, 1); }},
    {"vt_not_conjugated", Primitive::svd,
     [](Passage& p) {
       spoil<std::complex<double>>(
           p, DType::complex128, [](auto x) { return std::conj(x); }, 2);
     }},
    {"loose_eigenvalues", Primitive::eigh, loosen},
    {"vectors_not_of_norm_one", Primitive::eig,
     [](Passage& p) {
       spoil<std::complex<double>>(
           p, DType::complex128, [](auto x) { return 2.0 * x; }, 1);
     }},
    {"ignores_rcond", Primitive::lstsq, [](Passage& p) { p.forward(abi::Lstsq{-1}); }},
};

}  // namespace

const PrimitiveFault* find_primitive_fault(std::string_view name) {
  const auto* found = std::ranges::find(faults, name, &PrimitiveFault::name);
  return found != std::end(faults) ? found : nullptr;
}

}  // namespace ndx::test
