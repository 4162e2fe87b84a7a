// An .npz file is a zip archive of .npy files.
#include "io/npz.hpp"

#include <algorithm>
#include <optional>

#include "io/npy_stream.hpp"
#include "io/zip.hpp"

namespace ndx {
namespace {

constexpr std::string_view extension = ".npy";

/// Where macOS adds a file for each one that it zips.
constexpr std::string_view attributes_folder = "__MACOSX/";

class NpzReader {
public:
  NpzReader(std::string_view operation, const std::string& path)
      : input_(io::ByteSource::file(operation, path)), zip_(input_), zip_names_(zip_.names()) {
    // As in NumPy, a member of any name may be an array, and "w" then leaves "w.npy" its extension.
    for (const bool has_extension : {false, true}) {
      for (Index i = 0; i < std::ssize(zip_names_); ++i) {
        const std::string& name = zip_names_[i];
        if (name.ends_with(extension) != has_extension || name.starts_with(attributes_folder) ||
            (!has_extension && zip_.start_of(i, std::ssize(io::npy_magic)) != io::npy_magic)) {
          continue;
        }
        const std::string stem =
            name.substr(0, name.size() - (has_extension ? extension.size() : 0));
        const auto [other, is_new] = members_.emplace(stem, i);
        if (!is_new && (zip_names_[other->second] == name || !members_.emplace(name, i).second)) {
          input_.fail("two members are named ", io::excerpt(name), "; save it again with one");
        }
      }
    }
    if (members_.empty() && !zip_names_.empty()) {
      input_.fail("the archive holds ", io::excerpt(zip_names_[0]),
                  " but no .npy file; write it with np.savez");
    }
  }

  const io::ByteSource& input() const { return input_; }

  /// The name in the archive of the array that has this name, or would have it.
  std::string member_name(const std::string& name) const {
    const auto found = members_.find(name);
    return found != members_.end() ? zip_names_[found->second] : text(name, extension);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(members_.size());
    for (const auto& member : members_) names.push_back(member.first);
    return names;
  }

  NDArray load(std::string_view name) {
    const io::NpyHeader header = open(name);
    NDArray array;
    try {
      array = io::read_npy_elements(header, [&](void* to, Index count) { zip_.read(to, count); });
    } catch (const std::bad_alloc&) {
      zip_.finish();  // Only inflating can tell a false size from a true lack of memory.
      throw;
    }
    zip_.finish();
    return array;
  }

  std::map<std::string, NDArray> load_all() {
    std::map<std::string, NDArray> arrays;
    for (auto member = members_.begin(); member != members_.end(); ++member) {
      try {
        arrays.emplace(member->first, load(member->first));
      } catch (const IoError& error) {
        const auto other =
            !arrays.empty() ? members_.begin()
                            : std::find_if(std::next(member), members_.end(),
                                           [&](const auto& next) { return can_open(next.first); });
        if (other == members_.end()) throw;
        throw IoError(text(error.what(), ". To read the other arrays, such as ",
                           io::excerpt(other->first),
                           ", give one's name to load_npz(path, name) or ",
                           "to the ndx program's --member; npz_names lists them"));
      }
    }
    return arrays;
  }

private:
  io::NpyHeader open(std::string_view name) {
    const io::Origin origin = input_.part("array " + io::excerpt(name));
    return io::read_npy_header(origin, zip_.open(find(name), origin),
                               [&](void* to, Index count) { zip_.read(to, count); });
  }

  bool can_open(std::string_view name) {
    try {
      open(name);
      return true;
    } catch (const IoError&) {
      return false;
    }
  }

  Index find(std::string_view name) const {
    auto found = members_.find(name);
    if (found == members_.end() && name.ends_with(extension)) {
      found = members_.find(name.substr(0, name.size() - extension.size()));
    }
    if (found != members_.end()) return found->second;
    std::string some;
    for (const auto& member : members_) {
      if (some.size() < 200)
        some += (some.empty() ? ", such as " : ", ") + io::excerpt(member.first);
    }
    input_.fail("no array is named ", io::excerpt(name), "; use one of its ", members_.size(),
                " names", some);
  }

  io::ByteSource input_;
  io::ZipReader zip_;
  std::vector<std::string> zip_names_;
  std::map<std::string, Index, std::less<>> members_;
};

/// An array takes the place of the one of its name in `old`.
std::vector<io::ZipMember> members_for(std::string_view operation,
                                       const std::map<std::string, NDArray>& arrays,
                                       const NpzReader* old = nullptr) {
  constexpr std::size_t longest_name = 0xFFFF - extension.size();
  std::vector<io::ZipMember> members;
  for (const auto& [name, array] : arrays) {
    const bool has_controls =
        std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; });
    if (name.size() > longest_name || has_controls) {
      fail<ValueError>(operation, "the name ", io::excerpt(name), " has control characters or ",
                       "more than ", longest_name, " bytes; use another");
    }
    if (name.starts_with(attributes_folder)) {
      fail<ValueError>(operation, "the name ", io::excerpt(name),
                       " is in a folder that readers skip; use another");
    }
    io::NpyBlocks blocks(text(operation, ": array ", io::excerpt(name)), array);
    members.push_back({old != nullptr ? old->member_name(name) : text(name, extension),
                       blocks.size(), [blocks]() mutable { return blocks.next(); }});
  }
  return members;
}

}  // namespace

std::map<std::string, NDArray> load_npz(const std::filesystem::path& path) {
  return NpzReader("load_npz", path).load_all();
}

NDArray load_npz(const std::filesystem::path& path, std::string_view name) {
  return NpzReader("load_npz", path).load(name);
}

std::vector<std::string> npz_names(const std::filesystem::path& path) {
  return NpzReader("npz_names", path).names();
}

void save_npz(const std::filesystem::path& path, const std::map<std::string, NDArray>& arrays,
              SaveNpzOptions options) {
  const std::vector<io::ZipMember> members = members_for("save_npz", arrays);
  io::Output output("save_npz", path);
  io::write_zip(output, members, options.compressed);
  output.commit();
}

void io::update_npz(std::string_view operation, const std::string& path,
                    const std::map<std::string, NDArray>& arrays, SaveNpzOptions options) {
  Output::revise(operation, path, [&](Output& output) {
    std::optional<NpzReader> old;
    try {
      if (output.replaces_file() && ByteSource::file(operation, path).start(2) == "PK") {
        old.emplace(operation, path);
      }
    } catch (const IoError& error) {
      throw IoError(text(error.what(), ". To replace it with all that it holds, remove it first"));
    }
    write_zip(output, members_for(operation, arrays, old ? &*old : nullptr), options.compressed,
              old ? &old->input() : nullptr);
  });
}

}  // namespace ndx
