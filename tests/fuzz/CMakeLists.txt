# Every build checks that the targets compile; only clang can link them.
add_library(ndx_fuzz_targets OBJECT)
ndx_configure_target(ndx_fuzz_targets)
target_sources(ndx_fuzz_targets PRIVATE csv.cpp mtx.cpp npy.cpp npz.cpp safetensors.cpp table.cpp)
target_compile_options(ndx_fuzz_targets PRIVATE -O0)
target_link_libraries(ndx_fuzz_targets PRIVATE ndx::ndx)

option(NDX_FUZZ "Add the libFuzzer programs fuzz_NAME, which need clang" OFF)
if(NOT NDX_FUZZ)
  return()
endif()
find_program(NDX_FUZZ_COMPILER clang++ REQUIRED)
find_package(Boost REQUIRED COMPONENTS context)
add_custom_target(fuzzers)

# Builds NAME.cpp into bin/fuzz_NAME, with its own instrumented copy of the listed files of core/.
# The rest comes from the library's objects, whichever compiler built that. The target run_fuzz_NAME
# starts from seeds/*.NAME and from seeds/table.csv converted to each of SEEDS, and takes the words
# in NAME.dict.
function(ndx_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;SEEDS")
  set(compile ${NDX_FUZZ_COMPILER} -std=c++20 -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
              -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  list(TRANSFORM fuzzer_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/core/)
  set(objects "")
  foreach(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp ${fuzzer_SOURCES})
    cmake_path(GET source STEM stem)
    string(MD5 hash ${source})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}-${hash}.o)
    list(APPEND objects ${object})
    get_source_file_property(has_rule ${object} GENERATED)
    if(NOT has_rule)
      add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
        COMMAND ${compile} -I${PROJECT_SOURCE_DIR}/api/include -I${PROJECT_SOURCE_DIR}/core
                -MD -MF ${object}.d -c ${source} -o ${object})
    endif()
  endforeach()

  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz_${name})
  add_custom_command(OUTPUT ${program} DEPENDS ${objects} ndx VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${compile} ${objects} "$<FILTER:$<TARGET_OBJECTS:ndx>,EXCLUDE,static_guards>"
            -Wl,--allow-multiple-definition,--copy-dt-needed-entries $<TARGET_FILE:ndx> $<TARGET_FILE:Boost::context>
            -Wl,-rpath,$<TARGET_FILE_DIR:ndx> -o ${program})

  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(COPY seeds/ DESTINATION ${corpus} FILES_MATCHING PATTERN *.${name})
  set(make_seeds "")
  foreach(seed IN LISTS fuzzer_SEEDS)
    separate_arguments(words UNIX_COMMAND ${seed})
    list(APPEND make_seeds COMMAND ndx_tool convert ${CMAKE_CURRENT_SOURCE_DIR}/seeds/table.csv ${words})
  endforeach()
  add_custom_target(fuzz_${name} ${make_seeds} DEPENDS ${program} WORKING_DIRECTORY ${corpus})
  add_custom_target(run_fuzz_${name} USES_TERMINAL
    COMMAND ${program} -max_total_time=180 -timeout=5 -malloc_limit_mb=64
            -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict ${corpus})
  add_dependencies(run_fuzz_${name} fuzz_${name})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

set(input_sources array/mappings.cpp io/byte_source.cpp)
set(text_sources ${input_sources} io/lines.cpp io/numbers.cpp)
set(npy_sources ${input_sources} io/permissions.cpp io/output.cpp io/npy_header.cpp io/npy.cpp)
set(row_sources ${text_sources} io/csv_syntax.cpp io/csv_sample.cpp io/csv_head.cpp
                io/csv_lost_rows.cpp io/csv_rows.cpp)
ndx_add_fuzzer(csv SEEDS a.csv a.tsv a.txt SOURCES ${row_sources} io/csv_read.cpp)
ndx_add_fuzzer(table SEEDS a.csv a.tsv
  SOURCES ${row_sources} io/table/cells.cpp io/table/columns.cpp io/table/dates.cpp io/table/head.cpp
          io/table/read.cpp)
ndx_add_fuzzer(mtx SEEDS a.mtx "b.mtx --dtype complex128"
  SOURCES ${text_sources} io/mtx_head.cpp io/mtx_read.cpp)
ndx_add_fuzzer(npy SEEDS a.npy "b.npy --dtype complex64" SOURCES ${npy_sources})
ndx_add_fuzzer(npz SEEDS a.npz "b.npz --compress" SOURCES ${npy_sources} io/zip.cpp io/npz.cpp)
ndx_add_fuzzer(safetensors SEEDS "a.safetensors --member a" "b.safetensors --member b --dtype bfloat16"
  SOURCES ${npy_sources} io/safetensors_header.cpp io/safetensors.cpp)
