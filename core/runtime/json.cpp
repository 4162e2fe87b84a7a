#include "runtime/json.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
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
  if (size > Json::largest_file) {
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

std::string key_path(const std::string& parent, const std::string& key) {
  return parent.empty() || key.starts_with('[') ? parent + key : parent + '.' + key;
}

}  // namespace

/// Receives the parser's events.
class Json::Builder {
public:
  explicit Builder(const std::string& file)
      : file_(std::make_shared<std::string>(file)), bytes_(read_text(file)), stream_(bytes_) {}

  Json build() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() { return add(Kind::null, "null"); }
  bool boolean(bool value) { return add(Kind::boolean, text(value)); }
  bool number_integer(std::int64_t value) { return add(Kind::number, text(value)); }
  bool number_unsigned(std::uint64_t value) { return add(Kind::number, text(value)); }
  bool number_float(double value, const std::string&) { return add(Kind::number, text(value)); }
  bool string(const std::string& value) { return add(Kind::string, value); }
  bool binary(const nlohmann::json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(Kind::object); }
  bool start_array(std::size_t) { return open(Kind::array); }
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
    fail<BackendError>(text(*file_, ", line ", line_, ", column ", column),
                       "malformed JSON: ", what.substr(start, 200),
                       "; correct it (keys and strings take double quotes, a last item takes no "
                       "comma, and the least file is {})");
  }

private:
  struct Level {
    Json* value;
    std::shared_ptr<const std::string> path;
    std::set<std::string> keys;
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

  Json& append(Kind kind, const std::string& value_text) {
    Level* level = levels_.empty() ? nullptr : &levels_.back();
    const bool is_member = level != nullptr && level->value->is_object();
    if (!is_member) count_lines();
    Json& value = level != nullptr ? level->value->children_.emplace_back() : root_;
    value.kind_ = kind;
    value.text_ = value_text;
    value.file_ = file_;
    value.line_ = line_;
    if (level == nullptr) return value;

    value.parent_path_ = level->path;
    value.key_ = is_member ? key_ : text('[', level->value->children_.size() - 1, ']');
    if (value.key_.size() > longest_key) value.refuse("the key is over 256 bytes long; shorten it");
    if (is_member && !level->keys.insert(key_).second) {
      value.refuse("the key appears twice; keep one");
    }
    if ((value.key_ + value_text).find('\0') != std::string::npos) {
      value.refuse("text may not hold \\u0000; remove it");
    }
    return value;
  }

  bool add(Kind kind, const std::string& value_text) {
    append(kind, value_text);
    return true;
  }

  bool open(Kind kind) {
    Json& value = append(kind, "");
    if (levels_.size() == deepest_nesting) {
      value.refuse("values are nested more than 16 deep; is it the right file?");
    }
    const std::string path = levels_.empty() ? "" : key_path(*value.parent_path_, value.key_);
    levels_.push_back({&value, std::make_shared<std::string>(path), {}});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  std::shared_ptr<const std::string> file_;
  std::string bytes_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  std::size_t line_start_ = 0;
  std::int64_t line_ = 1;
  std::string key_;
  std::vector<Level> levels_;
  Json root_;
};

Json Json::read(const std::string& file) { return Builder(file).build(); }

std::string Json::place() const {
  const std::string position = text(*file_, ", line ", line_);
  return parent_path_ ? position + ", " + in_quotes(key_path(*parent_path_, key_)) : position;
}

std::string Json::folder() const { return fs::path(*file_).parent_path(); }

void Json::refuse(const std::string& problem) const { fail<BackendError>(place(), problem); }

void Json::require(bool holds, const std::string& expected) const {
  if (holds) return;
  const std::string found = kind_ == Kind::object   ? "an object"
                            : kind_ == Kind::array  ? "an array"
                            : kind_ == Kind::string ? "the string " + in_quotes(text_)
                                                    : text_;
  refuse(text("found ", found, "; write ", expected));
}

const std::vector<Json>& Json::members() const {
  require(is_object(), "an object, in { }");
  return children_;
}

void Json::allow_keys(const std::vector<std::string>& keys) const {
  for (const Json& member : members()) {
    if (std::find(keys.begin(), keys.end(), member.key_) != keys.end()) continue;
    member.refuse(
        text("unknown key", suggestion(member.key_, keys), "; use one of: ", joined(keys)));
  }
}

const Json* Json::find(const std::string& key) const {
  for (const Json& member : members()) {
    if (member.key_ == key) return &member;
  }
  return nullptr;
}

const Json& Json::at(const std::string& key) const {
  const Json* member = find(key);
  if (member == nullptr) refuse(text("the key ", in_quotes(key), " is missing; add it"));
  return *member;
}

const std::vector<Json>& Json::elements() const {
  require(kind_ == Kind::array, "an array, in [ ]");
  return children_;
}

const std::string& Json::string() const {
  require(kind_ == Kind::string, "a string, in double quotes");
  require(!trimmed(text_).empty(), "a string that is not blank");
  return text_;
}

std::string Json::path() const { return fs::path(folder()) / string(); }

int Json::integer(int least, int most) const {
  int value = 0;
  const char* end = text_.data() + text_.size();
  const auto [stop, error] = std::from_chars(text_.data(), end, value);
  require(kind_ == Kind::number && error == std::errc{} && stop == end && value >= least &&
              value <= most,
          text("an integer from ", least, " to ", most));
  return value;
}

bool Json::boolean() const {
  require(kind_ == Kind::boolean, "true or false");
  return text_ == "true";
}

const std::string& Json::scalar_text() const {
  require(kind_ == Kind::string || kind_ == Kind::number || kind_ == Kind::boolean,
          "a string, a number, true or false");
  return text_;
}

}  // namespace ndx::runtime
