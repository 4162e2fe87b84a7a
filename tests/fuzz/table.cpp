// Any text gives a table or an IoError, and a table that is saved loads back whole.
#include "ndx/table.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "ndx/logic.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const int file = memfd_create("table", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  if (ftruncate(file, 0) != 0 || lseek(file, 0, SEEK_SET) != 0) std::abort();
  ndx::Table table;
  try {
    table = ndx::parse_table({data, size});
    save_table(path, table);
  } catch (const ndx::IoError&) {
    return 0;
  } catch (const ndx::ValueError&) {  // a zero byte in a label, or a date beyond the year 9999
    return 0;
  }
  const ndx::Table again = ndx::load_table(path, {.header = true});
  if (again.columns.size() != table.columns.size()) std::abort();
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    const ndx::Table::Column &a = table.columns[k], &b = again.columns[k];
    if (a.name != b.name || a.labels != b.labels || !array_equal(a.values, b.values, true))
      std::abort();
  }
  return 0;
}
