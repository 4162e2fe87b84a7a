// The softmax of contiguous rows that a block holds in its registers.
#pragma once

#include "kernels/elements/real_functions.hpp"
#include "kernels/elements/totals.hpp"
#include "kernels/formula.hpp"

namespace ndx::cuda::kernels {

/// A row has `packs` packs, and 2^`lane_bits` threads.
template <class In, class Out, class Packing, bool is_logarithmic>
struct Softmax {
  using T = Working<Out>;

  void run() const {
    const int bits = static_cast<int>(lane_bits);
    const int lane = thread_in_block() & ((1 << bits) - 1);
    const Int row = thread_number() >> bits;
    const int own_packs = row < rows ? static_cast<int>(packs) : 0;
    const auto for_each_pack = [&](auto visit) {
      NDX_UNROLLED
      for (int d = 0; d < Packing::depth; ++d) {
        const int pack = lane + (d << bits);
        if (pack < own_packs) visit(d, (row * packs + pack) * Packing::width);
      }
    };

    Pack<Packing, In> given[Packing::depth];
    for_each_pack([&](int d, Int at) { given[d] = load_pack<Packing, In>(in + at); });
    T values[Packing::depth][Packing::width];
    Greatest<T> greatest;
    for_each_pack([&](int d, Int) {
      NDX_UNROLLED
      for (int j = 0; j < Packing::width; ++j)
        greatest.add(values[d][j] = convert<T>(convert<In>(given[d].at[j])), 0);
    });
    const T top = merged_among_threads(greatest, 0, bits).value(1);

    std::conditional_t<is_logarithmic, LogOfSum<T>, Sum<T>> sum;
    for_each_pack([&](int d, Int) {
      NDX_UNROLLED
      for (T& value : values[d]) {
        const T term = op::exp(value - top);
        sum.add(term, 0);
        value = is_logarithmic ? value - top : term;
      }
    });
    const auto total = static_cast<T>(merged_among_threads(sum, 0, bits).value(1));

    const T share = 1 / total;
    for_each_pack([&](int d, Int at) {
      Pack<Packing, Out> pack;
      NDX_UNROLLED
      for (int j = 0; j < Packing::width; ++j)
        pack.at[j] = convert<Out>(is_logarithmic ? values[d][j] - total : values[d][j] * share);
      store_pack<Packing, Out>(out + at, pack);
    });
  }

  const Stored<In>* in;
  Out* out;
  Int rows;
  Int packs;
  Int lane_bits;
};

}  // namespace ndx::cuda::kernels
