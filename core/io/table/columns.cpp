#include "io/table/columns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "array/access.hpp"
#include "dispatch/touch.hpp"
#include "ops/devices.hpp"

namespace ndx::io {
namespace {

constexpr int topic_of(Sense sense) { return static_cast<int>(sense); }
constexpr int topic_of(DayOrder order) { return sense_count + static_cast<int>(order); }
constexpr int rounded_topic = topic_of(DayOrder::either) + 1, unfit_topic = rounded_topic + 1,
              century_topic = unfit_topic + 1;

}  // namespace

void Dictionary::grow() {
  std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(2 * slots_.size(), 4)));
  for (const Slot& slot : old) {
    std::size_t at = slot.hash;
    while (slot.end_of_text != 0 && slots_[at & (slots_.size() - 1)].end_of_text != 0) ++at;
    if (slot.end_of_text != 0) slots_[at & (slots_.size() - 1)] = slot;
  }
}

ColumnReader::ColumnReader(const ByteSource& input, const CsvHead& head,
                           const TableOptions& options, Index place_in_file, Index rows,
                           std::size_t parts)
    : input_(input),
      head_(head),
      options_(options),
      place_in_file_(place_in_file),
      name_(head.header_line > 0 ? head.names[place_in_file] : text(place_in_file)),
      values_(allocate("load_table", {rows}, DType::int64)),
      slots_(reinterpret_cast<Index*>(host_bytes("load_table", values_))),
      senses_(rows),
      findings_(parts),
      is_text_(std::ranges::count(options.text_columns, name_) > 0),
      style_{options.day_first.value_or(false), options.first_year},
      can_scan_(!is_text_ && can_scan_numbers(head.options)) {}

void ColumnReader::read_slowly(CellCursor& cursor, Findings& found, Index row, Index line) {
  const std::string_view cell = take_text(input_, head_, cursor, line, place_in_file_ + 1);
  // Only words come often enough to be worth looking up.
  const bool may_be_value =
      !is_text_ && !cell.empty() && is_digit(cell[0]) && found.count(Sense::word) == 0;
  if (const Reading reading =
          may_be_value ? read_cell(cell, head_.options, style_) : Reading{Sense::word};
      reading.sense != Sense::word)
    return keep(reading, cell, found, row, line);
  const std::string_view whole = cursor.quoted().value_or(cell);
  // R quotes the word NA, and not a missing value.
  const bool may_be_word = cell == "NA" && cursor.quoted() && !is_missing(cell, head_.options);
  const Dictionary::Entry& entry = found.words.find(may_be_word ? "\nNA\r" : whole, [&] {
    const Reading reading =
        may_be_word ? Reading{Sense::gap} : read_cell(cell, head_.options, style_);
    const Sense sense = is_text_ && is_value(reading.sense) ? Sense::word : reading.sense;
    return Dictionary::Entry{cell_to_label(whole, cursor.quoted().has_value()), sense,
                             is_value(sense) ? reading.bits : std::ssize(found.words.entries)};
  });
  keep(entry.sense >= Sense::date ? read_cell(cell, head_.options, style_)
                                  : Reading{entry.sense, entry.bits},
       cell, found, row, line);
}

void ColumnReader::keep(Reading reading, std::string_view cell, Findings& found, Index row,
                        Index line) {
  const auto note = [&](int topic) {
    if ((found.has_example >> topic & 1) != 0) return;
    found.has_example |= 1U << topic;
    found.examples.push_back(
        {topic,
         {line, cell.empty() && reading.sense == Sense::integer ? text(reading.bits)
                                                                : std::string(cell)}});
  };
  note(topic_of(reading.sense));
  if (reading.sense >= Sense::date) {
    note(topic_of(reading.moment.order));
    found.finest = std::max(found.finest, reading.moment.unit);
    if (reading.moment.has_doubtful_century) note(century_topic);
    const __int128_t count = reading.moment.nanoseconds / nanoseconds_in(unit_);
    reading.bits = static_cast<Index>(count);
    if (reading.bits != count) note(unfit_topic);
  }
  const bool is_whole = reading.sense == Sense::integer || reading.sense >= Sense::date;
  if (is_whole ? reading.bits > exact_in_float64 || reading.bits < -exact_in_float64
               : reading.sense == Sense::large_integer)
    note(rounded_topic);
  found.has_negative = found.has_negative || (reading.sense == Sense::integer && reading.bits < 0);
  ++found.counts[static_cast<int>(reading.sense)];
  slots_[row] = reading.bits, senses_[row] = reading.sense;
}

