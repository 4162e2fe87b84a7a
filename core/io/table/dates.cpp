#include "io/table/dates.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "io/lines.hpp"

namespace ndx::io {
namespace {

namespace chrono = std::chrono;

class MomentReader {
public:
  explicit MomentReader(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }

  /// The days since 1970.
  std::optional<Index> date(DateStyle style, Moment& moment) {
    DayOrder& order = moment.order;
    int year = 0, month = month_name(), day = 0;
    if (month != 0) {  // Jan 5, 2024
      if (!take_any(" -") || (day = number(1, 2)) < 0) return none;
      take(',');
      if (!take_any(" -") || (year = number(4, 4)) < 0) return none;
      return days_of(year, month, day);
    }
    const int first = number(1, 4), first_digits = digits_;
    const char mark = at_end() ? '\0' : rest_[0];
    if (first < 0 || first_digits == 3 || !take_any("-/. ")) return none;
    const bool is_named = (month = month_name()) != 0;
    if (!is_named && (mark == ' ' || (month = number(1, 2)) < 0)) return none;
    const bool are_padded = first_digits == 2 && digits_ == 2;
    if (!take(mark)) return none;
    if (first_digits == 4) return days_of(first, month, number(1, 2));
    // 1.2.10 is more likely a version.
    if ((year = number(2, 4)) < 0 || digits_ == 3 || (digits_ == 2 && mark == '.' && !are_padded))
      return none;
    if (digits_ == 2) {
      // Spreadsheets start their century in 1930, and R and Python in 1969. In 24-01-15 the year
      // may well come first.
      moment.has_doubtful_century =
          !style.first_year && ((year >= 30 && year < 69) || (mark == '-' && !is_named));
      const int start = style.first_year.value_or(1930);
      year = start + (year + 100 - start % 100) % 100;
    }
    if (is_named || (mark == '.' && digits_ == 4) || first == month)
      return days_of(year, month, first);
    order = first > 12   ? DayOrder::day_first
            : month > 12 ? DayOrder::month_first
                         : DayOrder::either;
    return order == DayOrder::day_first || (order == DayOrder::either && style.day_first)
               ? days_of(year, month, first)
               : days_of(year, first, month);
  }

  /// The nanoseconds since midnight.
  std::optional<Index> time(TimeUnit& unit) {
    unit = TimeUnit::seconds;
    Index hour = number(1, 2), minute = 0, second = 0, fraction = 0;
    if (hour < 0 || !take(':') || (minute = number(2, 2)) < 0) return none;
    if (take(':')) {
      if ((second = number(2, 2)) < 0) return none;
      if (take_any(".,")) {
        if ((fraction = number(1, 9)) < 0) return none;
        unit = static_cast<TimeUnit>(static_cast<int>(unit) + (digits_ + 2) / 3);
        for (int k = digits_; k < 9; ++k) fraction *= 10;
      }
    }
    if (const bool is_late = take_word("pm"); is_late || take_word("am")) {
      if (hour < 1 || hour > 12) return none;
      hour = hour % 12 + (is_late ? 12 : 0);
    }
    if (hour > 23 || minute > 59 || second > 60) return none;
    return ((hour * 60 + minute) * 60 + second) * nanoseconds_per_second + fraction;
  }

