// ndx convert: reads a file, and saves it in the format of another name.
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "tool/files/formats.hpp"
#include "tool/files/values.hpp"

namespace ndx::cli {
namespace {

/// Rounding to a narrower float is what was asked for. Any other change of a value is refused.
NDArray converted(const NDArray& values, DType dtype) {
  if (values.dtype() == dtype) return values;
  NDArray result = values.astype(dtype);
  const bool only_rounds = is_complex(dtype) || (is_floating(dtype) && !is_complex(values.dtype()));
  const NDArray changed = only_rounds ? isinf(result) & isfinite(values) : result != values;
  if (any_of(changed)) {
    const NDArray first = values.ravel()(argmax(changed).item<Index>());
    fail<ValueError>("convert", "the value ", plain(element_to_json(first)), " does not fit ",
                     dtype, "; give a --dtype that holds it");
  }
  return result;
}

void declare_convert(options::options_description& description,
                     options::positional_options_description& positions) {
  declare_files({"in", "out"}, description, positions);
  description.add_options()("compress", "deflate an .npz file");
}

int run_convert(const options::variables_map& given, bool json) {
  const auto& out = given["out"].as<std::string>();
  format_to_write(out);  // A wrong name is refused before a long read.
  if (format_to_read(given["in"].as<std::string>()).kind != Format::Kind::table &&
      given.count("delimiter") + given.count("decimal") != 0) {
    throw UsageError(
        "--delimiter and --decimal describe a table that is read; the name of OUT chooses how one "
        "is written");
  }
  FileArrays arrays = load_file(given["in"].as<std::string>(), given);
  if (const auto dtype = given_dtype(given)) {
    for (FileArray& array : arrays) array.values = converted(array.values, *dtype);
  }
  if (arrays.size() == 1 && !arrays[0].rounded.empty()) {
    fail<ValueError>("convert", "float64 would round the integer ",
                     plain(to_json(arrays[0].rounded[0].value)),
                     ", and no dtype holds the whole table; convert its columns apart with "
                     "--columns, or give --dtype float64 to round it");
  }
  save_file(out, arrays, given);
  if (json) print({{"written", out}, {"arrays", arrays.size()}});
  return exit_success;
}

}  // namespace

const Command convert_command = {
    "convert", "IN OUT", "Convert between .npy, .npz, .safetensors, .mtx and tables, or dtypes",
    declare_convert, run_convert};

}  // namespace ndx::cli
