// ndx run: becomes the program, with the drop-in BLAS. api/blas/redirect.cpp is the other half.
#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/message.hpp"
#include "ndx/backend.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"
#include "tool/command.hpp"

namespace ndx::cli {
namespace {

namespace fs = std::filesystem;

void declare_run(options::options_description& description,
                 options::positional_options_description& positions) {
  description.add_options()                                                                  //
      ("backend", options::value<std::string>()->value_name("NAME"), "as NDX_BACKEND does")  //
      ("config", options::value<std::string>()->value_name("FILE"), "as NDX_CONFIG does")    //
      ("command", options::value<std::vector<std::string>>(), "the operands, which follow --");
  positions.add("command", -1);
}

/// Whether the program that the shell would find starts without the dynamic loader.
bool is_static(const std::string& name) {
  fs::path path = name;
  const char* const folders = std::getenv("PATH");
  std::istringstream list(folders != nullptr && name.find('/') == name.npos ? folders : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    if (access((path = fs::path(folder) / name).c_str(), X_OK) == 0) break;
  }
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](auto& part) {
    return bool(file.read(reinterpret_cast<char*>(&part), sizeof part));
  };
  Elf64_Ehdr header{};
  if (!read(header) || std::memcmp(header.e_ident, ELFMAG "\2", SELFMAG + 1) != 0) return false;
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  Elf64_Phdr segment{};
  for (int k = 0; k < header.e_phnum && segment.p_type != PT_INTERP; ++k) read(segment);
  return segment.p_type != PT_INTERP;
}

int run_program(const options::variables_map& given, bool json) {
  if (given.count("command") == 0)
    throw UsageError("give a command, as in `ndx run -- Rscript fit.R`");
  if (json) throw UsageError("run has no --json, as the output is the program's; leave it out");
  auto words = given["command"].as<std::vector<std::string>>();
  const std::string hook = runtime::installed_folder() + "/blas/libndx_redirect.so";
  if (!fs::exists(hook) || hook.find(':') != hook.npos)
    throw std::runtime_error(text(
        "cannot use ", hook,
        "; build ndx with libblas-dev and liblapack-dev, and keep it in a path without a colon"));

  if (given.count("backend") != 0)
    setenv("NDX_BACKEND", given["backend"].as<std::string>().c_str(), 1);
  // The program may change its folder.
  if (given.count("config") != 0)
    setenv("NDX_CONFIG", fs::absolute(given["config"].as<std::string>()).c_str(), 1);
  backend();  // One that cannot load is reported now, and once.

  if (const char* outer = std::getenv("NDX_RUN_UNSWITCHED")) unlink(outer);
  std::error_code lacks_folder;
  const fs::path temporary = fs::temp_directory_path(lacks_folder);
  std::string unswitched = (lacks_folder ? "/tmp" : temporary) / "ndx-run-XXXXXX";
  if (is_static(words[0])) {
    std::cerr
        << "ndx run: nothing is switched within " << words[0]
        << ", which is linked statically; link it with `pkg-config --libs ndx-blas` instead.\n";
  } else {
    close(mkstemp(unswitched.data()));
  }
  const char* const others = std::getenv("LD_AUDIT");
  const std::string hooks = others != nullptr ? others : "";
  if (hooks.find(hook) == hooks.npos)
    setenv("LD_AUDIT", (hooks.empty() ? hook : hook + ':' + hooks).c_str(), 1);
  setenv("NDX_RUN_UNSWITCHED", unswitched.c_str(), 1);
  setenv("NDX_RUN_PROCESS", std::to_string(getpid()).c_str(), 1);

  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  const int fault = errno;
  unlink(unswitched.c_str());
  std::cerr << "ndx: cannot run " << runtime::in_quotes(words[0]) << ": " << std::strerror(fault)
            << '\n';
  return fault == ENOENT ? 127 : 126;  // as a shell does
}

}  // namespace

const Command run_command{"run", "-- COMMAND...",
                          "Run a program with its BLAS and LAPACK on ndx's backends", declare_run,
                          run_program};

}  // namespace ndx::cli
