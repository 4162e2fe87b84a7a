// Counts and times routines, primitives, transfers and fused work, and reports them at exit.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>
#include <tuple>

#include "ndx/sdk/plugin.hpp"
#include "work.hpp"

namespace ndx::profile {
namespace {

constexpr std::size_t most_shapes_kept = 256;
constexpr std::size_t most_shapes_shown = 5;

struct Tally {
  abi::Int calls = 0;
  double seconds = 0;
  double operations = 0;  // of routines
  abi::Int bytes = 0;     // of transfers

  void operator+=(const Tally& other) {
    calls += other.calls;
    seconds += other.seconds;
    operations += other.operations;
    bytes += other.bytes;
  }
};

/// The calls of one routine in one type on one backend.
struct Calls : Tally {
  std::map<Sizes, Tally> by_shape;
  Tally other_shapes;
};

/// The entries of a map of tallies, longest time first.
template <class Map>
auto by_time(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(),
            [](auto* a, auto* b) { return a->second.seconds > b->second.seconds; });
  return entries;
}

std::string to_string(const Sizes& sizes) {
  std::string text;
  for (const auto& [name, size] : {std::pair{" m=", sizes.m},
                                   {" n=", sizes.n},
                                   {" k=", sizes.k},
                                   {" nrhs=", sizes.nrhs},
                                   {" batch=", sizes.batch}}) {
    if (size >= 0) text += name + std::to_string(size);
  }
  return text;
}

template <class Count, class Time>
std::ostream& start_row(std::ostream& out, const std::string& label, Count count, Time time) {
  return out << std::left << std::setw(44) << label << ' ' << std::right << std::setw(9) << count
             << ' ' << std::setw(11) << std::setprecision(6) << time;
}

template <class Count, class Time, class Last>
void write_row(std::ostream& out, const std::string& label, Count count, Time time, Last last,
               int width = 9) {
  start_row(out, label, count, time)
      << ' ' << std::setw(width) << std::setprecision(2) << last << '\n';
}

void write_tally(std::ostream& out, const std::string& label, const Tally& tally) {
  if (tally.operations > 0 && tally.seconds > 0) {
    write_row(out, label, tally.calls, tally.seconds, tally.operations / tally.seconds / 1e9);
  } else {
    write_row(out, label, tally.calls, tally.seconds, "-");
  }
}

void write_shapes(std::ostream& out, const Calls& calls) {
  Tally rest = calls.other_shapes;
  std::size_t shown = 0;
  for (const auto* shape : by_time(calls.by_shape)) {
    if (shown++ >= most_shapes_shown) {
      rest += shape->second;
    } else if (shape->first.n >= 0) {
      write_tally(out, ' ' + to_string(shape->first), shape->second);
    }
  }
  if (rest.calls > 0) write_tally(out, "  other shapes", rest);
}

using Name = std::string_view;
using Routines = std::map<std::tuple<Name, abi::ScalarType, Name>, Calls>;
using Primitives = std::map<std::tuple<Name, Name, abi::Status>, Tally>;
using Transfers = std::map<std::tuple<Name, bool, Name>, Tally>;
/// By the cause, and then the operations.
using Fusions = std::map<std::pair<std::string, std::string>, Tally>;

void write_routines(std::ostream& out, const Routines& routines) {
  write_row(out, "ndx profile: routine, dtype, backend", "calls", "seconds", "GFLOP/s");
  for (const auto* entry : by_time(routines)) {
    const auto& [routine, type, backend] = entry->first;
    write_tally(out, std::string(routine) + ' ' + abi::name_of(type) + ' ' + std::string(backend),
                entry->second);
    write_shapes(out, entry->second);
  }
}

void write_primitives(std::ostream& out, const Primitives& primitives) {
  start_row(out, "ndx profile: primitive, backend", "calls", "seconds") << '\n';
  for (const auto* entry : by_time(primitives)) {
    const auto& [primitive, backend, status] = entry->first;
    const std::string label = std::string(primitive) +
                              (status == abi::Status::done ? " " : " declined by ") +
                              std::string(backend);
    start_row(out, label, entry->second.calls, entry->second.seconds) << '\n';
  }
}

void write_transfers(std::ostream& out, const Transfers& transfers) {
  constexpr int width = 15;
  write_row(out, "ndx profile: transfer, device, cause", "calls", "seconds", "bytes", width);
  for (const auto* entry : by_time(transfers)) {
    const auto& [device, is_upload, cause] = entry->first;
    const Tally& tally = entry->second;
    write_row(
        out, (is_upload ? "upload " : "download ") + std::string(device) + ' ' + std::string(cause),
        tally.calls, tally.seconds, tally.bytes, width);
  }
}

void write_fusions(std::ostream& out, const Fusions& fusions) {
  start_row(out, "ndx profile: fused work, forced by", "calls", "seconds") << " operations\n";
  for (const auto* entry : by_time(fusions)) {
    const auto& [cause, operations] = entry->first;
    start_row(out, cause, entry->second.calls, entry->second.seconds) << ' ' << operations << '\n';
  }
}

class Profile {
public:
  explicit Profile(sdk::Options& options) {
    const auto path = options.path("output");
    options.refuse_unknown();
    if (!path) return;
    output_ = std::fopen(path->c_str(), "ae");
    if (output_ != nullptr) return;
    throw std::runtime_error("cannot write to " + *path + ": " +
                             std::generic_category().message(errno) + R"(; correct "output")");
  }

