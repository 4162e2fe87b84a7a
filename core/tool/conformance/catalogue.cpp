#include "tool/conformance/catalogue.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "runtime/driver.hpp"
#include "runtime/names.hpp"
#include "tool/conformance/memory/cases.hpp"
#include "tool/conformance/primitives/plans.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

using runtime::Role;

// A routine that joins NDX_ROUTINES does not compile until it has a plan of its name here.
namespace plans {

constexpr Plan level1(void (*run)(Case&), int variants) {
  return {run, variants, 21000, std::max(variants, 2)};
}
constexpr Plan level2(void (*run)(Case&), int variants) {
  return {run, variants, 270, std::clamp(variants, 2, 4)};
}
constexpr Plan level3(void (*run)(Case&), int variants) {
  return {run, variants, 290, std::min(variants, 9)};
}
/// Most of LAPACK changes to blocked code at an order of 128.
constexpr Plan lapack(void (*run)(Case&), int variants, int large_size = 190) {
  return {run, variants, large_size, 3};
}

constexpr Plan with_forks(Plan plan) {
  plan.fork_cases = 1;
  return plan;
}
constexpr Plan with_pivots(Plan plan, void (*run)(Case&) = cases::subnormal_solve) {
  plan.run_subnormal = run;
  return plan;
}
constexpr Plan with_long(Plan plan, void (*run)(Case&)) {
  plan.run_long = run;
  return plan;
}

constexpr Plan rotg{cases::rotg, 6, 0, 0}, rotmg{cases::rotmg, 4, 0, 0};
constexpr Plan rot = level1(cases::rot, 1), rotm = level1(cases::rotm, 4);
constexpr Plan swap = level1(cases::swap, 1), copy = level1(cases::copy, 1);
constexpr Plan scal = level1(cases::scal, 4), rscal = scal, axpy = level1(cases::axpy, 1);
constexpr Plan dot{cases::dot, 2, 21000, 4}, dotc = dot;
constexpr Plan dsdot = level1(cases::dsdot, 1), sdsdot = dsdot;
constexpr Plan nrm2 = level1(cases::nrm2, 5), iamax = level1(cases::iamax, 4);
constexpr Plan asum{cases::asum, 2, 21000, 4};

constexpr Plan gemv = with_long(with_forks({cases::gemv, 3, 400, 6, 2}), cases::long_gemv);
constexpr Plan gbmv = with_long(level2(cases::gemv, 3), cases::long_band);
constexpr Plan symv = level2(cases::symv, 2), hemv = symv;
constexpr Plan sbmv = with_long(symv, cases::long_band), hbmv = sbmv, spmv = symv, hpmv = symv;
constexpr Plan trmv = level2(cases::trmv, 12), trsv = with_pivots(trmv);
constexpr Plan tbmv = with_long(trmv, cases::long_band), tbsv = with_pivots(tbmv);
constexpr Plan tpmv = trmv, tpsv = trsv;
constexpr Plan ger = with_long(level2(cases::ger, 1), cases::long_ger), gerc = ger;
constexpr Plan syr = level2(cases::syr, 2), her = syr, spr = syr, hpr = syr;
constexpr Plan syr2 = level2(cases::syr2, 2), her2 = syr2, spr2 = syr2, hpr2 = syr2;

constexpr Plan gemm = with_forks({cases::gemm, 9, 400, 9, 2});
constexpr Plan gemm_batched{cases::gemm_batched, 9, 130, 2};
constexpr Plan symm = level3(cases::symm, 4), hemm = symm;
constexpr Plan syrk = level3(cases::syrk, 6), herk = level3(cases::syrk, 4);
constexpr Plan syr2k = syrk, her2k = herk;
constexpr Plan trmm = level3(cases::trmm, 24), trsm = with_pivots(trmm);

constexpr Plan getrf = with_pivots(with_forks(lapack(cases::getrf, 3, 290)), cases::subnormal_lu);
constexpr Plan potrf = lapack(cases::potrf, 6, 290);
constexpr Plan getrs = with_pivots(lapack(cases::solve, 6)), potrs = lapack(cases::solve, 4);
constexpr Plan trtrs = with_pivots(lapack(cases::solve, 36));
constexpr Plan getri = lapack(cases::invert, 3), potri = lapack(cases::invert, 6);
constexpr Plan trtri = lapack(cases::invert, 12, 290);
// The oracle needs the whole inverse for these, which takes cubic time.
constexpr Plan gecon{cases::condition, 4, 110, 1}, pocon = gecon;
constexpr Plan trcon{cases::condition, 16, 110, 1};
constexpr Plan geqp3 = lapack(cases::geqrf, 5), geqrf = with_long(geqp3, cases::long_qr);
constexpr Plan orgqr = lapack(cases::orgqr, 2), ungqr = orgqr;
constexpr Plan ormqr = lapack(cases::ormqr, 6), unmqr = lapack(cases::ormqr, 4);
constexpr Plan gels = with_long(lapack(cases::gels, 9), cases::long_least_norm);
constexpr Plan gelsd = with_long(lapack(cases::gelsd, 3), cases::long_least_norm);
constexpr Plan gesdd = with_long(lapack(cases::svd, 15), cases::long_svd);
constexpr Plan gesvd = with_long({cases::svd, 45, 190, 2}, cases::long_svd);
constexpr Plan syevd = lapack(cases::syevd, 20), heevd = syevd;
constexpr Plan geev{cases::geev, 12, 150, 2};
constexpr Plan sygvd = lapack(cases::sygvd, 12), hegvd = sygvd;

constexpr Plan factory{cases::factory, 5, 21000, 5}, device{cases::device, 1, 21000, 4, 2};

}  // namespace plans

