#include "io/safetensors_header.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/shapes.hpp"

namespace ndx::io {
namespace {

static_assert(std::endian::native == std::endian::little, "as the format is");

/// The format's own limit.
constexpr std::uint64_t longest_json = 100'000'000;
constexpr char metadata_key[] = "__metadata__";
/// In the order of DType.
constexpr std::string_view safetensors_dtypes[] = {"BOOL", "I8",  "I16", "I32", "I64",
                                                   "U8",   "U16", "U32", "U64", "F16",
                                                   "BF16", "F32", "F64", "C64"};

/// Takes the JSON as it comes, so that the first thing out of place ends it, and no tree is built.
class HeaderEvents : public nlohmann::json::json_sax_t {
public:
  HeaderEvents(const ByteSource& input, Index data_start)
      : input_(input), data_start_(data_start) {}

  SafetensorsHeader header;

private:
  enum Place { outside, top, metadata, array, list };

  [[noreturn]] void refuse(const std::string& problem) const {
    input_.fail("its header ", name_.empty() ? "" : "for " + excerpt(name_) + ' ', problem,
                "; get the file again, or save it anew");
  }
  /// Other fields of an array are passed over, as the format's own library does.
  bool other(const char* what) const {
    if (!is_ignored()) refuse(text("has ", what, " where the format has none"));
    return true;
  }
  bool is_ignored() const {
    return place_ == array && field_ != "dtype" && field_ != "shape" && field_ != "data_offsets";
  }
  bool skip_into(const char* what) {
    if (++skipped_depth_ > 16) refuse("is nested more than 16 deep");
    return other(what);
  }

  bool null() override { return (place_ == top && name_ == metadata_key) || other("null"); }
  bool boolean(bool) override { return other("a boolean"); }
  bool number_integer(number_integer_t) override { return other("a negative number"); }
  bool number_float(number_float_t, const string_t&) override {
    return other("a fraction or a huge number");
  }
  bool binary(binary_t&) override { return other("bytes"); }

  bool number_unsigned(number_unsigned_t value) override {
    if (place_ != list) return other("a number");
    Shape& numbers = *(field_ == "shape" ? shape_ : offsets_);
    if (value > INT64_MAX || rank_of(numbers) == max_rank)
      refuse(text("has a ", field_, " beyond 2^63, or of more than ", max_rank, " numbers"));
    numbers.push_back(static_cast<Index>(value));
    return true;
  }

  bool string(string_t& value) override {
    if (place_ == metadata) return header.metadata.insert_or_assign(field_, std::move(value)), true;
    if (place_ != array || field_ != "dtype") return other("text");
    const auto* const found = std::ranges::find(safetensors_dtypes, value);
    if (found == std::end(safetensors_dtypes))
      input_.fail(excerpt(name_), " has the dtype ", excerpt(value),
                  ", which ndx lacks; save it as F16, BF16 or F32");
    dtype_ = static_cast<DType>(found - safetensors_dtypes);
    return true;
  }

  bool key(string_t& value) override {
    if (skipped_depth_ == 0) (place_ == top ? name_ : field_) = std::move(value);
    return true;
  }

  bool start_object(std::size_t) override {
    if (place_ != outside && place_ != top) return skip_into("an object");
    place_ = place_ == outside ? top : name_ == metadata_key ? metadata : array;
    dtype_.reset(), shape_.reset(), offsets_.reset();
    return true;
  }

  bool end_object() override {
    if (skipped_depth_ > 0) return --skipped_depth_, true;
    if (place_ == array) add_array();
    place_ = top;
    return true;
  }

  bool start_array(std::size_t) override {
    if (place_ != array || is_ignored() || field_ == "dtype") return skip_into("a list");
    (field_ == "shape" ? shape_ : offsets_).emplace();
    place_ = list;
    return true;
  }

  bool end_array() override {
    skipped_depth_ > 0 ? --skipped_depth_ : place_ = array;
    return true;
  }

  bool parse_error(std::size_t position, const std::string&,
                   const nlohmann::json::exception&) override {
    refuse(text("is not JSON in UTF-8 at byte ", position));
  }

