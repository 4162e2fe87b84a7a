// Starts a kernel of kernels/families/:
//
//     Launch(gpu, "sort", "ReadKeys").of(out.dtype, keys.dtype).with(keys, out, size, flips)
//         .in_threads(size);
#pragma once

#include "kernels/walk.hpp"
#include "launch/axes.hpp"
#include "launch/expression.hpp"

namespace ndx::cuda {

class Launch {
public:
  Launch(Gpu& gpu, std::string_view family, std::string_view name);

  /// The kernel's template arguments.
  template <class... Parameters>
  Launch& of(const Parameters&... parameters) {
    ((type_.append(", "), add_parameter(parameters)), ...);
    return *this;
  }

  /// Its members in order, each of whole words. The kernel does not compile if their sizes differ.
  template <class... Members>
  Launch& with(const Members&... members) {
    (add_member(members), ...);
    return *this;
  }

  void in_blocks(Int blocks);
  void in_threads(Int threads) { in_blocks(divide_up(threads, kernels::block_size)); }

private:
  void add_parameter(std::string_view name) { type_.append(name); }
  void add_parameter(Int number) { type_.append(number); }
  void add_parameter(DType dtype) { type_.append(type_name(dtype)); }
  void add_parameter(const Expression&) { type_.append("Formula"); }
  void add_parameter(const Packing& packing);
  void add_parameter(const Axes& axes);

  template <class Whole>
  requires std::integral<Whole> || std::is_enum_v<Whole>
  void add_member(Whole value) { words_.push_back(static_cast<std::uint64_t>(value)); }
  void add_member(double value) { add_member(std::bit_cast<std::uint64_t>(value)); }
  void add_member(const Tensor& array) { add_member(std::bit_cast<std::uint64_t>(array.data)); }
  void add_member(const Sizes& values) {
    words_.insert(words_.end(), values.begin(), values.end());
  }
  void add_member(const kernels::Divisor& divisor) {
    with(divisor.size, divisor.shift, divisor.multiplier);
  }
  void add_member(const Axes& axes);
  void add_member(const Expression& formula);
  /// The addresses of a formula's inputs.
  void add_member(Tensors inputs);

  Gpu& gpu_;
  std::string_view name_;
  Text source_, type_;
  Words words_;
};

}  // namespace ndx::cuda
