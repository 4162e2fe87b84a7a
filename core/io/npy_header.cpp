#include "io/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include "base/elements.hpp"
#include "base/shapes.hpp"

namespace ndx::io {
namespace {

constexpr Index longest_header = Index{1} << 20;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's two codes for each dtype, in the order of DType.
struct TypeCodes {
  std::string_view sized;
  std::string_view letter;
};
constexpr TypeCodes type_codes[dtype_count] = {{"b1", "?"}, {"i1", "b"}, {"i2", "h"}, {"i4", "i"},
                                               {"i8", "q"}, {"u1", "B"}, {"u2", "H"}, {"u4", "I"},
                                               {"u8", "Q"}, {"f2", "e"}, {"", ""},    {"f4", "f"},
                                               {"f8", "d"}, {"c8", "F"}, {"c16", "D"}};

const char* foreign_kind(std::string_view code) {
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") return "long doubles";
  switch (code.empty() ? '\0' : code[0]) {
    case 'O': return "Python objects, which ndx never unpickles";
    case 'S':
    case 'U': return "strings";
    case 'M': return "dates (datetime64)";
    case 'm': return "durations (timedelta64)";
    case 'V': return "raw bytes (void)";
    default: return "an unknown dtype";
  }
}

/// Parses the dictionary: just the Python that a header of a numeric array can hold.
class DictionaryParser {
public:
  DictionaryParser(const Origin& origin, std::string_view source)
      : origin_(origin), rest_(source) {}

  NpyHeader parse() {
    bool has_dtype = false;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr" && !std::exchange(has_dtype, true)) {
        parse_dtype();
      } else if (key == "fortran_order" && !std::exchange(has_order, true)) {
        header_.order = accept("True") ? Order::f : Order::c;
        if (header_.order == Order::c && !accept("False")) malformed("True or False");
      } else if (key == "shape" && !std::exchange(has_shape, true)) {
        parse_shape();
      } else {
        origin_.fail("the header has the unknown or repeated key ", excerpt(key), remedy);
      }
      if (!accept(",") && !rest_.starts_with('}')) malformed(", or }");
    }
    skip_space();
    if (!rest_.empty()) malformed("its end");
    if (!has_dtype || !has_order || !has_shape) {
      const char* other = has_order ? "shape" : "fortran_order";
      origin_.fail("the header lacks the key \"", has_dtype ? other : "descr", '"', remedy);
    }
    return header_;
  }

private:
  static constexpr const char* remedy = "; the file is damaged, so save it again";

  [[noreturn]] void malformed(std::string_view wanted) const {
    origin_.fail("the header has ", excerpt(rest_), " in place of ", wanted, remedy);
  }
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }
  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) malformed(token);
  }

  std::string_view quoted() {
    accept("u");  // from Python 2
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t close = opens ? rest_.find(rest_[0], 1) : rest_.npos;
    if (close == rest_.npos) malformed("a string");
    const std::string_view content = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return content;
  }

  void parse_dtype() {
    if (accept("[") || accept("(") || accept("{")) {
      origin_.fail("it holds a structured array, and ndx has no records; ",
                   "in NumPy, save each field as an array of its own");
    }
    const std::string_view descr = quoted();
    const bool has_order = descr.find_first_of("<>|=") == 0;
    const std::string_view code = descr.substr(has_order ? 1 : 0);
    for (int i = 0; i < dtype_count; ++i) {
      const auto dtype = static_cast<DType>(i);
      if (dtype == DType::bfloat16) continue;
      if (code == type_codes[i].sized || code == type_codes[i].letter ||
          descr == to_string(dtype)) {
        header_.dtype = dtype;
        header_.is_swapped = descr[0] == (native_order == '<' ? '>' : '<') && itemsize(dtype) > 1;
        return;
      }
    }
    origin_.fail("dtype ", excerpt(descr), " means that it holds ", foreign_kind(code),
                 "; in NumPy, convert the array with astype(\"float64\") and save it again");
  }

  void parse_shape() {
    expect("(");
    while (!accept(")")) {
      Index size = 0;
      const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc() || size < 0) malformed("a size from 0 to 2^63 - 1");
      if (rank_of(header_.shape) == max_rank) {
        origin_.fail("the array has more than ", max_rank, " axes; in NumPy, merge some of them");
      }
      header_.shape.push_back(size);
      rest_.remove_prefix(stop - rest_.data());
      accept("L");  // from Python 2
      if (!accept(",") && !rest_.starts_with(')')) malformed(", or )");
    }
  }

  const Origin& origin_;
  std::string_view rest_;
  NpyHeader header_;
};