Index ColumnReader::count(Sense sense) const {
  return std::accumulate(
      findings_.begin(), findings_.end(), Index{0},
      [&](Index sum, const Findings& found) { return sum + found.count(sense); });
}

const Example* ColumnReader::example(int topic) const {
  for (const Findings& found : findings_) {
    for (const auto& [own, cell] : found.examples) {
      if (own == topic) return &cell;
    }
  }
  return nullptr;
}

void ColumnReader::refuse(const Example& example, const std::string& problem) const {
  fail_at(input_, head_, example.line, place_in_file_ + 1,
          text(excerpt(example.cell), " in the column ", excerpt(name_), ' ', problem));
}

void ColumnReader::settle_words(Index values) {
  const Example& first = *example(topic_of(Sense::word));
  std::set<std::string_view> distinct;
  bool have_other_marks = true, are_errors = true;
  for (const Findings& found : findings_) {
    for (const Dictionary::Entry& entry : found.words.entries) {
      if (entry.sense != Sense::word) continue;
      if (distinct.size() < 3) distinct.insert(entry.label);
      // A spreadsheet's, such as #DIV/0! and #NAME?
      are_errors = are_errors && entry.label.starts_with('#') &&
                   (entry.label.ends_with('!') || entry.label.ends_with('?'));
      have_other_marks =
          have_other_marks && !is_number(entry.label) && !marks_that_read(entry.label).empty();
    }
  }
  constexpr char otherwise[] = "list the column in the option text_columns";
  if (have_other_marks && !first.cell.starts_with('\''))
    refuse(first, text("may be a number; set the option ", marks_that_read(first.cell), ", or ",
                       otherwise));
  // A few words, or many of one or two spellings, are more likely slips or gaps than labels.
  const Index words = count(Sense::word);
  if (values >= (distinct.size() < 3 ? 1 : 20) * words || (are_errors && values > 0)) {
    refuse(
        first,
        text("is not like its ", values,
             " numbers, booleans or dates; correct it, list it in the option missing_values, or ",
             otherwise));
  }
}

bool ColumnReader::settle_moments() {
  const Example *day_first = example(topic_of(DayOrder::day_first)),
                *month_first = example(topic_of(DayOrder::month_first));
  const Example* const either = example(topic_of(DayOrder::either));
  if (const Example* against = style_.day_first ? month_first : day_first;
      against != nullptr && options_.day_first)
    refuse(*against, "goes against the option day_first; correct one of them");
  if (day_first != nullptr && month_first != nullptr)
    refuse(*month_first, text("has its month first, and line ", day_first->line,
                              " its day; correct one of them"));
  if (either != nullptr && day_first == nullptr && month_first == nullptr && !options_.day_first)
    refuse(*either,
           "could have its day or its month first; set the option day_first to true or false");
  if (const Example* doubtful = example(century_topic))
    refuse(*doubtful,
           "leaves its century in doubt; if its year comes last, set the option first_year, to "
           "1930 for example");
  const Example& first = *example(topic_of(count(Sense::date) > 0 ? Sense::date : Sense::time));
  const TimeUnit finest = std::ranges::max_element(findings_, {}, &Findings::finest)->finest,
                 unit = options_.time_unit.value_or(finest);
  if (unit < finest)
    refuse(first,
           text("or a later one needs ", name_of(finest), "; set the option time_unit to those"));
  const bool was_wrong =
      (either != nullptr && day_first != nullptr && !style_.day_first) || unit > unit_;
  style_.day_first = style_.day_first || day_first != nullptr;
  if (unit == TimeUnit::days && !was_wrong && unit_ != unit)
    std::for_each(slots_, slots_ + senses_.size(), [](Index& slot) { slot /= seconds_per_day; });
  unit_ = unit;
  return was_wrong;
}

bool ColumnReader::settle() {
  const Index numbers = count(Sense::integer) + count(Sense::large_integer) +
                        count(Sense::huge_integer) + count(Sense::real);
  std::pair<Index, Sense> families[] = {
      {numbers, count(Sense::real) > 0 ? Sense::real : Sense::integer},
      {count(Sense::truth), Sense::truth},
      {count(Sense::date), Sense::date},
      {count(Sense::time), Sense::time}};
  std::ranges::sort(families, std::greater{});
  const Index values =
      families[0].first + families[1].first + families[2].first + families[3].first;
  bool is_wrong = false;
  if (count(Sense::word) > 0 && !is_text_) {
    settle_words(families[0].first);
    is_text_ = true, can_scan_ = false, is_wrong = values > 0;
  } else if (families[1].first > 0) {
    const Example* const odd = example(topic_of(families[1].second));
    refuse(odd != nullptr ? *odd : *example(topic_of(families[0].second)),
           "is of another kind than the rest; correct it, or list the column in the option "
           "text_columns");
  } else if (values > 0 && families[0].second >= Sense::date) {
    is_wrong = settle_moments();
  }
  if (is_wrong) std::ranges::fill(findings_, Findings{});
  return is_wrong;
}

