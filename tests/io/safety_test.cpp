// Nothing is lost to a full disk or a kill, and no file makes ndx allocate what it merely claims.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <functional>
#include <thread>

#include "helpers.hpp"
#include "ndx/testing.hpp"

using namespace ndx;
using namespace ndx::test;
namespace fs = std::filesystem;

namespace {

#if defined(__SANITIZE_ADDRESS__)
constexpr bool has_address_sanitizer = true;
#elif defined(__has_feature)
constexpr bool has_address_sanitizer = __has_feature(address_sanitizer);
#else
constexpr bool has_address_sanitizer = false;
#endif

enum Outcome { returned, refused, refused_otherwise, out_of_memory, killed, other };

/// Runs `action` in a child process under a limit. It is refused if an IoError holds `message`.
Outcome under_limit(int resource, rlim_t limit, std::string_view message,
                    const std::function<void()>& action) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    try {
      set_num_threads(1);
      const rlimit both{limit, limit};
      if (setrlimit(resource, &both) != 0) _exit(other);
      action();
      _exit(returned);
    } catch (const IoError& error) {
      _exit(std::string_view(error.what()).find(message) != message.npos ? refused
                                                                         : refused_otherwise);
    } catch (const std::bad_alloc&) {
      _exit(out_of_memory);
    } catch (...) {
      _exit(other);
    }
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status)) return WTERMSIG(status) == SIGKILL ? killed : other;
  return static_cast<Outcome>(WEXITSTATUS(status));
}

Outcome with_32_mb_to_spare(std::string_view message, const std::function<void()>& action) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return under_limit(RLIMIT_AS, pages * getpagesize() + (32 << 20), message, action);
}

Index files_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

const std::function<void(const fs::path&, const NDArray&)> savers[] = {
    [](const fs::path& path, const NDArray& a) { save_npy(path, a); },
    [](const fs::path& path, const NDArray& a) { save_csv(path, a); },
    [](const fs::path& path, const NDArray& a) {
      save_npz(path, {{"a", a}});
    },
    [](const fs::path& path, const NDArray& a) {
      save_npz(path, {{"a", a}}, {.compressed = true});
    },
    [](const fs::path& path, const NDArray& a) { sparse::save_mtx(path, a); },
    [](const fs::path& path, const NDArray& a) { sparse::save_mtx(path, sparse::Coo(a)); },
    [](const fs::path& path, const NDArray& a) { create_npy(path, a.shape()); }};

/// Changes the size that an archive's only member claims to unpack to.
std::string claiming(std::string archive, std::uint32_t size) {
  for (const std::size_t at : {std::size_t{22}, archive.rfind("PK\1\2") + 24}) {
    for (int i = 0; i < 4; ++i) archive[at + i] = static_cast<char>(size >> 8 * i);
  }
  return archive;
}

/// An ACL as Linux stores it: read and write for the owner and for user 12345, and these for the
/// group and the others.
std::string acl_with(char group, char others) {
  const auto entry = [](char tag, char permissions, const std::string& id = "\xFF\xFF\xFF\xFF") {
    return std::string{tag, 0, permissions, 0} + id;
  };
  return std::string{2, 0, 0, 0} + entry(1, 6) + entry(2, 6, {0x39, 0x30, 0, 0}) + entry(4, group) +
         entry(0x10, 6) + entry(0x20, others);
}

constexpr char access_acl[] = "system.posix_acl_access";

bool set_attribute(const fs::path& path, const char* name, const std::string& value) {
  return setxattr(path.c_str(), name, value.data(), value.size(), 0) == 0;
}

