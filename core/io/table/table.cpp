#include "ndx/table.hpp"

#include <algorithm>
#include <cmath>

#include "io/lines.hpp"
#include "ndx/creation.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ops/operands.hpp"

namespace ndx {

const Table::Column& Table::column(std::string_view name) const {
  const bool is_exact = std::ranges::count(columns, name, &Column::name) > 0;
  const auto matches = [&](const Column& each) {
    return is_exact ? each.name == name : io::equal_ignoring_case(each.name, name);
  };
  if (const auto count = std::ranges::count_if(columns, matches); count != 1) {
    std::string names;
    for (const Column& each : columns)
      names += names.size() > 200 ? "" : (names.empty() ? "" : ", ") + io::excerpt(each.name);
    fail<IndexError>("Table", count, " columns are named ", io::excerpt(name), "; use one of ",
                     names, names.size() > 200 ? " and so on" : "", ", or its place in `columns`");
  }
  return *std::ranges::find_if(columns, matches);
}

NDArray Table::to_matrix(const std::vector<std::string>& names) const {
  std::vector<NDArray> vectors;
  const auto add = [&](const Column& each) {
    require_real("to_matrix", each.values.dtype());
    const NDArray values = as_dtype(each.values, DType::float64);
    vectors.push_back(each.kind == ColumnKind::text ? where(values < 0, std::nan(""), values)
                                                    : values);
  };
  for (const std::string& name : names) add(column(name));
  if (names.empty()) std::ranges::for_each(columns, add);
  return vectors.empty() ? empty({0, 0}) : stack(vectors, 1);
}

}  // namespace ndx
