// In place of CUB's sort, whose machine code the simulator cannot run.
#include "sort/sort.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "netlib.hpp"

using namespace ndx::simulator;

int ndx_cuda_sort(const ndx::cuda::SortJob* job, void* workspace, std::size_t* workspace_bytes) {
  return in_context([&] {
    *workspace_bytes = 100;
    if (workspace == nullptr) return;
    const Int size = job->lines * job->length, width = job->key_bytes;
    const char* const keys = list(static_cast<const char*>(job->keys), size * width);
    char* const sorted_keys = list(static_cast<char*>(job->sorted_keys), size * width);
    std::vector<std::pair<Word, Int>> items(size);
    for (Int i = 0; i < size; ++i) {
      std::memcpy(&items[i].first, keys + i * width, width);
      items[i] = {items[i].first << (64 - job->key_bits), i};
    }
    for (auto line = items.begin(); line != items.end(); line += job->length)
      std::sort(line, line + job->length);
    for (Int i = 0; i < size; ++i) {
      std::memcpy(sorted_keys + i * width, keys + items[i].second * width, width);
      if (job->values != nullptr)
        list(job->sorted_values, size)[i] = list(job->values, size)[items[i].second];
    }
  });
}

const char* ndx_cuda_sort_error(int) { return "the simulated sort failed"; }