std::string attribute(const fs::path& path, const char* name) {
  char value[256];
  const ssize_t size = getxattr(path.c_str(), name, value, sizeof value);
  return {value, static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

bool has_acls() {
  const TemporaryFolder folder;
  return set_attribute(folder.write("probe", ""), access_acl, acl_with(0, 0));
}

}  // namespace

TEST_CASE("a full disk or a kill leaves the old file whole") {
  const TemporaryFolder folder;
  const NDArray large = testing::seeded_values({200, 100}, 1);
  for (const auto& save : savers) {
    const fs::path path = folder.write("data", "old");
    CHECK(under_limit(RLIMIT_FSIZE, 50000, "nothing was changed; make room", [&] {
            std::signal(SIGXFSZ, SIG_IGN);
            save(path, large);
          }) == refused);
    CHECK(read_file(path) == "old");
    CHECK(files_in(folder.path()) == 1);

    const TemporaryFolder littered;  // Not every file system has files without names.
    const fs::path victim = littered.write("data", "old");
    CHECK(under_limit(RLIMIT_FSIZE, 50000, "", [&] {
            std::signal(SIGXFSZ, [](int) { raise(SIGKILL); });
            save(victim, large);
          }) == killed);
    CHECK(read_file(victim) == "old");
  }
}

TEST_CASE("a save keeps permissions and follows links") {
  const TemporaryFolder folder;
  const fs::path link = folder.path() / "link";
  fs::create_symlink("inner/data", link);
  for (const auto& save : savers) {
    const fs::path path = folder.write("inner/data", "old");
    fs::permissions(path, fs::perms{0640});
    save(link, eye(2));
    CHECK(fs::is_symlink(link));
    CHECK(read_file(path) != "old");
    CHECK(fs::status(path).permissions() == fs::perms{0640});
    CHECK(files_in(path.parent_path()) == 1);
  }

  fs::remove(folder.path() / "inner/data");
  const mode_t before = umask(027);
  save_npy(link, eye(2));
  umask(before);
  CHECK(fs::status(folder.path() / "inner/data").permissions() == fs::perms{0640});

  CHECK_ERROR(IoError, save_npy(folder.path() / "absent/a.npy", eye(2)), "save_npy",
              "absent/a.npy");
  CHECK_ERROR(IoError, save_npy(folder.path(), eye(2)), "directory");
  fs::create_symlink("loop", folder.path() / "loop");
  CHECK_ERROR(IoError, save_npy(folder.path() / "loop", eye(2)), "symbolic links");
}

TEST_CASE("a save keeps an ACL, and gains none" * doctest::skip(!has_acls())) {
  const TemporaryFolder folder;
  const fs::path shared = folder.write("shared", "old");
  const fs::path plain = folder.write("plain", "old");
  fs::permissions(plain, fs::perms{0640});
  REQUIRE(set_attribute(shared, access_acl, acl_with(0, 0)));
  const bool has_note = set_attribute(shared, "user.note", "mine");
  REQUIRE(set_attribute(folder.path(), "system.posix_acl_default", acl_with(6, 4)));
  for (const auto& save : savers) {
    save(shared, eye(2));
    CHECK(attribute(shared, access_acl) == acl_with(0, 0));
    CHECK(attribute(shared, "user.note") == (has_note ? "mine" : ""));
    save(plain, eye(2));
    CHECK(attribute(plain, access_acl).empty());
    CHECK(fs::status(plain).permissions() == fs::perms{0640});
  }
}

TEST_CASE("a file that changes its group is opened to nobody new" *
          doctest::skip(geteuid() != 0 || !has_acls())) {
  const TemporaryFolder folder;
  fs::permissions(folder.path(), fs::perms::all);
  const fs::path shared = folder.write("shared", "old");
  const fs::path plain = folder.write("plain", "old");
  REQUIRE(set_attribute(shared, access_acl, acl_with(4, 6)));
  fs::permissions(plain, fs::perms{0646});
  REQUIRE(chown(shared.c_str(), 0, 54321) == 0);
  REQUIRE(chown(plain.c_str(), 0, 54321) == 0);
  const NDArray values = eye(2);
  CHECK(under_limit(RLIMIT_CORE, 0, "", [&] {
          if (chdir(folder.path().c_str()) != 0 || setuid(12345) != 0) _exit(other);
          save_npy("shared", values);
          save_npy("plain", values);
        }) == returned);
  CHECK(attribute(shared, access_acl) == acl_with(0, 4));
  CHECK(fs::status(plain).permissions() == fs::perms{0604});
}

TEST_CASE("create_npy leaves the old file if it cannot map the new one" *
          doctest::skip(has_address_sanitizer)) {
  const TemporaryFolder folder;
  const fs::path path = folder.write("data", "old");
  const int descriptor = open(path.c_str(), O_RDWR);
  for (const fs::path& name : {path, fs::path("/dev/fd/" + std::to_string(descriptor))}) {
    CHECK(with_32_mb_to_spare("nothing was changed", [&] { create_npy(name, {1 << 26}); }) ==
          refused);
    CHECK(read_file(path) == "old");
    CHECK(files_in(folder.path()) == 1);
  }
  close(descriptor);
}

TEST_CASE("a descriptor that appends loses nothing") {
  const TemporaryFolder folder;
  const fs::path path = folder.write("log", "");
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND);
  const std::string name = "/dev/fd/" + std::to_string(descriptor);
  save_npz(name, {{"a", eye(2)}});
  CHECK(same(load_npz(path, "a"), eye(2)));
  const std::string archive = read_file(path);
  CHECK_ERROR(IoError, save_npz(name, {{"b", eye(2)}}), "cannot follow", "nothing was changed");
  CHECK_ERROR(IoError, create_npy(name, {2}), "cannot follow");
  save_csv(name, eye(1));
  CHECK(read_file(path) == archive + "1\n");
  close(descriptor);
}

