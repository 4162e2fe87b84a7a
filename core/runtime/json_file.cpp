#include "runtime/json_file.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/message.hpp"
#include "runtime/names.hpp"

namespace ndx::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t deepest_nesting = 16;
constexpr std::size_t longest_key = 256;

std::string read_text(const std::string& file) {
  std::error_code error;
  // Only a regular file has a size; a pipe or a device could block for ever.
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) {
    fail<BackendError>(file, "cannot be read: ", error.message(), "; name an existing JSON file");
  }
  if (size > largest_json_file) {
    fail<BackendError>(file, "has ", size,
                       " bytes, over the limit of 1 MiB; is it the right file?");
  }
  std::string bytes(size, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
    fail<BackendError>(file, "cannot be read; check its permissions");
  }
  // The parser would take a zero byte for the end of the text.
  if (bytes.find('\0') != std::string::npos) {
    fail<BackendError>(file, "holds zero bytes, as UTF-16 and binary files do; save it as UTF-8");
  }
  return bytes;
}

/// Receives the parser's events, to number the values and refuse what the tree would hide.
class Survey {
public:
  Survey(JsonFile& file, const std::string& bytes) : file_(file), bytes_(bytes), stream_(bytes) {}

  void run() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
  }

  bool null() { return add(); }
  bool boolean(bool) { return add(); }
  bool number_integer(std::int64_t) { return add(); }
  bool number_unsigned(std::uint64_t) { return add(); }
  bool number_float(double, const std::string&) { return add(); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const nlohmann::json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(true); }
  bool start_array(std::size_t) { return open(false); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(const std::string& name) {
    key_ = name;
    count_lines();
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const std::exception& error) {
    count_lines();
    // After the parser's own prefix and position comes what it found and what it expected.
    const std::string_view what = error.what();
    const std::size_t dash = what.find(" - ");
    const std::size_t start = dash != std::string_view::npos ? dash + 3 : what.find("] ") + 2;
    const std::size_t column = counted_ - line_start_ + 1;
    fail<BackendError>(text(file_.name, ", line ", line_, ", column ", column),
                       "malformed JSON: ", what.substr(start, 200),
                       "; correct it (keys and strings take double quotes, a last item takes no "
                       "comma, and the least file is {})");
  }

private:
  /// An object or array that has not ended.
  struct Level {
    std::size_t number;
    std::string path;
    bool is_object;
    std::size_t count = 0;
  };

  /// Advances to the last character that the parser has taken.
  void count_lines() {
    const auto taken =
        static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < taken; ++counted_) {
      if (bytes_[counted_] != '\n') continue;
      ++line_;
      line_start_ = counted_ + 1;
    }
  }

  std::string last_path() const {
    return levels_.empty() ? "" : key_path(levels_.back().path, key_);
  }

  [[noreturn]] void refuse_last(const char* problem) const {
    fail<BackendError>(file_.place(file_.lines.size() - 1, last_path()), problem);
  }

  bool add(const std::string& words = "") {
    // A member is on the line of its key.
    if (levels_.empty() || !levels_.back().is_object) count_lines();
    file_.lines.push_back(line_);
    if (levels_.empty()) return true;

    Level& parent = levels_.back();
    if (!parent.is_object) key_ = text('[', parent.count++, ']');
    if (key_.size() > longest_key) refuse_last("the key is over 256 bytes long; shorten it");
    if (!file_.numbers.try_emplace({parent.number, key_}, file_.lines.size() - 1).second) {
      refuse_last("the key appears twice; keep one");
    }
    if ((key_ + words).find('\0') != std::string::npos) {
      refuse_last("text may not hold \\u0000; remove it");
    }
    return true;
  }

  bool open(bool is_object) {
    add();
    if (levels_.size() == deepest_nesting) {
      refuse_last("values are nested more than 16 deep; is it the right file?");
    }
    levels_.push_back({file_.lines.size() - 1, last_path(), is_object});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  JsonFile& file_;
  const std::string& bytes_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  std::size_t line_start_ = 0;
  std::int64_t line_ = 1;
  std::string key_;
  std::vector<Level> levels_;
};

}  // namespace

JsonFile::JsonFile(std::string file) : name(std::move(file)) {
  const std::string bytes = read_text(name);
  // A callback could do this in the same pass, but makes the parser quadratic in a list of objects.
  Survey(*this, bytes).run();
  root = nlohmann::json::parse(bytes, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

std::string JsonFile::place(std::size_t number, const std::string& key_path) const {
  return text(name, ", line ", lines[number], number == 0 ? "" : ", " + in_quotes(key_path));
}

std::string key_path(const std::string& parent, const std::string& key) {
  return parent.empty() || key.starts_with('[') ? parent + key : parent + '.' + key;
}

}  // namespace ndx::runtime