void ColumnReader::make_codes(Table::Column& column, std::span<const Index> first_rows) {
  struct Label {
    std::string* text;
    Index* code;
  };
  std::vector<std::vector<Index>> codes(findings_.size());
  std::vector<Label> labels;
  for (std::size_t part = 0; part < findings_.size(); ++part) {
    codes[part].assign(findings_[part].words.entries.size(), -1);
    for (Dictionary::Entry& entry : findings_[part].words.entries) {
      if (entry.sense != Sense::missing) labels.push_back({&entry.label, &codes[part][entry.bits]});
    }
  }
  std::ranges::sort(labels, {},
                    [](const Label& label) -> const std::string& { return *label.text; });
  for (const Label& label : labels) {
    if (column.labels.empty() || column.labels.back() != *label.text)
      column.labels.push_back(std::move(*label.text));
    *label.code = std::ssize(column.labels) - 1;
  }
  for (std::size_t part = 0; part < findings_.size(); ++part) {
    for (Index row = first_rows[part]; row < first_rows[part + 1]; ++row)
      slots_[row] = codes[part][slots_[row]];
  }
}

Table::Column ColumnReader::finish(std::span<const Index> first_rows) {
  const Index rows = std::ssize(senses_);
  const ColumnKind kind = is_text_                 ? ColumnKind::text
                          : count(Sense::date) > 0 ? ColumnKind::date
                          : count(Sense::time) > 0 ? ColumnKind::time
                                                   : ColumnKind::number;
  Table::Column column{name_, values_, kind, {}, unit_};
  if (const Example* unfit = example(unfit_topic))
    refuse(*unfit,
           "is too far from 1970 for nanoseconds in int64; list the column in the option "
           "text_columns");
  const bool has_gaps = count(Sense::missing) + count(Sense::gap) > 0,
             has_large = count(Sense::large_integer) > 0;
  const bool has_negative = std::ranges::any_of(findings_, &Findings::has_negative);
  DType dtype = has_large ? DType::uint64 : count(Sense::truth) > 0 ? DType::boolean : DType::int64;
  if (is_text_) {
    make_codes(column, first_rows);
  } else if (has_gaps || rows == 0 || count(Sense::real) + count(Sense::huge_integer) > 0 ||
             (has_large && has_negative)) {
    const Example* const rounded = count(Sense::huge_integer) > 0
                                       ? example(topic_of(Sense::huge_integer))
                                       : example(rounded_topic);
    // R writes a round integer as 1e+05.
    bool has_fractions = false;
    for (Index row = 0; rounded != nullptr && row < rows && !has_fractions; ++row) {
      const auto value = std::bit_cast<double>(slots_[row]);
      has_fractions = senses_[row] == Sense::real && value != std::floor(value);
    }
    if (rounded != nullptr && !has_fractions) {
      refuse(*rounded, text("would be rounded, since no integer dtype holds the whole column",
                            has_gaps ? " with its missing values" : "",
                            "; list it in the option text_columns"));
    }
    dtype = DType::float64;
    for (Index row = count(Sense::real) < rows ? 0 : rows; row < rows; ++row) {
      const Sense sense = senses_[row];
      if (sense == Sense::real || sense == Sense::huge_integer) continue;
      slots_[row] =
          std::bit_cast<Index>(!is_value(sense) ? NAN
                               : sense == Sense::large_integer
                                   ? static_cast<double>(static_cast<std::uint64_t>(slots_[row]))
                                   : static_cast<double>(slots_[row]));
    }
  }
  if (dtype != DType::int64) {
    column.values = allocate("load_table", {rows}, dtype);
    std::byte* const elements = host_bytes("load_table", column.values);
    if (dtype != DType::boolean)
      std::copy_n(reinterpret_cast<const std::byte*>(slots_), rows * 8, elements);
    if (dtype == DType::boolean)
      std::transform(slots_, slots_ + rows, elements,
                     [](Index slot) { return static_cast<std::byte>(slot); });
  }
  values_ = NDArray();
  column.values = sent_home(std::move(column.values));
  return column;
}

}  // namespace ndx::io