TEST_CASE("a read-only file is not replaced" * doctest::skip(geteuid() == 0)) {
  const TemporaryFolder folder;
  const fs::path path = folder.write("data", "old");
  fs::permissions(path, fs::perms{0444});
  CHECK_ERROR(IoError, save_npy(path, eye(2)), "Permission denied");
  CHECK(read_file(path) == "old");
}

TEST_CASE("a pipe is written and read, not replaced") {
  const TemporaryFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const std::jthread writer([&] { save_csv(pipe, eye(200)); });
  CHECK(same(load_csv(pipe), eye(200)));
  CHECK(fs::is_fifo(pipe));
}

TEST_CASE("an open file, such as redirected output, is written in place") {
  const TemporaryFolder folder;
  const fs::path path = folder.write("log", "longer than the table");
  fs::create_hard_link(path, folder.path() / "same");
  std::FILE* file = std::fopen(path.c_str(), "r");
  save_csv("/dev/fd/" + std::to_string(fileno(file)), eye(1));
  std::fclose(file);
  CHECK(read_file(folder.path() / "same") == "1\n");
}

TEST_CASE("a reader sees one whole file while others save") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "a.npy";
  save_npy(path, zeros({5000}));
  const auto keep_saving = [&](int value) {
    for (int i = 0; i < 10; ++i) save_npy(path, full({5000}, value));
  };
  const std::jthread first(keep_saving, 1);
  const std::jthread second(keep_saving, 2);
  for (int i = 0; i < 300; ++i) {
    const NDArray seen = load_npy(path);
    CHECK(same(seen, full({5000}, seen.at<double>(0))));
  }
}

TEST_CASE("false claims are refused under a memory cap" * doctest::skip(has_address_sanitizer)) {
  const TemporaryFolder folder;
  CHECK(with_32_mb_to_spare("", [] { empty({1 << 27}); }) == out_of_memory);

  const auto npy = folder.write("a.npy", npy_file(dictionary("'<f8'", "(1000000000,)"), "data"));
  CHECK(with_32_mb_to_spare("needs 8000000000 bytes", [&] { load_npy(npy); }) == refused);
  const auto long_header = folder.write("b.npy", std::string("\x93NUMPY\2\0\xFF\xFF\xFF\xFF{", 13));
  CHECK(with_32_mb_to_spare("past the limit", [&] { load_npy(long_header); }) == refused);

  // The first row and the count of lines together promise 80 GB.
  std::string table;
  for (int i = 0; i < 100000; ++i) table += "1,";
  for (int i = 0; i < 100000; ++i) table += "1\n";
  CHECK(with_32_mb_to_spare("line 2, column 2", [&] { parse_csv(table); }) == refused);

  for (const char* claim : {"coordinate real general\n9 9 1000000000\n1 1 1\n",
                            "array real symmetric\n100000 100000\n1\n"}) {
    const std::string mtx = std::string("%%MatrixMarket matrix ") + claim;
    CHECK(with_32_mb_to_spare("more entries than", [&] { sparse::parse_mtx(mtx); }) == refused);
  }
  const auto vast = folder.write(
      "a.mtx",
      "%%MatrixMarket matrix coordinate pattern symmetric\n999999999 999999999 2\n2 1\n1 1");
  CHECK(with_32_mb_to_spare("", [&] { sparse::load_mtx(vast); }) == returned);
  CHECK(with_32_mb_to_spare("made dense", [&] { sparse::load_mtx_dense(vast); }) == refused);

  for (const bool compressed : {false, true}) {
    save_npz(folder.path() / "a.npz", {{"a", eye(3)}}, {.compressed = compressed});
    const auto npz =
        folder.write("b.npz", claiming(read_file(folder.path() / "a.npz"), 2000000000));
    CHECK(with_32_mb_to_spare("claims 2000000000 bytes", [&] { load_npz(npz); }) == refused);
  }
}

TEST_CASE("a false size that deflate could reach is refused under a memory cap" *
          doctest::skip(has_address_sanitizer)) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npz";
  save_npz(path, {{"a", zeros({1 << 20}, DType::uint8)}});
  std::string archive = read_file(path);

  // In place of the member, deflate's stored blocks that start with a header for 1 GB.
  const std::size_t start = archive.find("\x93NUMPY");
  std::string block = npy_file(dictionary("'|u1'", "(1000000000,)"), "");
  const auto header_size = static_cast<std::uint32_t>(block.size());
  block.resize(0x4000);
  archive.replace(start, 5 + block.size(), std::string("\1\0\x40\xFF\xBF", 5) + block);
  archive[8] = archive[archive.rfind("PK\1\2") + 10] = 8;  // the method
  const auto npz = folder.write("b.npz", claiming(archive, 1000000000 + header_size));
  CHECK(with_32_mb_to_spare("damaged", [&] { load_npz(npz); }) == refused);
}
