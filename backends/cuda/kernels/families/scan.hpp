// The kernel for running totals.
#pragma once

#include "kernels/elements/totals.hpp"
#include "kernels/formula.hpp"

namespace ndx::cuda::kernels {

/// The neighbouring elements that a thread takes at a time.
inline constexpr int scan_run = 8;

enum class Phase : Int { totals, carries, results };

/// The arrays are contiguous, with lines of `length` elements that lie `inner` apart. A line is cut
/// into `parts` of `span` elements, each for one thread or one warp.
///
/// With several parts it is launched three times: for the total of each part, for the total of all
/// that comes before each, and for the results. CUB's one pass would add in an order that changes
/// from run to run.
template <template <class> class Kind, class Value, class In, class Out, int lanes>
struct Scan {
  using Total = Kind<Value>;
  template <class T>
  using Run = Several<Stored<T>, scan_run>;
  template <class T>
  using RunBytes = Bytes<sizeof(Run<T>), sizeof(T) == 1 ? 8 : 16>;

  /// Elements from `end` on count for nothing.
  Run<In> load(Int start, Int first, Int end) const {
    if (are_runs_aligned != 0 && first + scan_run <= end) {
      const RunBytes<In> bytes = *reinterpret_cast<const RunBytes<In>*>(in + start + first);
      return std::bit_cast<Run<In>>(bytes);
    }
    Run<In> run;
    NDX_UNROLLED
    for (int j = 0; j < scan_run; ++j)
      run.at[j] = in[start + (first + j < end ? first + j : 0) * inner];
    return run;
  }

  void store(const Run<Out>& run, Int start, Int first, Int end) const {
    if (are_runs_aligned != 0 && first + scan_run <= end) {
      *reinterpret_cast<RunBytes<Out>*>(out + start + first) = std::bit_cast<RunBytes<Out>>(run);
      return;
    }
    NDX_UNROLLED
    for (int j = 0; j < scan_run; ++j) {
      if (first + j < end) out[start + (first + j) * inner] = run.at[j];
    }
  }

  /// The total of all that comes before a lane's own. Adds the whole warp's to `carry`.
  static Total take_turn(Total own, Total& carry, int lane) {
    NDX_ROLLED
    for (int step = 1; step < lanes; step *= 2) {
      Total earlier = value_of_lane(own, lane - step);
      earlier.merge(own);
      if (lane >= step) own = earlier;
    }
    Total before = carry;
    const Total earlier = value_of_lane(own, lane - 1);
    if (lane > 0) before.merge(earlier);
    carry.merge(value_of_lane(own, lanes - 1));
    return before;
  }

  void scan_parts(Int line, int lane) const {
    Total carry;
    NDX_ROLLED
    for (Int first = 0; first < parts; first += warp_size) {
      Total* const post = totals + line * parts + first + lane;
      const bool is_wanted = first + lane < parts;
      const Total before = Scan<Kind, Value, In, Out, warp_size>::take_turn(
          is_wanted ? *post : Total{}, carry, lane);
      if (is_wanted) *post = before;
    }
  }

  void scan_elements(Int line, Int part, int lane) const {
    const Int start = line / inner * length * inner + line % inner;
    const Int end = (part + 1) * span < length ? (part + 1) * span : length;
    Total* const post = totals + line * parts + part;
    Total carry = phase == Phase::results && parts > 1 ? *post : Total{};
    NDX_ROLLED
    for (Int tile = part * span; tile < end; tile += lanes * scan_run) {
      const Int first = tile + lane * scan_run;
      const Run<In> given = load(start, first, end);
      Value values[scan_run];
      NDX_UNROLLED
      for (int j = 0; j < scan_run; ++j) values[j] = convert<Value>(convert<In>(given.at[j]));
      Total running = carry;
      if constexpr (lanes > 1) {
        Total own;
        NDX_UNROLLED
        for (int j = 0; j < scan_run; ++j) {
          if (first + j < end) own.add(values[j], 0);
        }
        running = take_turn(own, carry, lane);
        if (phase != Phase::results) continue;
      }
      Run<Out> results;
      NDX_UNROLLED
      for (int j = 0; j < scan_run; ++j) {
        if (first + j < end) running.add(values[j], 0);
        results.at[j] = convert<Out>(running.value(1));
      }
      if (phase == Phase::results) store(results, start, first, end);
      if (lanes == 1) carry = running;
    }
    if (phase == Phase::totals && lane == 0) *post = carry;
  }

  void run() const {
    if (phase == Phase::carries) {
      const Int line = thread_number() / warp_size;
      if (line < lines) scan_parts(line, thread_in_block() % warp_size);
    } else if (const Int job = thread_number() / lanes; job < lines * parts) {
      scan_elements(job % lines, job / lines, thread_in_block() % lanes);
    }
  }

  const Stored<In>* in;
  Stored<Out>* out;
  Total* totals;
  Int lines;
  Int length;
  Int inner;
  Int parts;
  Int span;
  Int are_runs_aligned;  // and contiguous, so that they move in wide accesses
  Phase phase;

  static_assert(sizeof(Total) <= largest_total);
};

}  // namespace ndx::cuda::kernels
