// An operand with tens of millions of elements, too many for the oracle. All but a few are zero, so
// a small model stands for it, and its pages cost nothing until a backend writes them.
#pragma once

#include <string>
#include <vector>

#include "tool/conformance/case.hpp"

namespace ndx::conformance {

/// The indices along one side that the model has.
using Spots = std::vector<Int>;

/// A length whose elements fill more than 128 MiB, and some spots from one end of it to the other.
struct LongSide {
  explicit LongSide(Case&);

  Int length;
  Spots spots;
};

class LongArray {
public:
  /// Element (i, j) of the model lies at offset + rows[i] row_step + columns[j] column_step. Only
  /// those of the form are stored. `count` is the length of the whole.
  struct Placing {
    Spots rows, columns;
    Int row_step, column_step, count;
    Int offset = 0;
    Form form = {};
  };

  LongArray(Case&, std::string name, Placing, const Matrix& model);
  /// A vector with that increment.
  LongArray(Case&, std::string name, const LongSide&, Int increment, const Matrix& model);
  LongArray(const LongArray&) = delete;
  LongArray& operator=(const LongArray&) = delete;
  ~LongArray();

  void* data() const { return data_; }
  /// What the model's elements hold, which must be all that is not zero. It leaves them zero.
  Matrix take_result();

private:
  template <class Visit>
  void for_each_element(Visit);

  std::string name_;
  Placing placing_;
  Int parts_;  ///< of an element
  Int part_bytes_;
  std::size_t mapped_bytes_;
  void* mapping_;
  std::byte* data_;
};

}  // namespace ndx::conformance
