// Tables whose columns have dtypes of their own.
#include "functions/families.hpp"
#include "ndx/table.hpp"

namespace ndx::python {

NDX_CLASS(Table, "ndx._core.Table");
NDX_CLASS(Table::Column, "ndx._core.Column");
NDX_CHOICE(ColumnKind, {"number", number}, {"text", text}, {"date", date}, {"time", time});
NDX_CHOICE(TimeUnit, {"days", days}, {"seconds", seconds}, {"milliseconds", milliseconds},
           {"microseconds", microseconds}, {"nanoseconds", nanoseconds});

namespace {

void define_column(const Scope& m) {
  using Self = const Table::Column&;
  const Scope type(
      nb::class_<Table::Column>(m.object(), "Column", "A vector, and what its numbers stand for."));
  type.constructor(
      "name, values, kind='number', labels=(), unit='seconds'",
      "The values are shared, not copied.",
      [](const std::string& name, In values, ColumnKind kind, Names labels, TimeUnit unit) {
        return Table::Column{name, values, kind, labels, unit};
      });
  type.property("name", "It may be empty, or another's too.", [](Self self) { return self.name; });
  type.property("values", "Numbers, codes of labels, or counts of the unit.",
                [](Self self) { return self.values; });
  type.property("kind", "Which of those they are.", [](Self self) { return self.kind; });
  type.property("labels", "For text, what each code stands for; -1 is a missing one.",
                [](Self self) { return self.labels; });
  type.property("unit", "For dates, which count from 1970, and for times.",
                [](Self self) { return self.unit; });
  type.quick("__reduce__(self)", "Pickles it whole.", [](Self self) -> nb::object {
    const std::tuple fields(self.name, self.values, self.kind, self.labels, self.unit);
    return nb::make_tuple(nb::type<Table::Column>(), object_for(fields));
  });
}

const Table::Column& column_named(const Table& table, const std::string& name) {
  try {
    return table.column(name);
  } catch (const IndexError& error) {
    throw Refusal(PyExc_KeyError, error.what());
  }
}

std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const Table::Column& column : table.columns) names.push_back(column.name);
  return names;
}

void define_table(const Scope& m) {
  using Self = const Table&;
  const Scope type(nb::class_<Table>(m.object(), "Table", "Columns of one length."));
  type.constructor("columns", "From left to right.",
                   [](const std::vector<Table::Column>& columns) { return Table{columns}; });
  type.property("columns", "From left to right.", [](Self self) { return self.columns; });
  type.property("names", "Those of the columns.", [](Self self) { return names_in(self); });
  type.property("rows", "The length of the columns.", [](Self self) { return self.rows(); });
  type.quick("column(self, name)", "The column of that name.",
             [](Self self, const std::string& name) { return column_named(self, name); });
  type.quick("__getitem__(self, name)", "Its values.",
             [](Self self, const std::string& name) { return column_named(self, name).values; });
  type.quick("__iter__(self)", "Goes through the names.",
             [](Self self) -> nb::object { return nb::iter(object_for(names_in(self))); });
  type.quick("labels(self, name)", "Its labels.",
             [](Self self, const std::string& name) { return column_named(self, name).labels; });
  type.slow("to_matrix(self, names=())", "Those columns, or all, side by side as float64.",
            [](Self self, Names names) { return self.to_matrix(names); });
  type.quick("__repr__(self)", "Its size and its names.", [](Self self) {
    return text("<ndx.Table of ", self.rows(), " rows and the columns ",
                nb::repr(object_for(names_in(self))).c_str(), ">");
  });
  type.quick("__reduce__(self)", "Pickles it whole.", [](Self self) -> nb::object {
    return nb::make_tuple(nb::type<Table>(), object_for(std::tuple(self.columns)));
  });
}

template <class Given, class Source>
void define_table_reader(const Scope& m, const char* head, const char* doc,
                         Table (*read)(Source, const TableOptions&)) {
  using Flag = std::optional<bool>;
  m.slow(text(head,
              ", skip_rows=0, delimiter=None, decimal=None, thousands=None, header=None, "
              "columns=(), named_columns=(), "
              "text_columns=(), missing_values=(), day_first=None, first_year=None, "
              "time_unit=None, comments=None, "
              "keep_empty_rows=None)"),
         doc,
         [read](Given source, Index skip_rows, MaybeChar delimiter, MaybeChar decimal,
                MaybeChar thousands, Flag header, const std::vector<Index>& columns,
                Names named_columns, Names text_columns, Names missing_values, Flag day_first,
                std::optional<int> first_year, std::optional<TimeUnit> unit, MaybeChar comments,
                Flag keep_empty_rows) {
           return read(source, {skip_rows, delimiter, decimal, thousands, header, columns,
                                named_columns, text_columns, missing_values, day_first, first_year,
                                unit, comments, keep_empty_rows});
         });
}

}  // namespace

void define_tables(const Scope& m) {
  define_column(m);
  define_table(m);
  define_table_reader<Path>(m, "load_table(path",
                            "A table of numbers, booleans, text, dates and times.", load_table);
  define_table_reader<const std::string&>(m, "parse_table(text", "The same, from text.",
                                          parse_table);
  m.def("save_table(path, table, delimiter=',', decimal='.')",
        "Writes a table so that load_table gives it again.",
        [](Path path, const Table& table, char delimiter, char decimal) {
          save_table(path, table, {delimiter, decimal});
        });
}

}  // namespace ndx::python
