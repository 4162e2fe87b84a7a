#include "errors.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>

#include "serving.hpp"

namespace {

/// A call by rows reaches Fortran with these arguments exchanged.
int position_by_rows(int position, std::string_view routine) {
  struct Exchange {
    const char* routine;
    int first, second;
  };
  constexpr Exchange exchanges[] = {{"gemm", 4, 5}, {"gemm", 9, 11}, {"symm", 4, 5}, {"hemm", 4, 5},
                                    {"trmm", 6, 7}, {"trsm", 6, 7},  {"gemv", 3, 4}, {"gbmv", 3, 4},
                                    {"gbmv", 5, 6}, {"ger", 2, 3},   {"ger", 6, 8},  {"her2", 6, 8},
                                    {"hpr2", 6, 8}};
  for (const Exchange& each : exchanges) {
    if (routine.find(each.routine) == routine.npos || routine.ends_with("2k")) continue;
    if (position == each.first || position == each.second)
      return each.first + each.second - position;
  }
  return position;
}

}  // namespace

void ndx::drop_in::end_program(const std::exception& error) {
  static std::mutex first_caller;
  first_caller.lock();
  std::fprintf(stderr, "ndx: %s\n", error.what());
  std::fflush(nullptr);
  std::_Exit(1);  // An exit handler might call BLAS again.
}

extern "C" {

int CBLAS_CallFromC = 0, RowMajorStrg = 0;

void cblas_xerbla(int position, const char* routine, const char* format,
                  ...) {  // NOLINT(cert-dcl50-cpp)
  if (position != 0)
    std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n",
                 RowMajorStrg != 0 ? position_by_rows(position, routine) : position, routine);
  std::va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
  std::exit(255);
}

/// Callers in C may leave out the name's length, so a blank or a zero ends it too.
NDX_API void xerbla_(const char* given, const int* position, std::size_t length) {
  std::string name;
  while (name.size() < std::min<std::size_t>(length, 32) && given[name.size()] > ' ')
    name += given[name.size()];
  if (CBLAS_CallFromC == 0)
    return void(std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n", *position,
                             name.c_str()));
  for (char& letter : name) letter |= 'a' - 'A';
  cblas_xerbla(*position + 1, ("cblas_" + name).c_str(), "");
}
}
