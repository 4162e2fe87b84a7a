#include "launch/launch.hpp"

#include "runtime/library.hpp"

namespace ndx::cuda {

Launch::Launch(Gpu& gpu, std::string_view family, std::string_view name) : gpu_(gpu), name_(name) {
  source_.append("#include \"kernels/families/", family, ".hpp\"\n");
}

void Launch::add_parameter(const Packing& packing) {
  type_.append("Packing<", packing.width, ", ", packing.depth, ", ", packing.is_aligned, ", ",
               packing.repeats, ">");
}

void Launch::add_parameter(const Axes& axes) {
  type_.append(axes.is_narrow ? "Walk<int, " : "Walk<Int, ", axes.list.size(), ", ", axes.count,
               ">");
}

void Launch::add_member(const Axes& axes) {
  add_member(axes.size());
  for (const Axis& axis : axes.list)
    with(kernels::Divisor(axis.size, axes.is_narrow ? 32 : 64), axis.strides);
}

// Both end in a spare word, as an array cannot be empty.
void Launch::add_member(const Expression& formula) {
  formula.write(source_);
  words_.insert(words_.end(), formula.constants().begin(), formula.constants().end());
  add_member(0);
}

void Launch::add_member(Tensors inputs) {
  for (const Tensor& input : inputs) add_member(input);
  add_member(0);
}

void Launch::in_blocks(Int blocks) {
  if (blocks == 0) return;
  constexpr std::size_t most_words = 32764 / 8;
  if (blocks > INT32_MAX || words_.size() > most_words)
    throw sdk::Declined("it is too large for one kernel");
  source_.append("NDX_KERNEL(", name_, ", ", words_.size(), type_.view(), ")\n");
  const CUfunction kernel = gpu_.kernel(source_.view(), name_);
  void* arguments[] = {words_.data()};
  gpu_.pool.making_room([&] {
    NDX_CUDA(cuLaunchKernel)
    (kernel, static_cast<unsigned>(blocks), 1, 1, kernels::block_size, 1, 1, 0,
     gpu_.stream.handle(), arguments, nullptr);
  });
}

}  // namespace ndx::cuda
