# What the scripts share. Source it; it is not a program.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
test_peers_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/test-peers
bench_peers_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/bench-peers
bench_compilers_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/bench-compilers
cuda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/cuda-toolkit
gpu_python=${GPU_PYTHON:-python3}

# configure PRESET [CMAKE ARGUMENT...]: sets up build/PRESET. CI treats warnings as errors.
configure() {
  local preset=$1 options=(--log-level=NOTICE)
  shift
  [[ ${CI:-} != true ]] || options+=(-DNDX_WERROR=ON)
  [[ -z ${NDX_TEST_DATA:-} ]] || options+=("-DNDX_TEST_DATA=$(realpath "$NDX_TEST_DATA")")
  [[ ! -x $test_peers_prefix/bin/python ]] ||
    options+=("-DNDX_NUMPY_PYTHON=$test_peers_prefix/bin/python")
  cmake -S "$root" --preset "$preset" "${options[@]}" "$@" | sed '/^Preset CMake/d; /^  [A-Z_]*=/d; /^$/d'
}

# configure_with_cuda PRESET [CMAKE ARGUMENT...]: the same with the cuda backend. The toolkit is the one
# that CUDAToolkit_ROOT names, or else conda-forge's.
configure_with_cuda() {
  [[ -n ${CUDAToolkit_ROOT:-} ]] || "$root/scripts/setup" cuda
  configure "$@" -DNDX_WITH_CUDA=ON "-DCUDAToolkit_ROOT=${CUDAToolkit_ROOT:-$cuda_prefix}"
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  cmake --build "$root/build/$preset" --parallel "$(nproc)" --target "${@:-all}"
}