constexpr Plan plan_by_id[] = {
#define NDX_X(id, name, ...) plans::name,
    NDX_ROUTINES(NDX_X)
#undef NDX_X
};

abi::ScalarType nearest_type(DType dtype) {
  if (dtype == DType::complex64) return abi::ScalarType::complex64;
  if (dtype == DType::complex128) return abi::ScalarType::complex128;
  return working_dtype(dtype) == DType::float32 ? abi::ScalarType::float32
                                                : abi::ScalarType::float64;
}

void add_suites(std::vector<Suite>& list, abi::Primitive id, Plan (*plan_for)(DType)) {
  for (int index = 0; index < dtype_count; ++index) {
    const auto dtype = static_cast<DType>(index);
    const Plan plan = plan_for(dtype);
    if (plan.run == nullptr) continue;
    list.push_back({Role::primitives, plan, nullptr, nearest_type(dtype), &row_of(id), dtype});
  }
}

int case_count(const Suite& suite, Kind kind, bool thorough) {
  const Plan& plan = suite.plan;
  // A primitive has up to four times the dtypes of a routine, and so fewer cases in each.
  const int share = suite.primitive != nullptr ? 4 : 1;
  const bool has_sizes = plan.large_size > 0;
  const int repeats = thorough ? 8 : 1;
  switch (kind) {
    case Kind::empty: return has_sizes ? repeats * std::max(16 / share, plan.variants) : 0;
    case Kind::small: return repeats * std::max(48 / share, 2 * plan.variants);
    case Kind::medium: return has_sizes ? repeats * std::max(8 / share, plan.variants) : 0;
    case Kind::large:
      return thorough && has_sizes ? std::max(8, 2 * plan.variants) : plan.large_cases;
    case Kind::huge: return thorough && has_sizes ? 2 : 0;
    case Kind::concurrent: return repeats * plan.concurrent_cases;
    case Kind::subnormal: return plan.run_subnormal != nullptr ? repeats * 24 : 0;
    case Kind::fork: return repeats * plan.fork_cases;
    case Kind::very_long: return plan.run_long == nullptr ? 0 : thorough ? 6 : 1;
  }
  return 0;
}

/// Which of the things the typed words choose. `words_of` gives all the names of one thing.
template <class Things, class WordsOf>
std::vector<bool> chosen(const char* what, const std::vector<std::string>& typed,
                         const Things& things, WordsOf words_of) {
  std::vector<bool> result(std::size(things), typed.empty());
  for (const std::string& word : typed) {
    const std::string pattern = runtime::canonical_name(word);
    std::vector<std::string> known;
    bool matched = false;
    for (std::size_t i = 0; i < result.size(); ++i) {
      for (const std::string_view view : words_of(things[i])) {
        const std::string name(view);
        if (name.empty()) continue;
        if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) result[i] = matched = true;
        if (std::count(known.begin(), known.end(), name) == 0) known.push_back(name);
      }
    }
    if (matched) continue;
    fail<ValueError>("conform", "there is no ", what, ' ', runtime::in_quotes(word),
                     runtime::suggestion(pattern, known),
                     "; choose from: ", runtime::joined(known));
  }
  return result;
}

}  // namespace

std::string_view Suite::subject() const {
  return routine != nullptr ? routine->name : primitive != nullptr ? primitive->name : group();
}

std::string_view Suite::group() const {
  constexpr const char* names[] = {"level1", "level2", "level3", "lapack"};
  if (routine != nullptr) return names[static_cast<int>(routine->group)];
  return role == Role::factory ? "factory" : role == Role::device ? "device" : "primitives";
}