  void on_call(const abi::CallRecord& call) {
    if (call.status != abi::Status::done || is_forked()) return;
    const Work work = work_of(call);
    const Tally tally{1, call.seconds, work.operations};
    const std::scoped_lock lock(mutex_);
    Calls& calls = routines_[{call.routine_name, call.type, call.backend_name}];
    calls += tally;
    const bool is_kept =
        calls.by_shape.size() < most_shapes_kept || calls.by_shape.contains(work.sizes);
    (is_kept ? calls.by_shape[work.sizes] : calls.other_shapes) += tally;
  }

  void on_primitive(const abi::PrimitiveRecord& task) {
    if ((task.status != abi::Status::done && task.status != abi::Status::declined) || is_forked())
      return;
    const std::scoped_lock lock(mutex_);
    primitives_[{task.primitive_name, task.backend_name, task.status}] += {1, task.seconds};
  }

  void on_transfer(const abi::TransferRecord& transfer) {
    if (is_forked()) return;
    const std::scoped_lock lock(mutex_);
    transfers_[{transfer.backend_name, transfer.is_upload, transfer.cause}] +=
        {.calls = 1, .seconds = transfer.seconds, .bytes = transfer.bytes};
  }

  void on_fusion(const abi::FusionRecord& fusion) {
    if (is_forked()) return;
    const std::scoped_lock lock(mutex_);
    Fusions::key_type key{fusion.cause, fusion.operations};
    if (fusions_.size() >= most_shapes_kept && !fusions_.contains(key)) key.second = "others";
    fusions_[key] += {1, fusion.seconds};
  }

  void finish() {
    if (is_forked()) return;
    const std::scoped_lock lock(mutex_);
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << std::fixed;
    if (!routines_.empty()) write_routines(out, routines_);
    if (!primitives_.empty()) write_primitives(out, primitives_);
    if (!transfers_.empty()) write_transfers(out, transfers_);
    if (!fusions_.empty()) write_fusions(out, fusions_);
    std::fputs(out.str().c_str(), output_);
    std::fflush(output_);
  }

private:
  /// A forked child may have inherited the lock from another thread, and is not reported anyway.
  bool is_forked() const { return getpid() != process_; }

  pid_t process_ = getpid();
  std::FILE* output_ = stderr;
  std::mutex mutex_;
  Routines routines_;
  Primitives primitives_;
  Transfers transfers_;
  Fusions fusions_;
};

}  // namespace
}  // namespace ndx::profile

NDX_EXPORT_PLUGIN(ndx::profile::Profile)
