// Objects that threads take for a while, and that other threads can find without a lock. They are
// used again and never freed, so there are as many as were ever taken at once.
#pragma once

#include <atomic>

namespace ndx {

template <class T>
class Roster {
public:
  struct Entry {
    T item;
    std::atomic<bool> is_taken{true};
    Entry* next = nullptr;
  };

  Entry& take() {
    for (Entry* entry = first_.load(); entry != nullptr; entry = entry->next) {
      if (!entry->is_taken.load() && !entry->is_taken.exchange(true)) return *entry;
    }
    auto* entry = new Entry;
    entry->next = first_.load();
    while (!first_.compare_exchange_weak(entry->next, entry)) {
    }
    return *entry;
  }

  template <class Visit>
  void for_taken(Visit visit) const {
    for (Entry* entry = first_.load(); entry != nullptr; entry = entry->next) {
      if (entry->is_taken.load()) visit(*entry);
    }
  }

private:
  std::atomic<Entry*> first_{nullptr};
};

}  // namespace ndx