std::string_view Suite::dtype() const {
  if (primitive != nullptr) return to_string(primitive_dtype);
  return routine != nullptr ? abi::name_of(type) : "";
}

std::string Suite::name() const {
  return text(primitive != nullptr ? "primitive/" : "", subject(), dtype().empty() ? "" : "/",
              dtype());
}

bool Suite::is_offered(const runtime::Driver& driver) const {
  if (routine != nullptr) return driver.offers(routine->id, type);
  return primitive != nullptr ? driver.offers(primitive->id) : (driver.roles() & role) != 0;
}

std::string CaseId::name() const {
  return text(suite->name(), '/', kind_names[static_cast<int>(kind)], '/', number);
}

const std::vector<Suite>& all_suites() {
  static const std::vector<Suite> suites = [] {
    std::vector<Suite> list;
    for (const abi::RoutineInfo& routine : abi::routines) {
      for (int index = 0; index < abi::scalar_type_count; ++index) {
        const auto type = static_cast<abi::ScalarType>(index);
        if (!routine.takes(type)) continue;
        list.push_back({Role::routines, plan_by_id[static_cast<int>(routine.id)], &routine, type});
      }
    }
    list.push_back({Role::factory, plans::factory});
    list.push_back({Role::device, plans::device});
#define NDX_X(id, name, ...) add_suites(list, abi::Primitive::name, primitive_plans::name);
    NDX_PRIMITIVES(NDX_X)
#undef NDX_X
    return list;
  }();
  return suites;
}

std::vector<CaseId> select_cases(const Filter& filter) {
  using Words = std::vector<std::string_view>;
  const std::vector<Suite>& suites = all_suites();
  const auto by_routine = chosen("routine", filter.routines, suites, [](const Suite& suite) {
    if (suite.primitive != nullptr) return Words{};
    return Words{suite.group().starts_with("level") ? "blas" : "", suite.group(), suite.subject(),
                 runtime::front_end_name(suite.subject())};
  });
  const auto by_primitive = chosen("primitive", filter.primitives, suites, [](const Suite& suite) {
    return suite.primitive != nullptr ? Words{"all", suite.subject()} : Words{};
  });
  const auto by_dtype = chosen("dtype", filter.dtypes, suites,
                               [](const Suite& suite) { return Words{suite.dtype()}; });
  const auto by_kind = chosen("kind of case", filter.kinds, kind_names,
                              [](const char* name) { return Words{name}; });

  const bool names_none = filter.routines.empty() && filter.primitives.empty();
  std::vector<CaseId> ids;
  for (std::size_t i = 0; i < suites.size(); ++i) {
    const bool is_named = (by_routine[i] && !filter.routines.empty()) ||
                          (by_primitive[i] && !filter.primitives.empty());
    // Most backends are a BLAS and no more, and their reports should not list all else.
    const bool is_required = is_named ||
                             (suites[i].role & (Role::device | Role::primitives)) == 0 ||
                             ids.empty() || ids.front().suite->routine == nullptr;
    for (std::size_t k = 0; k < by_kind.size(); ++k) {
      if (!(is_named || names_none) || !by_dtype[i] || !by_kind[k]) continue;
      const auto kind = static_cast<Kind>(k);
      const bool wants_long = filter.with_long || filter.thorough || !filter.kinds.empty();
      if (kind == Kind::very_long && !wants_long) continue;
      const int count = case_count(suites[i], kind, filter.thorough);
      for (int number = 0; number < count; ++number)
        ids.push_back({&suites[i], kind, number, is_required});
    }
  }
  if (ids.empty()) {
    fail<ValueError>("conform", "no case passes all the filters; check that the routine or ",
                     "primitive exists in that dtype, and add --thorough for huge cases");
  }
  return ids;
}

CaseId parse_case(std::string_view typed) {
  const std::string name = runtime::canonical_name(typed);
  int number = 0;
  std::from_chars(name.data() + (name.rfind('/') + 1), name.data() + name.size(), number);
  for (const Suite& suite : all_suites()) {
    for (std::size_t k = 0; k < std::size(kind_names); ++k) {
      const CaseId id{&suite, static_cast<Kind>(k), number};
      const bool exists = number >= 0 && case_count(suite, id.kind, true) > 0;
      if (exists && id.name() == name) return id;
    }
  }
  fail<ValueError>("conform", "there is no case ", runtime::in_quotes(typed),
                   "; write it as a report does, such as gemm/float32/small/7 or ",
                   "primitive/sort/int8/small/0");
}

}  // namespace ndx::conformance