  /// The seconds ahead of UTC.
  std::optional<Index> zone() {
    if (at_end() || take_word("z") || take_word("utc") || take_word("gmt")) return 0;
    take(' ');
    const Index sign = take('+') ? 1 : take('-') ? -1 : 0, hours = number(2, 2);
    const Index minutes = take(':') || !at_end() ? number(2, 2) : 0;
    if (sign == 0 || hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return none;
    return sign * (hours * 60 + minutes) * 60;
  }

  bool take(char c) { return !at_end() && rest_[0] == c && (rest_.remove_prefix(1), true); }
  bool take_any(std::string_view set) {
    return std::ranges::any_of(set, [&](char c) { return take(c); });
  }

private:
  /// -1 if there are too few digits.
  int number(int least, int most) {
    int value = 0;
    for (digits_ = 0; digits_ < most && !at_end() && is_digit(rest_[0]);
         ++digits_, rest_.remove_prefix(1))
      value = value * 10 + (rest_[0] - '0');
    return digits_ >= least ? value : -1;
  }

  /// In any letter case, and perhaps after a space.
  bool take_word(std::string_view word) {
    const std::size_t gap = rest_.starts_with(' ') ? 1 : 0;
    return rest_.size() >= gap + word.size() &&
           equal_ignoring_case(rest_.substr(gap, word.size()), word) &&
           (rest_.remove_prefix(gap + word.size()), true);
  }

  /// From 1, or 0 if there is none.
  int month_name() {
    constexpr std::string_view names[] = {"january",   "february", "march",    "april",
                                          "may",       "june",     "july",     "august",
                                          "september", "october",  "november", "december"};
    for (int k = 0; k < 12 && !at_end() && rest_[0] >= 'A'; ++k) {
      if (take_word(names[k]) || (k == 8 && take_word("sept")) || take_word(names[k].substr(0, 3)))
        return k + 1;
    }
    return 0;
  }

  static std::optional<Index> days_of(int year, int month, int day) {
    const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
    return day > 0 && date.ok()
               ? std::optional<Index>(chrono::sys_days(date).time_since_epoch().count())
               : none;
  }

  std::string_view rest_;
  int digits_ = 0;  // of the last number
};

}  // namespace

std::optional<Moment> parse_moment(std::string_view cell, DateStyle style) {
  MomentReader reader(cell);
  const bool has_date = cell.size() < 4 || (cell[1] != ':' && cell[2] != ':');
  Moment moment{0, has_date, TimeUnit::days, DayOrder::plain, false};
  Index seconds = 0;
  if (has_date) {
    const auto days = reader.date(style, moment);
    if (!days) return none;
    seconds = *days * seconds_per_day;
    if (!reader.at_end() && !(reader.take(',') ? reader.take(' ') : reader.take_any(" T")))
      return none;
  }
  if (!reader.at_end() || !is_digit(cell.back())) {
    const auto time = reader.time(moment.unit), zone = has_date ? reader.zone() : 0;
    if (!time || !zone || (!has_date && *time >= nanoseconds_in(TimeUnit::days)) ||
        !reader.at_end())
      return none;
    moment.nanoseconds = *time;
    seconds -= *zone;
  }
  moment.nanoseconds += __int128_t{seconds} * nanoseconds_per_second;
  return moment;
}

bool write_moment(std::string& text, Index count, TimeUnit unit, bool has_date) {
  constexpr Index day = nanoseconds_in(TimeUnit::days), first_day = -719'528, last_day = 2'932'896;
  const __int128_t nanoseconds = __int128_t{count} * nanoseconds_in(unit),
                   days = nanoseconds / day - (nanoseconds % day < 0 ? 1 : 0);
  if (has_date ? days < first_day || days > last_day : days != 0) return false;
  char cell[64];
  if (has_date) {
    const chrono::year_month_day date{chrono::sys_days(chrono::days(static_cast<int>(days)))};
    text.append(cell, std::snprintf(cell, sizeof cell, "%04d-%02u-%02u", int{date.year()},
                                    unsigned{date.month()}, unsigned{date.day()}));
    if (unit == TimeUnit::days) return true;
    text += ' ';
  }
  const auto within = static_cast<Index>(nanoseconds - days * day);
  const auto seconds = static_cast<int>(within / nanoseconds_per_second);
  std::snprintf(cell, sizeof cell, "%02d:%02d:%02d.%09d", seconds / 3600, seconds / 60 % 60,
                seconds % 60, static_cast<int>(within % nanoseconds_per_second));
  text.append(cell, unit <= TimeUnit::seconds ? 8 : 6 + 3 * static_cast<int>(unit));
  return true;
}

}  // namespace ndx::io
