#include "kept_task.hpp"

#include <algorithm>
#include <span>

#include "ndx/abi/primitives/axes.hpp"
#include "ndx/abi/primitives/elements.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/abi/primitives/signal.hpp"

namespace ndx::test_device {
namespace {

/// Points `values` at a copy of them, and returns it.
template <class T>
std::span<T> keep(KeptTask& kept, const T*& values, abi::Int count) {
  if (values == nullptr) return {};
  const auto copy = std::make_shared<std::vector<T>>(values, values + count);
  kept.parts.push_back(copy);
  values = copy->data();
  return *copy;
}

template <class Attributes>
Attributes& keep_attributes(KeptTask& kept) {
  const auto* attributes = static_cast<const Attributes*>(kept.task.attributes);
  Attributes& copy = keep(kept, attributes, 1).front();
  kept.task.attributes = attributes;
  return copy;
}

void keep_program(KeptTask& kept, abi::Program& program) {
  keep(kept, program.constants, program.constant_count);
  keep(kept, program.instructions, program.instruction_count);
}

bool keep_if_checked(KeptTask& kept, abi::Indexing& indexing) {
  return std::ranges::all_of(keep(kept, indexing.axes, indexing.count),
                             &abi::IndexedAxes::is_checked);
}

template <class... Attributes>
bool keep_if_among(KeptTask& kept) {
  return ((kept.task.primitive == abi::primitive_of<Attributes> &&
           (keep_attributes<Attributes>(kept), true)) ||
          ...);
}

bool keep_unless_it_may_decline(KeptTask& kept) {
  switch (kept.task.primitive) {
    case abi::Primitive::copy:
      keep(kept, keep_attributes<abi::CopyElements>(kept).value, 1);
      return true;
    case abi::Primitive::map:
      keep_program(kept, keep_attributes<abi::Map>(kept).program);
      return true;
    case abi::Primitive::reduce:
      keep_program(kept, keep_attributes<abi::Reduce>(kept).program);
      return true;
    case abi::Primitive::gather:
      return keep_if_checked(kept, keep_attributes<abi::Gather>(kept).indexing);
    case abi::Primitive::scatter:
      return keep_if_checked(kept, keep_attributes<abi::Scatter>(kept).indexing);
    case abi::Primitive::conv:
      keep(kept, keep_attributes<abi::Conv>(kept).axes, kept.task.outputs[0].rank - 2);
      return true;
    case abi::Primitive::select: {
      auto& select = keep_attributes<abi::Select>(kept);
      keep(kept, select.fractions, select.fraction_count);
      return true;
    }
    default:  // these point to nothing
      return keep_if_among<abi::Iota, abi::Random, abi::Scan, abi::Softmax, abi::Concat, abi::Sort,
                           abi::Argsort, abi::Searchsorted, abi::Histogram, abi::Matmul, abi::Fft>(
          kept);
  }
}

}  // namespace

KeptTask keep_task(const abi::Task& task, Memory& memory) {
  KeptTask kept{task, false, {}};
  for (const auto arrays : {keep(kept, kept.task.inputs, task.input_count),
                            keep(kept, kept.task.outputs, task.output_count)}) {
    for (abi::Array& array : arrays) {
      array.data = memory.translate(array);
      keep(kept, array.shape, array.rank);
      keep(kept, array.strides, array.rank);
    }
  }
  kept.may_be_late = keep_unless_it_may_decline(kept);
  return kept;
}

}  // namespace ndx::test_device
