// ndx diff: compares two files element by element, and names the worst.
#include <algorithm>
#include <limits>
#include <map>

#include "io/table/dates.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "tool/files/formats.hpp"
#include "tool/files/values.hpp"

namespace ndx::cli {
namespace {

/// It holds every element of every dtype exactly, and their differences without overflow.
using Wide = std::complex<long double>;
constexpr long double infinity = std::numeric_limits<long double>::infinity();

struct Tolerances {
  double relative;
  double absolute;
};

std::vector<Wide> widened(const NDArray& values) {
  const auto by_way_of = [&]<class T>(T) {
    const std::vector<T> narrow = values.to_vector<T>();
    return std::vector<Wide>(narrow.begin(), narrow.end());
  };
  if (is_signed_integer(values.dtype())) return by_way_of(std::int64_t{});
  if (is_unsigned_integer(values.dtype())) return by_way_of(std::uint64_t{});
  return by_way_of(std::complex<double>{});
}

long double magnitude(Wide z) { return z.imag() == 0 ? std::abs(z.real()) : std::abs(z); }

/// NaN is the same as NaN, and infinitely far from everything else. `lost` is what rounding took
/// from a - b.
long double distance(Wide a, Wide b, long double lost) {
  const auto between = [](long double x, long double y) {
    if (x == y || (std::isnan(x) && std::isnan(y))) return 0.0L;
    return std::isnan(x - y) ? infinity : x - y;
  };
  return magnitude({between(a.real(), b.real()) + lost, between(a.imag(), b.imag())});
}

using Rounded = std::span<const io::RoundedInteger>;

Rounded rounded_among(Rounded all, Index start, Index count) {
  const auto from = [&](Index position) {
    return std::partition_point(all.begin(), all.end(), [&](const io::RoundedInteger& each) {
      return each.position < position;
    });
  };
  return {from(start), from(start + count)};
}

/// What the element at this position lacks of the number in its file.
long double remainder_at(const FileArray& array, Index position) {
  const Rounded found = rounded_among(array.rounded, position, 1);
  if (found.empty()) return 0;
  const __int128_t exact = found[0].value;
  return static_cast<long double>(exact - static_cast<__int128_t>(static_cast<double>(exact)));
}

Shape position_of(Index flat, const Shape& shape) {
  Shape position = shape;
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
    position[axis] = flat % shape[axis];
  }
  return position;
}

/// The worst element is the one whose difference passes its tolerance by most, or comes nearest.
/// `coordinates` say where the elements are, if they are those that sparse matrices store.
Json compare_elements(const FileArray& first, const FileArray& second, Tolerances tolerances,
                      const std::optional<NDArray>& coordinates = {}) {
  constexpr Index block = 1 << 14;
  const NDArray a = first.dense();
  const NDArray b = second.dense();
  const NDArray flat_a = a.ravel();
  const NDArray flat_b = b.ravel();
  Index differing = 0;
  Index worst = -1;
  long double worst_excess = -infinity;
  long double worst_distance = 0;
  for (Index start = 0; start < a.size(); start += block) {
    const NDArray some_a = flat_a(range(start, start + block));
    const NDArray some_b = flat_b(range(start, start + block));
    const bool is_exact = rounded_among(first.rounded, start, block).empty() &&
                          rounded_among(second.rounded, start, block).empty();
    if (is_exact && a.dtype() == b.dtype() && array_equal(some_a, some_b)) continue;
    const std::vector<Wide> x = widened(some_a);
    const std::vector<Wide> y = widened(some_b);
    for (Index i = 0; i < std::ssize(x); ++i) {
      const long double lost =
          is_exact ? 0 : remainder_at(first, start + i) - remainder_at(second, start + i);
      const long double apart = distance(x[i], y[i], lost);
      if (apart == 0) continue;
      const long double scale = std::isfinite(magnitude(y[i])) ? magnitude(y[i]) : 0;
      const long double excess = apart - (tolerances.absolute + tolerances.relative * scale);
      if (excess > 0) ++differing;
      if (excess <= worst_excess) continue;
      worst = start + i;
      worst_excess = excess;
      worst_distance = apart;
    }
  }

  Json result = {{"same", differing == 0}, {"elements", a.size()}, {"differing", differing}};
  const std::string elements = text(a.size(), coordinates ? " stored elements" : " elements");
  result["message"] = differing > 0 ? text(differing, " of ", elements, " differ")
                                    : text("all ", elements, " are ",
                                           worst < 0 ? "equal" : "within the tolerances");
  if (worst < 0) return result;
  const Shape position =
      coordinates ? Shape((*coordinates)(worst).to_vector<Index>()) : position_of(worst, a.shape());
  const auto worst_of = [&](const FileArray& array, const NDArray& flat, const FileArray& other) {
    const Rounded exact = rounded_among(array.rounded, worst, 1);
    if (!exact.empty()) return to_json(exact[0].value);
    // Beside a long integer, its neighbour shows all its digits too.
    const Json value = element_to_json(flat(worst));
    const bool is_neighbour = value.is_number_float() && worst_distance < 0x1p52 &&
                              !rounded_among(other.rounded, worst, 1).empty();
    return is_neighbour ? to_json(static_cast<__int128_t>(value.get<double>())) : value;
  };
  const Json found = {{"index", to_json(position)},
                      {"a", worst_of(first, flat_a, second)},
                      {"b", worst_of(second, flat_b, first)},
                      {"difference", to_json(static_cast<double>(worst_distance))}};
  result["message"] =
      text(plain(result["message"]), "; the worst is at ", position, ": ", plain(found["a"]),
           " against ", plain(found["b"]), ", a difference of ", plain(found["difference"]));
  result["worst"] = found;
  return result;
}

Json mismatch(const std::string& message) { return {{"same", false}, {"message", message}}; }

/// The matrix, with a stored zero wherever only the other has an entry.
sparse::Coo padded_to(const sparse::Coo& matrix, const sparse::Coo& other) {
  return {concat({matrix.values(), zeros({other.nnz()}, matrix.dtype())}),
          concat({matrix.indices(), other.indices()}), matrix.shape()};
}

Json compare_arrays(const FileArray& a, const FileArray& b, Tolerances tolerances) {
  if (a.shape() != b.shape()) {
    return mismatch(text("shapes ", a.shape(), " and ", b.shape(), " differ"));
  }
  if (!a.pattern || !b.pattern) return compare_elements(a, b, tolerances);
  const sparse::Coo x = padded_to(*a.pattern, *b.pattern);
  return compare_elements({x.values()}, {padded_to(*b.pattern, *a.pattern).values()}, tolerances,
                          x.indices());
}

struct File {
  std::string path;
  Format::Kind kind;
  FileArrays arrays;

