# What the scripts share. Source it; it is not a program.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# So that every build folder, a wheel's too, shares its compiled files.
export CCACHE_BASEDIR=$root
test_peers_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/test-peers
python_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/python
bench_peers_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/bench-peers
bench_compilers_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/bench-compilers
cuda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ndx/cuda-toolkit
gpu_python=${GPU_PYTHON:-python3}
# mpirun refuses root, as in a container, unless it is told twice.
((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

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

# install_module PREFIX: builds the Python module's wheel for the Python in PREFIX, and installs it into
# build/module-NAME/site, where NAME is the last part of PREFIX. That folder is then in $module_site.
install_module() {
  local python=$1/bin/python folder=$root/build/module-${1##*/} options=()
  if [[ ! -x $python ]]; then
    echo "${0##*/}: its Python comes from conda-forge; install micromamba and run this again" >&2
    return 1
  fi
  [[ ${CI:-} != true ]] || options+=(-Ccmake.define.NDX_WERROR=ON)
  module_site=$folder/site
  rm -rf "$folder/dist" "$module_site"
  # With the compiler and the depth of build/release, ccache has most of it already.
  CXX=${CXX:-$(command -v c++)} CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) "$python" -m pip wheel --quiet \
    --no-build-isolation --no-index --wheel-dir "$folder/dist" -Cbuild-dir="$folder" \
    -Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache "${options[@]}" "$root/api/python"
  "$python" -m pip install --quiet --no-index --root-user-action ignore --target "$module_site" "$folder"/dist/*.whl
}
