# shellcheck shell=bash disable=SC2154
# Sourced by setup.sh inside an offline bundle. LibTorch and NCCL come from the node's own PyTorch, the compilers and
# CMake from its PATH, and the rest from the bundle.

prefix=$root/offline
packages=$(python3 -c 'import importlib.util, os; print(os.path.dirname(importlib.util.find_spec("torch").submodule_search_locations[0]))') || {
  say "The offline bundle needs a python3 on PATH that has PyTorch."
  return 1
}
export PATH=$prefix/bin:$PATH OPAL_PREFIX=$prefix PRTE_PREFIX=$prefix PMIX_PREFIX=$prefix
cmake_options+=(
  "-DCMAKE_PREFIX_PATH=$prefix;$packages/torch;$packages/nvidia/nccl"
  "-DHDF5_ROOT=$prefix"
  -DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_C_LIB_NAMES=mpi
  "-DMPI_C_HEADER_DIR=$prefix/include" "-DMPI_mpi_LIBRARY=$prefix/lib/libmpi.so"
  # The bundle's libstdc++ is newer than the node's, and must also serve the libraries that LibTorch loads.
  "-DCMAKE_EXE_LINKER_FLAGS=-L$prefix/lib -Wl,-rpath,$prefix/lib -Wl,--disable-new-dtags"
)
# PyTorch was built against its own NCCL, whatever the toolkit has.
if [[ -e $packages/nvidia/nccl/lib/libnccl.so.2 ]]; then
  cmake_options+=("-DNCCL_LIBRARY=$packages/nvidia/nccl/lib/libnccl.so.2")
fi
