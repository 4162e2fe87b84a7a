// The declarations of ndx/abi/ as released in 1.0, as far as backend.cpp uses them. Never edit
// this.
#pragma once

#include <cstdint>

// clang-format off
namespace abi_1_0 {

using Int = std::int64_t;
struct Header { std::uint32_t size; std::uint16_t major; std::uint16_t minor; };
enum class ScalarType : std::int32_t { float32, float64, complex64, complex128 };
struct Number { double real; double imag; };
enum class Transpose : std::int32_t { none = 'N', transpose = 'T', conjugate = 'C' };
enum class Status : std::int32_t { done, declined, failed, out_of_memory };
struct Outcome { Outcome() { message[0] = '\0'; } std::uint64_t size = sizeof(Outcome); Int info =
    0; char message[1008]; };
struct Option { const char* key; const char* value; const char* folder; };
struct Setup { std::uint64_t size; const char* name; const Option* options; Int option_count; };
template <class T = void> struct Dot { Int n; const T* x; Int incx; const T* y; Int incy; Number*
    result; };
template <class T = void> struct Gemm { Transpose trans_a, trans_b; Int m, n, k; Number alpha; const
    T* a; Int lda; const T* b; Int ldb; Number beta; T* c; Int ldc; };
template <class T = void> struct Getrf { Int m, n; T* a; Int lda; Int* pivots; };
enum class Routine : std::int32_t { dot = 9, gemm = 40, getrf = 50 };
using RoutineFunction = Status (*)(void* instance, const void* arguments, Outcome* outcome);
struct Factory { std::uint64_t size; void* context; void* (*allocate)(void* context, std::int64_t
    bytes); void (*release)(void* context, void* memory, std::int64_t bytes); void (*fill)(void*
    context, void* memory, std::int64_t count, const void* element, std::int64_t element_bytes);
    void (*copy)(void* context, void* to, const void* from, std::int64_t bytes); };
struct Description { std::uint64_t size = sizeof(Description); const char* vendor = ""; const char*
    version = ""; const char* kernel = ""; Int largest_size = INT64_MAX; Int threads = 1; };
struct Backend { Header header; Status (*create)(const Setup* setup, void** instance, Outcome*
    outcome); RoutineFunction (*find_routine)(void* instance, Routine routine, ScalarType type);
    const void* (*find_interface)(void* instance, const char* name, std::uint32_t version); void
    (*describe)(void* instance, Description* description); const char* (*routine_file)(void*
    instance, Routine routine, ScalarType type); void (*set_threads)(void* instance, Int count); };

}  // namespace abi_1_0
// clang-format on