void check_magic(const Origin& origin, std::string_view start) {
  if (npy_magic.starts_with(start.substr(0, npy_magic.size()))) return;
  if (start.starts_with("PK")) origin.fail("it is a zip archive; use load_npz");
  if (start.starts_with('\x80')) {
    origin.fail("it is a pickle, which ndx never loads; in NumPy, write the array with np.save");
  }
  origin.fail("it is not an .npy file, since it starts with ", excerpt(start),
              "; for a table of text, use load_csv");
}

/// The bytes of the elements, unless they overflow. As for any array, a 0 excuses no other size.
std::optional<Index> bytes_claimed(const NpyHeader& header) {
  Index bytes = itemsize(header.dtype);
  for (const Index size : header.shape) {
    if (__builtin_mul_overflow(bytes, std::max<Index>(size, 1), &bytes)) return std::nullopt;
  }
  if (bytes > Index{1} << 56) return std::nullopt;
  return element_count(header.shape) * itemsize(header.dtype);
}

}  // namespace

NpyHeader read_npy_header(const Origin& origin, Index size, ReadNext read) {
  Index offset = 0;
  const auto take = [&](Index count) {
    if (count > size - offset) {
      origin.fail("it is truncated: its ", size, " bytes end inside the header; copy or save it ",
                  "again");
    }
    std::string bytes(count, '\0');
    read(bytes.data(), count);
    offset += count;
    return bytes;
  };
  check_magic(origin, take(std::min(size, std::ssize(npy_magic))));
  const std::string version = take(2);
  const int major = static_cast<unsigned char>(version[0]);
  if (major < 1 || major > 3 || version[1] != 0) {
    origin.fail("format version ", major, '.', int{static_cast<unsigned char>(version[1])},
                " is unknown; save it as version 1.0, 2.0 or 3.0");
  }
  Index length = 0;
  int shift = 0;
  for (const unsigned char byte : take(major == 1 ? 2 : 4)) {
    length |= Index{byte} << std::exchange(shift, shift + 8);
  }
  if (length > longest_header) {
    origin.fail("the header claims ", length, " bytes, past the limit of ", longest_header,
                "; the file is damaged or holds a structured array");
  }

  const std::string dictionary = take(length);
  NpyHeader header = DictionaryParser(origin, dictionary).parse();
  const std::optional<Index> bytes = bytes_claimed(header);
  if (!bytes) {
    origin.fail("shape ", header.shape, " of ", header.dtype,
                " is past the limit of 2^56 bytes; the file is damaged, so save it again");
  }
  if (*bytes > size - offset) {
    origin.fail("it is truncated: shape ", header.shape, " of ", header.dtype, " needs ", *bytes,
                " bytes and it has ", size - offset, "; copy or save it again");
  }
  header.data_offset = offset;
  header.data_bytes = *bytes;
  return header;
}

std::string npy_header_bytes(std::string_view operation, const Shape& shape, DType dtype,
                             Order order) {
  if (dtype == DType::bfloat16) {
    fail<DTypeError>(operation, "NumPy has no bfloat16; ",
                     "save astype(DType::float32), which holds every value exactly");
  }
  std::string dictionary = text("{'descr': '", itemsize(dtype) == 1 ? '|' : native_order,
                                type_codes[static_cast<int>(dtype)].sized,
                                "', 'fortran_order': ", order == Order::f ? "True" : "False",
                                ", 'shape': ", shape, ", }");
  // Room for the slowest axis to grow to 21 digits, so that programs can append in place.
  if (!shape.empty()) {
    dictionary.append(21 - text(shape[order == Order::c ? 0 : shape.size() - 1]).size(), ' ');
  }
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix = npy_magic.size() + 4;
  dictionary.append(alignment - (prefix + dictionary.size() + 1) % alignment, ' ') += '\n';
  // Even 32 axes fit the 16-bit length of version 1.0.
  return text(npy_magic, '\1', '\0', static_cast<char>(dictionary.size() & 0xFF),
              static_cast<char>(dictionary.size() >> 8), dictionary);
}

}  // namespace ndx::io
