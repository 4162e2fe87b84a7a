// ndx show: the shape, dtype, statistics and a preview of each array in a file.
#include <iomanip>

#include "cli/formats.hpp"
#include "cli/values.hpp"
#include "ndx/logic.hpp"
#include "ndx/print.hpp"
#include "ndx/reductions.hpp"
#include "runtime/names.hpp"

namespace ndx::cli {
namespace {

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

Json describe(const FileArray& array) {
  Json facts = Json::object();
  if (array.name) facts["name"] = *array.name;
  facts["shape"] = to_json(array.values.shape());
  facts["dtype"] = to_string(array.values.dtype());
  if (!array.column_names.empty()) facts["columns"] = array.column_names;
  add_statistics(array.values, facts);
  facts["preview"] = to_string(array.values, {.threshold = 200, .linewidth = 100});
  return facts;
}

void print_for_people(const FileArray& array, const Json& facts) {
  const auto line = [](const std::string& label, const std::string& value) {
    std::cout << std::left << std::setw(9) << label << value << '\n';
  };
  // Names go out quoted and escaped, since a file can put anything in them.
  if (array.name) line("name", to_text(*array.name));
  line("shape", to_string(array.values.shape()));
  line("dtype", plain(facts["dtype"]));
  std::vector<std::string> names;
  for (const std::string& name : array.column_names) {
    if (names.size() <= 20) names.push_back(names.size() < 20 ? to_text(name) : "...");
  }
  if (!names.empty()) line("columns", runtime::joined(names));
  for (const char* statistic : {"nans", "min", "max", "mean", "stddev"}) {
    if (facts.contains(statistic)) line(statistic, plain(facts[statistic]));
  }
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
