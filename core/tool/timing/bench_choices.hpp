// What the command lines of `ndx bench` and `ndx tune` share: the routines, dtypes and backends.
#pragma once

#include "tool/command.hpp"
#include "tool/timing/bench_workload.hpp"

namespace ndx::cli::tuning {

using Notes = std::vector<std::string>;

/// `dtypes` is the default, with commas between.
void declare_choices(options::options_description&, options::positional_options_description&,
                     const char* dtypes);

std::vector<Subject> chosen_subjects(const options::variables_map&);

/// The backends that were named, or else all that load and are no devices, with a note on each
/// other. With `puts_default_first`, the one that ndx takes by priority leads them. Each is tried
/// in a child process first, so call this before anything that starts a thread.
std::vector<Backend> chosen_backends(const options::variables_map&, bool puts_default_first,
                                     Notes&);

/// Whether the backend has the routine itself, and takes the sizes.
bool can_run(Backend, Subject, const CallSizes&);

/// The same, but its fallbacks count too.
bool is_served(Backend, Subject, const CallSizes&);

/// The items between the commas of an option's values.
std::vector<std::string> items_of(const options::variables_map&, const char* option);

/// A UsageError unless it is a size from 1 up.
Index parse_size(const char* option, const std::string& typed);

}  // namespace ndx::cli::tuning