  void add_array() {
    if (!dtype_ || !shape_ || !offsets_ || offsets_->size() != 2)
      refuse("lacks a dtype, a shape or two data_offsets");
    const Index first = (*offsets_)[0], end = (*offsets_)[1], room = input_.size() - data_start_;
    if (end > room)
      refuse(text("puts it up to byte ", end, " of ", room, ", so the file is cut short"));
    __int128_t bytes = itemsize(*dtype_);
    for (const Index size : *shape_) {
      if ((bytes *= std::max<Index>(size, 1)) > INT64_MAX)
        refuse(text("has the shape ", *shape_, ", which is too large"));
    }
    if (end - first != element_count(*shape_) * itemsize(*dtype_))
      refuse(text("gives ", end - first, " bytes for ", *dtype_, " of shape ", *shape_));
    const NpyHeader layout{.dtype = *dtype_,
                           .shape = *shape_,
                           .data_offset = data_start_ + first,
                           .data_bytes = end - first};
    if (!header.arrays.emplace(name_, layout).second) refuse("comes twice");
  }

  const ByteSource& input_;
  Index data_start_;
  Place place_ = outside;
  int skipped_depth_ = 0;
  std::string name_, field_;
  std::optional<DType> dtype_;
  std::optional<Shape> shape_, offsets_;
};

}  // namespace

SafetensorsHeader read_safetensors_header(const ByteSource& input) {
  const std::string start = input.start(24);
  if (start.size() < 9 || start[8] != '{') {
    input.fail("it is not a safetensors file, as it starts with ", excerpt(start),
               start.starts_with("version https://git-lfs")
                   ? "; that is a pointer of Git LFS, so run `git lfs pull`"
                   : "; check the file's format");
  }
  std::uint64_t length = 0;
  input.read(0, 8, &length);
  if (length > longest_json || static_cast<Index>(length) > input.size() - 8) {
    input.fail("its header claims ", length, " bytes, more than the file's ", input.size(),
               " or the format's limit of ", longest_json, "; get the file again");
  }
  std::string json(length, '\0');
  input.read(8, std::ssize(json), json.data());
  Index end = 8 + std::ssize(json);
  HeaderEvents events(input, end);
  nlohmann::json::sax_parse(json, static_cast<nlohmann::json::json_sax_t*>(&events));
  std::vector<std::pair<Index, Index>> ranges{{input.size(), input.size()}};
  for (const auto& [name, array] : events.header.arrays)
    ranges.emplace_back(array.data_offset, array.data_offset + array.data_bytes);
  std::ranges::sort(ranges);
  for (const auto& [first, last] : ranges) {
    if (first != end)
      input.fail("its arrays ", first < end ? "overlap" : "leave a gap", " at byte ",
                 std::min(first, end), "; get the file again, or save it anew");
    end = last;
  }
  return std::move(events.header);
}

std::string safetensors_header_bytes(const SafetensorsHeader& header) {
  nlohmann::json all = nlohmann::json::object();
  for (const auto& [name, array] : header.arrays) {
    if (name == metadata_key)
      fail<ValueError>("save_safetensors", "the format keeps the name ", name,
                       " for itself; choose another");
    if (array.dtype == DType::complex128)
      fail<DTypeError>("save_safetensors", excerpt(name),
                       " is complex128, which the format lacks; use complex64, or save_npz");
    all[name] = {{"dtype", safetensors_dtypes[static_cast<int>(array.dtype)]},
                 {"shape", std::vector(array.shape.begin(), array.shape.end())},
                 {"data_offsets", {array.data_offset, array.data_offset + array.data_bytes}}};
  }
  if (!header.metadata.empty()) all[metadata_key] = header.metadata;
  std::string json;
  try {
    json = all.dump();
  } catch (const nlohmann::json::type_error& error) {
    fail<ValueError>("save_safetensors", "a name or the metadata is not UTF-8 (", error.what(),
                     "); convert it");
  }
  const std::uint64_t length = (json.size() + 7) / 8 * 8;
  if (length > longest_json)
    fail<ValueError>("save_safetensors", "the header would have ", length,
                     " bytes, and the format allows ", longest_json, "; use less metadata");
  json.resize(length, ' ');
  return std::string(reinterpret_cast<const char*>(&length), 8) + json;
}

}  // namespace ndx::io
