find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip>=1.7)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

add_library(ndx SHARED)
add_library(ndx::ndx ALIAS ndx)
ndx_configure_target(ndx)
ndx_add_folders(ndx base runtime array primitives
  cpu cpu/kernels cpu/iterate cpu/elements cpu/generation cpu/axes cpu/indexing cpu/order cpu/linalg
  cpu/signal
  device dispatch
  ops ops/elementwise ops/reduce ops/shape ops/index ops/sort ops/random ops/linalg ops/signal
  ops/numeric
  gradients gradients/rules raw raw/routines sparse io io/table)
# The soname counts changes of the binary interface, which source-compatible releases may make.
set_target_properties(ndx PROPERTIES VERSION 2.${PROJECT_VERSION} SOVERSION 2)
target_include_directories(ndx PRIVATE .)
target_include_directories(ndx SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${DLPACK_INCLUDE_DIR})
target_compile_definitions(ndx PRIVATE BOOST_DLL_USE_STD_FS)
set_property(SOURCE runtime/backend.cpp PROPERTY COMPILE_DEFINITIONS NDX_VERSION="${PROJECT_VERSION}")
# Without contraction a result does not depend on which loop, or which part of one, produced it.
# ndx reads no errno, and the floating-point flags only between loops, so plain loops may vectorise.
# The last three options shorten calls on tiny arrays. Given the last, libndx may use no thread-local
# variable of another library, as std::call_once does: dlopen would fail once that was in use.
target_compile_options(ndx PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                       -fno-semantic-interposition -fno-plt -ftls-model=initial-exec)
# Some loops ask for vectors, also where none may be possible.
target_compile_options(ndx PRIVATE -fopenmp-simd $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
# Kernels move elements as integers of the same width.
file(GLOB kernels CONFIGURE_DEPENDS cpu/kernels/*.cpp)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS
  "-fno-strict-aliasing;$<$<CONFIG:RelWithDebInfo>:-O3>")
# g++ interleaves independent vectors only if asked to.
set_property(SOURCE cpu/kernels/math.cpp APPEND PROPERTY COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>;$<$<CXX_COMPILER_ID:GNU>:-fsched-pressure>")
# Fused products make transforms and filters faster and more accurate, and their bits are not promised.
set_property(SOURCE cpu/kernels/fourier.cpp cpu/kernels/filters.cpp APPEND PROPERTY COMPILE_OPTIONS
  -ffp-contract=fast -Wno-psabi)
# cpu/kernels/wide/call.hpp gives the reason.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_definitions(ndx PRIVATE NDX_WIDE_CALLS)
  foreach(bits 256 512)
    add_library(ndx_call_${bits} OBJECT cpu/kernels/wide/call.cpp)
    ndx_configure_target(ndx_call_${bits})
    target_sources(ndx PRIVATE $<TARGET_OBJECTS:ndx_call_${bits}>)
  endforeach()
  target_compile_options(ndx_call_256 PRIVATE -mavx2 -mno-avx512f)
  target_compile_options(ndx_call_512 PRIVATE -mavx512f)
endif()
# Its threads and the loaded backends would outlive a dlclose, so the library stays.
target_link_options(ndx PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
# base/static_guards.cpp gives the reason. With link-time optimisation the linker would miss it.
target_link_options(ndx PRIVATE
  LINKER:--wrap=__cxa_guard_acquire,--wrap=__cxa_guard_release,--wrap=__cxa_guard_abort)
set_property(SOURCE base/static_guards.cpp PROPERTY COMPILE_OPTIONS -fno-lto)
target_link_libraries(ndx
  PUBLIC ndx::sdk
  PRIVATE Boost::headers nlohmann_json::nlohmann_json hwy::hwy PkgConfig::SLEEF PkgConfig::LIBZIP
          Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS ndx EXPORT ndx-targets)
# gdb looks for a library's printers under that library's whole path, which only a system's has.
install(FILES ../api/gdb/printers.py DESTINATION ${CMAKE_INSTALL_DATADIR}/ndx/gdb)
install(CODE "
  set(folder \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/gdb/auto-load\")
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
    string(APPEND folder /usr/${CMAKE_INSTALL_LIBDIR})
    file(MAKE_DIRECTORY \${folder})
    file(COPY_FILE \"${PROJECT_SOURCE_DIR}/api/gdb/printers.py\" \${folder}/$<TARGET_FILE_NAME:ndx>-gdb.py)
  endif()")

add_subdirectory(tool)
