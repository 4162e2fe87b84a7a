// Dates and times as people and programs write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ndx/table.hpp"

namespace ndx::io {

inline constexpr Index seconds_per_day = 86'400, nanoseconds_per_second = 1'000'000'000;

constexpr Index nanoseconds_in(TimeUnit unit) {
  constexpr Index sizes[] = {seconds_per_day * nanoseconds_per_second, nanoseconds_per_second,
                             1'000'000, 1000, 1};
  return sizes[static_cast<int>(unit)];
}

constexpr const char* name_of(TimeUnit unit) {
  constexpr const char* names[] = {"days", "seconds", "milliseconds", "microseconds",
                                   "nanoseconds"};
  return names[static_cast<int>(unit)];
}

/// What a cell shows of the order of its day and its month.
enum class DayOrder { plain, day_first, month_first, either };

struct Moment {
  __int128_t nanoseconds;  ///< since 1970 in UTC, or since midnight
  bool has_date;
  TimeUnit unit;  ///< in which it is written
  DayOrder order;
  bool has_doubtful_century;
};

/// Decides where the cell does not, as TableOptions says.
struct DateStyle {
  bool day_first = false;
  std::optional<int> first_year = {};
};

std::optional<Moment> parse_moment(std::string_view cell, DateStyle);

/// As ISO 8601, with a space before the time. Returns false if it lies outside the years 0 to 9999,
/// or a time outside the day.
bool write_moment(std::string& text, Index count, TimeUnit, bool has_date);

}  // namespace ndx::io
