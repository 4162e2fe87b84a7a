// How kernels feed a formula, which is the class that launch/expression.cpp writes for a program.
// It has the types `Inputs` and `Result`, and is called with one element of each input.
#pragma once

#include "kernels/elements/types.hpp"

namespace ndx::cuda::kernels {

template <int its_number, class T>
struct Input {
  static constexpr int number = its_number;
  using Type = T;
};

template <class... Each>
struct InputList {
  static constexpr int count = sizeof...(Each);
};

/// Those of a formula's inputs, and a spare.
template <class Formula>
using Addresses = Several<const void*, Formula::Inputs::count + 1>;

/// A thread takes `depth` packs of `width` neighbouring elements, and loads them all before it uses
/// any. If they are aligned, each is one access. Bit k of `repeats` says that input k has one
/// element for a whole pack.
template <int its_width, int its_depth, bool are_aligned, unsigned repeats>
struct Packing {
  static constexpr int width = its_width, depth = its_depth;
  static constexpr bool is_aligned = are_aligned;
  using Shallow = Packing<width, 1, are_aligned, repeats>;
  static constexpr bool is_repeated(int input) { return (repeats >> input & 1) != 0; }
};
using Singly = Packing<1, 1, false, 0>;

/// Bytes that move in the widest accesses that their alignment allows.
template <int size, int alignment>
struct alignas(alignment) Bytes {
  Unsigned<(alignment < 4 ? alignment : 4)> words[size / (alignment < 4 ? alignment : 4)];
};

template <class Packing, class T>
using Pack = Several<Stored<T>, Packing::width>;
template <class Packing, class T>
using PackBytes =
    Bytes<sizeof(Pack<Packing, T>), Packing::is_aligned ? sizeof(Pack<Packing, T>) : alignof(T)>;

template <class Packing, class T>
Pack<Packing, T> load_pack(const Stored<T>* from) {
  if constexpr (Packing::is_aligned) {
    const PackBytes<Packing, T> bytes = *reinterpret_cast<const PackBytes<Packing, T>*>(from);
    return std::bit_cast<Pack<Packing, T>>(bytes);
  } else {
    return {*from};
  }
}

template <class Packing, class T>
void store_pack(Stored<T>* to, const Pack<Packing, T>& pack) {
  if constexpr (Packing::is_aligned) {
    *reinterpret_cast<PackBytes<Packing, T>*>(to) = std::bit_cast<PackBytes<Packing, T>>(pack);
  } else {
    *to = pack.at[0];
  }
}

template <class Packing, class In, class Offsets>
auto load_packs(const void* address, const Offsets* places) {
  using T = typename In::Type;
  Several<Pack<Packing, T>, Packing::depth> packs;
  NDX_UNROLLED
  for (int d = 0; d < Packing::depth; ++d) {
    const Stored<T>* from = static_cast<const Stored<T>*>(address) + places[d].at[In::number];
    if constexpr (Packing::is_repeated(In::number)) {
      const Stored<T> value = *from;
      NDX_UNROLLED
      for (Stored<T>& element : packs.at[d].at) element = value;
    } else {
      packs.at[d] = load_pack<Packing, T>(from);
    }
  }
  return packs;
}

/// Calls `use(d, values)` with the formula's values for the pack at each of the places.
template <class Packing, class Formula, class Offsets, class Use, class... In>
void evaluate(const Formula& formula, InputList<In...>, const Addresses<Formula>& inputs,
              [[maybe_unused]] const Offsets* places, Use use) {
  [&](const auto&... packs) {
    NDX_UNROLLED
    for (int d = 0; d < Packing::depth; ++d) {
      Several<typename Formula::Result, Packing::width> values;
      NDX_UNROLLED
      for (int j = 0; j < Packing::width; ++j) values.at[j] = formula(packs.at[d].at[j]...);
      use(d, values);
    }
  }(load_packs<Packing, In>(inputs.at[In::number], places)...);
}

/// The offsets of element `j` of the pack at `place`.
template <class Packing, class Index, int count>
Several<Index, count> within_pack(Several<Index, count> place, int j) {
  NDX_UNROLLED
  for (int k = 0; k < count; ++k) place.at[k] += Packing::is_repeated(k) ? 0 : j;
  return place;
}

}  // namespace ndx::cuda::kernels
