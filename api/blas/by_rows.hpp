// A matrix that lies by rows is its transpose by columns. This rewrites a call to suit.
#pragma once

#include <cstdlib>
#include <vector>

#include "serving.hpp"

namespace ndx::drop_in {

/// Changes the arguments, which are CBLAS's own copies, for as long as it lives. BLAS has no
/// conjugate without a transpose, so where one is needed the vectors are conjugated instead.
template <Routine id, class T>
class ByRows {
public:
  explicit ByRows(Addresses<id>& given) : at_(given) {
    using enum Routine;
    constexpr std::size_t last = signature.size() - 1;
    if constexpr (has('U')) letter('U') ^= 'U' ^ 'L';
    if constexpr (has('S')) letter('S') ^= 'L' ^ 'R';
    if constexpr (is_among<id, gemv, gbmv, ger, gerc, gemm, symm, hemm, trmm, trsm>)
      exchange(size, size + 1);
    if constexpr (id == gemm) exchange(0, 1), exchange(6, 8), exchange(7, 9);
    if constexpr (id == gbmv) exchange(3, 4);
    if constexpr (is_among<id, ger, gerc, her2, hpr2>) exchange(3, 5), exchange(4, 6);

    bool needs_conjugate = is_among<id, hemv, hbmv, hpmv>;
    if constexpr (is_among<id, herk, her2k>) {
      letter('T') = letter('T') == 'N' ? 'C' : 'N';
    } else if constexpr (has('T') && !is_among<id, gemm, trmm, trsm>) {
      needs_conjugate = abi::is_complex<T> && letter('T') == 'C';
      letter('T') = letter('T') == 'N' ? 'T' : 'N';
    }
    if constexpr (!abi::is_complex<T>) {
    } else if constexpr (is_among<id, gemv, gbmv, hemv, hbmv, hpmv>) {
      if (!needs_conjugate) return;
      conjugate_scalar(signature.find('x'), 0), conjugate_scalar(last - 2, 1);
      conjugate_input(last - 4, integer(size + is_among<id, gemv, gbmv>), 0);
      conjugate_output(last - 1, integer(size));
    } else if constexpr (has('D') && !has('S')) {
      if (needs_conjugate) conjugate_output(last - 1, integer(size));
    } else if constexpr (is_among<id, gerc, her, hpr, her2, hpr2>) {
      conjugate_input(3, integer(size), 0);
      if constexpr (!is_among<id, her, hpr>) conjugate_input(5, integer(size + (id == gerc)), 1);
    } else if constexpr (id == her2k) {
      conjugate_scalar(4, 0);
    }
  }
  ByRows(const ByRows&) = delete;
  ByRows& operator=(const ByRows&) = delete;
  ~ByRows() { conjugate_in_place(); }

private:
  static constexpr std::string_view signature = signature_of(id);
  /// The place of the first size.
  static constexpr std::size_t size = signature.find('i');

  static constexpr bool has(char kind) { return signature.find(kind) != signature.npos; }
  char& letter(char kind) { return *static_cast<char*>(at_[signature.find(kind)]); }
  std::int32_t& integer(std::size_t place) { return *static_cast<std::int32_t*>(at_[place]); }
  void exchange(std::size_t a, std::size_t b) { std::swap(at_[a], at_[b]); }

  void conjugate_scalar(std::size_t place, int slot) {
    scalars_[slot] = std::conj(*static_cast<T*>(at_[place]));
    at_[place] = &scalars_[slot];
  }

  /// Its increment follows a vector.
  void conjugate_input(std::size_t place, Int count, int slot) {
    std::int32_t& increment = integer(place + 1);
    if (count <= 0 || increment == 0) return;
    try {
      copies_[slot].resize(count);
    } catch (const std::exception& error) {
      end_program(error);
    }
    for (Int i = 0; i < count; ++i)
      copies_[slot][i] = std::conj(static_cast<T*>(at_[place])[i * std::abs(increment)]);
    at_[place] = copies_[slot].data();
    increment = increment > 0 ? 1 : -1;
  }

  void conjugate_output(std::size_t place, Int count) {
    output_ = static_cast<T*>(at_[place]);
    step_ = std::abs(Int{integer(place + 1)}), count_ = step_ > 0 ? count : 0;
    conjugate_in_place();
  }

  void conjugate_in_place() const {
    if constexpr (abi::is_complex<T>) {
      for (Int i = 0; i < count_; ++i) output_[i * step_] = std::conj(output_[i * step_]);
    }
  }

  Addresses<id>& at_;
  T scalars_[2] = {};
  std::vector<T> copies_[2];
  T* output_ = nullptr;
  Int step_ = 0, count_ = 0;
};

}  // namespace ndx::drop_in
