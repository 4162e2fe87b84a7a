// Reads configuration files and manifests. Every value knows its place, and every accessor throws
// a BackendError that names the file, the line and the key.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ndx::runtime {

class Json {
public:
  static constexpr std::uintmax_t largest_file = 1 << 20;

  /// Allows comments and a byte-order mark. Refuses repeated keys, files over 1 MiB and nesting
  /// deeper than 16.
  static Json read(const std::string& file);

  /// Its key in the object that holds it, or "[i]" in an array.
  const std::string& key() const { return key_; }
  /// As in: /etc/ndx.json, line 3, "backends.mkl.use"
  std::string place() const;
  /// The folder of its file.
  std::string folder() const;
  [[noreturn]] void refuse(const std::string& problem) const;

  bool is_object() const { return kind_ == Kind::object; }
  /// The members of an object.
  const std::vector<Json>& members() const;
  /// Requires an object that has no other keys than these.
  void allow_keys(const std::vector<std::string>& keys) const;
  /// The member of an object, or null.
  const Json* find(const std::string& key) const;
  /// The member of an object, which must have it.
  const Json& at(const std::string& key) const;
  /// The elements of an array.
  const std::vector<Json>& elements() const;

  /// A string that is not blank.
  const std::string& string() const;
  /// A string as an absolute path; a relative one starts at the file's folder.
  std::string path() const;
  int integer(int least, int most) const;
  bool boolean() const;
  /// A string, or the text of a number or boolean.
  const std::string& scalar_text() const;

private:
  class Builder;
  enum class Kind { null, boolean, number, string, array, object };

  void require(bool holds, const std::string& expected) const;

  Kind kind_ = Kind::null;
  std::string text_;
  std::vector<Json> children_;
  std::string key_;
  std::shared_ptr<const std::string> file_;
  std::shared_ptr<const std::string> parent_path_;
  std::int64_t line_ = 1;
};

}  // namespace ndx::runtime