  bool is_table() const { return kind == Format::Kind::table; }
  bool has_names() const {
    return kind == Format::Kind::archive || (!arrays.empty() && arrays[0].column);
  }
  bool holds_a_matrix() const {
    return !has_names() && (is_table() || kind == Format::Kind::matrix);
  }
};

/// A table has no dtype, so it takes that of the array beside it, if its numbers fit.
void load(File& file, const FileArrays& beside, const options::variables_map& given) {
  file.arrays =
      load_file(file.path, given, beside.size() == 1 ? beside[0].values.dtype() : DType::float64);
}

/// Text is compared by its labels, and dates and times in the finer unit. Tolerances are for
/// numbers.
Json compare_columns(const FileArray& a, const FileArray& b, Tolerances tolerances) {
  const auto kind_of = [](const FileArray& array) {
    return array.column ? array.column->kind : ColumnKind::number;
  };
  if (kind_of(a) != kind_of(b))
    return mismatch("they are of different kinds among numbers, text, dates and times");
  if (kind_of(a) == ColumnKind::number || a.shape() != b.shape())
    return compare_arrays(a, b, tolerances);
  if (kind_of(a) != ColumnKind::text) {
    const Index finer = io::nanoseconds_in(std::max(a.column->unit, b.column->unit));
    const auto counts = [&](const FileArray& array) {
      return FileArray{array.values * (io::nanoseconds_in(array.column->unit) / finer)};
    };
    return compare_arrays(counts(a), counts(b), {0, 0});
  }
  const auto of_a = a.values.to_vector<Index>(), of_b = b.values.to_vector<Index>();
  const auto label = [](const FileArray& array, Index code) {
    return code < 0 ? Json() : Json(array.column->labels[code]);
  };
  for (std::size_t row = 0; row < of_a.size(); ++row) {
    const Json x = label(a, of_a[row]), y = label(b, of_b[row]);
    if (x != y)
      return mismatch(
          text("the first row that differs is ", row, ": ", to_text(x), " against ", to_text(y)));
  }
  return compare_arrays(a, a, tolerances);
}

Json compare_files(const File& a, const File& b, Tolerances tolerances) {
  const bool by_name = a.has_names() && b.has_names();
  if (!by_name && (a.arrays.size() != 1 || b.arrays.size() != 1)) {
    throw UsageError("the files do not hold one array each; choose one with --member");
  }
  // A file that holds only a matrix holds a vector as one column.
  const auto shaped = [&](FileArray array) {
    if ((a.holds_a_matrix() || b.holds_a_matrix()) && array.shape().size() < 2) {
      if (array.pattern) {
        array.pattern = (*array.pattern)(all, new_axis);
      } else {
        array.values = array.values.reshape({array.values.size(), 1});
      }
    }
    return array;
  };
  std::map<std::string, std::pair<std::optional<FileArray>, std::optional<FileArray>>> pairs;
  for (const File* file : {&a, &b}) {
    for (const FileArray& each : file->arrays) {
      const auto side = [&](const std::string& name) -> auto& {
        return file == &a ? pairs[name].first : pairs[name].second;
      };
      // Columns may share a name.
      std::string name = by_name ? *each.name : "";
      for (int repeat = 2; side(name); ++repeat) name = text(*each.name, " (", repeat, ')');
      side(name) = shaped(each);
    }
  }

  Json results = Json::array();
  for (const auto& [name, pair] : pairs) {
    const auto& [x, y] = pair;
    results.push_back(x && y ? compare_columns(*x, *y, tolerances)
                             : mismatch("only in " + (x ? a.path : b.path)));
    if (by_name) results.back()["name"] = name;
  }
  return results;
}

double tolerance(const options::variables_map& given, const char* option) {
  const double value = given[option].as<double>();
  if (std::isfinite(value) && value >= 0) return value;
  throw UsageError(text("--", option, " is ", value, "; give a finite number of 0 or more"));
}

void declare_diff(options::options_description& description,
                  options::positional_options_description& positions) {
  declare_files({"a", "b"}, description, positions);
  const auto number = [] { return options::value<double>()->default_value(0)->value_name("X"); };
  description.add_options()                                               //
      ("rtol", number(), "elements agree if |a - b| <= atol + rtol |b|")  //
      ("atol", number(), "the absolute tolerance");
}

int run_diff(const options::variables_map& given, bool json) {
  const Tolerances tolerances{tolerance(given, "rtol"), tolerance(given, "atol")};
  const auto operand = [&](const char* name) {
    const auto& path = given[name].as<std::string>();
    return File{path, format_to_read(path).kind, {}};
  };
  File a = operand("a");
  File b = operand("b");
  File& first = a.is_table() ? b : a;
  Json results;
  try {
    load(first, {}, given);
    load(a.is_table() ? a : b, first.arrays, given);
    results = compare_files(a, b, tolerances);
  } catch (const IoError& error) {
    throw UsageError(error.what());  // As with diff(1), status 1 is kept for a difference.
  } catch (const std::bad_alloc&) {
    throw UsageError(text("there is too little memory to compare ", a.path, " with ", b.path));
  }

  bool same = true;
  for (const Json& result : results) {
    same = same && result["same"].get<bool>();
    const std::string label = result.contains("name") ? to_text(result["name"]) + ": " : "";
    if (!json) std::cout << label << plain(result["message"]) << '\n';
  }
  if (json) print({{"same", same}, {"arrays", results}});
  return same ? exit_success : exit_failure;
}

}  // namespace

const Command diff_command = {"diff", "A B", "Compare two files, and name the worst element",
                              declare_diff, run_diff};

}  // namespace ndx::cli
