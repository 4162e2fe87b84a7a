// ndx show: the shape, dtype, statistics and a preview of each array in a file.

#include "io/table/dates.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/print.hpp"
#include "ndx/reductions.hpp"
#include "runtime/names.hpp"
#include "tool/files/formats.hpp"
#include "tool/files/values.hpp"
#include "tool/table.hpp"

namespace ndx::cli {
namespace {

const PrintOptions preview = {.threshold = 200, .linewidth = 100};

void add_statistics(const NDArray& values, Json& facts) {
  const auto nans = count_nonzero(isnan(values)).item<Index>();
  facts["nans"] = nans;
  if (nans == values.size()) return;
  if (!is_complex(values.dtype())) {
    facts["min"] = element_to_json(nanmin(values));
    facts["max"] = element_to_json(nanmax(values));
  }
  facts["mean"] = element_to_json(nanmean(values));
  facts["stddev"] = element_to_json(nanstddev(values));
}

/// The same over every element, the zeros that are not stored included.
void add_statistics(const sparse::Coo& matrix, Json& facts) {
  const NDArray& values = matrix.values();
  const double elements = element_count_of(matrix);
  const double unstored = elements - static_cast<double>(matrix.nnz());
  if (unstored == 0) return add_statistics(values, facts);
  add_statistics(concat({values, zeros({1}, values.dtype())}), facts);
  const double counted = elements - facts["nans"].get<double>();
  const NDArray wide = values.astype(promote_types(values.dtype(), DType::float64));
  const NDArray known = take(wide, flatnonzero(!isnan(wide)));
  const NDArray average = sum(known) / counted;
  facts["mean"] = element_to_json(average);
  const NDArray squares = sum(square(abs(known - average))) + square(abs(average)) * unstored;
  facts["stddev"] = element_to_json(sqrt(squares / counted));
}

/// As the dense matrix would be shown, from only its corners if it is large.
std::string preview_of(const sparse::Coo& matrix) {
  if (element_count_of(matrix) <= static_cast<double>(preview.threshold)) {
    return to_string(matrix.to_dense(), preview);
  }
  const Index edge = preview.edgeitems;
  Shape shape = matrix.shape();
  for (Index& size : shape) size = std::min(size, 2 * edge + 1);
  const NDArray corners = empty(shape, matrix.dtype());
  for (const Range rows : {range(0, edge + 1), range(-edge, none)}) {
    for (const Range columns : {range(0, edge + 1), range(-edge, none)}) {
      if (matrix.rank() == 1) {
        corners(rows) = matrix(rows).to_dense();
      } else {
        corners(rows, columns) = matrix(rows, columns).to_dense();
      }
    }
  }
  PrintOptions summary = preview;
  summary.threshold = 0;
  return to_string(corners, summary);
}

Json describe(const FileArray& array) {
  Json facts = Json::object();
  if (array.name) facts["name"] = *array.name;
  facts["shape"] = to_json(array.shape());
  facts["dtype"] = to_string(array.values.dtype());
  if (!array.column_names.empty()) facts["columns"] = array.column_names;
  const ColumnKind kind = array.column ? array.column->kind : ColumnKind::number;
  if (kind == ColumnKind::date || kind == ColumnKind::time)
    facts["unit"] = text(io::name_of(array.column->unit),
                         kind == ColumnKind::date ? " since 1970" : " since midnight");
  if (kind == ColumnKind::text) {
    facts["labels"] = array.column->labels;
    facts["missing"] = count_nonzero(array.values < 0).item<Index>();
  } else if (array.pattern) {
    facts["entries"] = array.pattern->nnz();
    add_statistics(*array.pattern, facts);
  } else {
    add_statistics(array.values, facts);
  }
  facts["preview"] = array.pattern ? preview_of(*array.pattern) : to_string(array.values, preview);
  return facts;
}

void print_for_people(const FileArray& array, const Json& facts) {
  Table table({Table::Column{7}});
  // Names go out quoted and escaped, since a file can put anything in them.
  if (array.name) table.add({"name", to_text(*array.name)});
  table.add({"shape", to_string(array.shape())});
  table.add({"dtype", plain(facts["dtype"])});
  for (const char* list : {"columns", "labels"}) {
    std::vector<std::string> names;
    for (const Json& name : facts.value(list, Json::array())) {
      if (names.size() <= 20) names.push_back(names.size() < 20 ? to_text(name) : "...");
    }
    if (!names.empty()) table.add({list, runtime::joined(names)});
  }
  for (const char* statistic :
       {"unit", "missing", "entries", "nans", "min", "max", "mean", "stddev"}) {
    if (facts.contains(statistic)) table.add({statistic, plain(facts[statistic])});
  }
  table.print(std::cout);
  std::cout << plain(facts["preview"]) << '\n';
}

void declare_show(options::options_description& description,
                  options::positional_options_description& positions) {
  declare_files({"file"}, description, positions);
}

int run_show(const options::variables_map& given, bool json) {
  Json described = Json::array();
  for (const FileArray& array : load_file(given["file"].as<std::string>(), given)) {
    if (!json && !described.empty()) std::cout << '\n';
    described.push_back(describe(array));
    if (!json) print_for_people(array, described.back());
  }
  if (json) print({{"arrays", described}});
  if (!json && described.empty()) std::cout << "no arrays\n";
  return exit_success;
}

}  // namespace

const Command show_command = {"show", "FILE", "Show the shape, statistics and a preview of a file",
                              declare_show, run_show};

}  // namespace ndx::cli
