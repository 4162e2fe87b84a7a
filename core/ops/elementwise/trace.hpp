// What tracing a function records.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "ndx/traced.hpp"
#include "ops/operands.hpp"
#include "primitives/operations.hpp"

namespace ndx {

/// An operation that can be traced.
struct TracedOperation {
  std::string_view name;
  /// The public function, which defines the result.
  NDArray (*eager)(Operands);
  /// The row that it runs in the usual case, if there is one.
  std::optional<Operation> row;
  bool swaps_operands = false;
};

struct detail::TraceNode {
  enum class Kind { argument, array, number, cast, operation };

  Kind kind;
  std::size_t argument = 0;
  NDArray array{};
  Scalar number = false;
  DType dtype = DType::float64;  // of a cast
  const TracedOperation* operation = nullptr;
  std::vector<std::shared_ptr<const TraceNode>> operands{};
  int depth = 0;
};

/// A function's values in the order in which they are computed; the last is its result.
struct Trace {
  struct Value {
    const detail::TraceNode* node;
    int operands[3];
    int last_use;
  };

  explicit Trace(detail::TracedReduction result);

  detail::TracedReduction ending;  // with a null name if there is no reduction
  std::vector<Value> values;
};

}  // namespace ndx
