// The iota primitive.
#include <algorithm>
#include <cmath>
#include <optional>

#include "base/threads.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/kernels/sequences.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/generation.hpp"

namespace ndx::cpu {
namespace {

/// Writes `length` values, from number `begin` on.
void write_whole(abi::WholeSequence whole, Index begin, int length, std::uint64_t* values) {
  std::uint64_t value = whole.first + begin * whole.step;
  if (whole.numerator == 0) return kernels::count_wholes(value, whole.step, 8, values, length);
  // The remainder is carried from one value to the next, which saves a division for each.
  const __uint128_t product = __uint128_t{whole.numerator} * begin;
  value += static_cast<std::uint64_t>(product / whole.denominator);
  auto rest = static_cast<std::uint64_t>(product % whole.denominator);
  const std::uint64_t room = whole.denominator - whole.numerator;
  for (int i = 0; i < length; ++i) {
    values[i] = value;
    const bool carries = rest >= room;
    rest += whole.numerator - (whole.denominator & -std::uint64_t{carries});
    value += whole.step + carries;
  }
}

/// The same, of a sequence of `count`.
void write_real(abi::RealSequence real, Index count, Index begin, int length, double* values) {
  kernels::count_reals(real, begin, values, length);
  if (begin + length == count) values[length - 1] = real.last;
  if (begin == 0) values[0] = real.first;
  for (int i = 0; real.rounds_down && i < length; ++i) values[i] = std::floor(values[i]);
}

/// The same values as doubles, which more processors convert in vectors, if those are exact.
std::optional<abi::Iota> as_doubles(const abi::Iota& iota, Index count) {
  const auto first = static_cast<double>(static_cast<Index>(iota.whole.first));
  const auto step = static_cast<double>(static_cast<Index>(iota.whole.step));
  const double last = first + step * static_cast<double>(count - 1);
  if (iota.dtype != DType::int64 || iota.whole.numerator != 0 ||
      std::max(std::abs(first), std::abs(last)) >= 0x1p51) {
    return std::nullopt;
  }
  return abi::Iota{DType::float64, {}, {first, last, first, step, 1, false}};
}

void write_sequence(const abi::Iota& iota, const NDArray& out) {
  constexpr Index block = 512;
  const Index count = out.size();
  const Index width = itemsize(out.dtype());
  std::byte* elements = bytes_of(out);
  const bool converts = iota.dtype != out.dtype();
  const kernels::Kernel cast = kernels::cast_kernel(iota.dtype, out.dtype());
  const abi::WholeSequence& whole = iota.whole;
  const bool wraps = is_integer(iota.dtype) && is_integer(out.dtype()) && whole.numerator == 0;
  const int threads = threads_for(count * 2 * (wraps ? width : std::max<Index>(width, 8)));
  parallel_for(count, threads, [&](Index begin, Index end) {
    if (wraps) {
      return kernels::count_wholes(whole.first + begin * whole.step, whole.step, width,
                                   elements + begin * width, end - begin);
    }
    alignas(64) std::byte staged[block * 8];
    for (; begin < end; begin += block) {
      const auto length = static_cast<int>(std::min(block, end - begin));
      void* values = converts ? staged : elements + begin * width;
      if (iota.dtype == DType::float64) {
        write_real(iota.real, count, begin, length, static_cast<double*>(values));
      } else {
        write_whole(whole, begin, length, static_cast<std::uint64_t*>(values));
      }
      if (converts) cast(&values, elements + begin * width, length);
    }
  });
}

}  // namespace

void run(const abi::Iota& iota, const Task& task) {
  const DType dtype = task.output().dtype();
  write_contiguously(task.operation, task.output(), dtype, [&](const NDArray& out) {
    write_sequence(is_inexact(dtype) ? as_doubles(iota, out.size()).value_or(iota) : iota, out);
  });
}

}  // namespace ndx::cpu
