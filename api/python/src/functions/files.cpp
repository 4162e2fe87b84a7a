// Files of arrays, and arrays as text.
#include "functions/families.hpp"
#include "ndx/csv.hpp"
#include "ndx/npy.hpp"
#include "ndx/print.hpp"
#include "ndx/safetensors.hpp"

namespace ndx::python {

NDX_CHOICE(MapMode, {"read_only", read_only}, {"read_write", read_write},
           {"copy_on_write", copy_on_write});

namespace {

using Named = const std::map<std::string, NDArray>&;
using Metadata = std::map<std::string, std::string>;

/// Calls `use` with the bytes of a buffer.
template <class Use>
auto with_bytes(const NDArray& data, Use use) {
  const NDArray bytes = data.ravel();
  return use(std::as_bytes(std::span(bytes.data<const std::uint8_t>(), bytes.size())));
}

void define_npy(const Scope& m) {
  m.def("load_npy(path)", "The array in an .npy file.",
        [](Path path) { return Created{load_npy(path)}; });
  m.def("save_npy(path, x)", "Writes an .npy file, to exactly this path.",
        [](Path path, In x) { save_npy(path, x); });
  m.def("from_npy(data)", "A copy of the array in the bytes of an .npy file.",
        [](In data) { return Created{with_bytes(data, from_npy)}; });
  m.quick("to_npy(x)", "The bytes that save_npy would write.", [](In x) {
    const std::vector<std::byte> bytes = unlocked_if(is_long(x), [&] { return to_npy(x); });
    return nb::bytes(bytes.data(), bytes.size());
  });
  m.def("map_npy(path, mode='read_only')", "A view of an .npy file, which is read as it is used.",
        [](Path path, MapMode mode) { return map_npy(path, mode); });
  m.def("create_npy(path, shape, dtype='float64', order='C')",
        "Saves an .npy file of zeros, and maps it for writing.",
        [](Path path, const Shape& shape, DType dtype, Order order) {
          return create_npy(path, shape, dtype, order);
        });
  m.def("load_npz(path, names=None)", "The arrays of an .npz file by name: all, or those listed.",
        [](Path path, MaybeNames names) {
          if (!names) return load_npz(path);
          std::map<std::string, NDArray> arrays;
          for (const std::string& name : *names) arrays[name] = load_npz(path, name);
          return arrays;
        });
  m.def("npz_names(path)", "The names in an .npz file.", [](Path path) { return npz_names(path); });
  m.def("save_npz(path, arrays, compressed=False)", "Writes arrays by name.",
        [](Path path, Named arrays, bool compressed) { save_npz(path, arrays, {compressed}); });
}

void define_safetensors(const Scope& m) {
  m.def("load_safetensors(path, names=None)",
        "The arrays of a safetensors file by name: all, or those listed.",
        [](Path path, MaybeNames names) {
          if (!names) return load_safetensors(path);
          std::map<std::string, NDArray> arrays;
          for (const std::string& name : *names) arrays[name] = load_safetensors(path, name);
          return arrays;
        });
  m.def("from_safetensors(data)", "Copies of the arrays in the bytes of such a file.",
        [](In data) { return with_bytes(data, from_safetensors); });
  m.def("map_safetensors(path, mode='read_only')",
        "Views of its arrays, which are read as they are used.",
        [](Path path, MapMode mode) { return map_safetensors(path, mode); });
  m.def("safetensors_metadata(path)", "Its metadata.",
        [](Path path) { return safetensors_metadata(path); });
  m.def("save_safetensors(path, arrays, metadata=None)", "Writes arrays by name.",
        [](Path path, Named arrays, const std::optional<Metadata>& metadata) {
          save_safetensors(path, arrays, metadata.value_or(Metadata()));
        });
}

/// A reader of numbers from a path or a text, whose table `give` turns into the result.
template <class Source>
void define_csv_reader(const Scope& m, const char* head, const char* doc,
                       CsvTable (*read)(Source, const CsvOptions&), auto give) {
  using Given =
      std::conditional_t<std::is_same_v<Source, std::string_view>, const std::string&, Source>;
  m.slow(
      text(head,
           ", skip_rows=0, delimiter=None, decimal='.', thousands=None, header=None, columns=(), "
           "named_columns=(), "
           "dtype='float64', missing_values=(), comments='#', keep_empty_rows=None)"),
      doc,
      [read, give](Given source, Index skip_rows, MaybeChar delimiter, char decimal,
                   MaybeChar thousands, std::optional<bool> header,
                   const std::vector<Index>& columns, Names named_columns, DType dtype,
                   Names missing_values, MaybeChar comments, std::optional<bool> keep_empty_rows) {
        return give(
            read(source, {skip_rows, delimiter, decimal, thousands, header, columns, named_columns,
                          dtype, missing_values, comments, keep_empty_rows}));
      });
}

void define_csv(const Scope& m) {
  const auto whole = [](const CsvTable& table) {
    return record<"CsvTable">(table.values, table.names);
  };
  const auto load_values = +[](Path path, const CsvOptions& options) {
    return CsvTable{load_csv(path, options), {}};
  };
  define_csv_reader(m, "load_csv(path", "The numbers of a table, as a matrix.", load_values,
                    [](const CsvTable& table) { return table.values; });
  define_csv_reader(m, "load_csv_table(path", "The same, with the names in the header.",
                    load_csv_table, whole);
  define_csv_reader(m, "parse_csv(text", "The same, from text.", parse_csv, whole);
  m.def("save_csv(path, x, delimiter=',', decimal='.', names=())",
        "Writes a matrix in digits that read back exactly.",
        [](Path path, In x, char delimiter, char decimal, Names names) {
          save_csv(path, x, {delimiter, decimal, names});
        });
}

}  // namespace

void define_files(const Scope& m) {
  define_npy(m);
  define_safetensors(m);
  define_csv(m);
  m.def("to_string(x, precision=8, threshold=1000, edgeitems=3, linewidth=75, suppress=False)",
        "str(x), with NumPy's print options.",
        [](In x, int precision, Index threshold, Index edgeitems, int linewidth, bool suppress) {
          return to_string(x, {precision, threshold, edgeitems, linewidth, suppress});
        });
}

}  // namespace ndx::python
