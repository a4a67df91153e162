cmake_minimum_required(VERSION 3.25)
project(Polymath VERSION 0.1.0 LANGUAGES C CXX)

option(POLYMATH_CUDA "Build the NCCL back end, against a CUDA LibTorch" OFF)
option(POLYMATH_TESTS "Build the tests and the benchmark's exporter" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

# In order of dependence: a library links only those above it.
add_subdirectory(src/common)
add_subdirectory(src/corpus)
add_subdirectory(src/importers)
add_subdirectory(src/chat)
add_subdirectory(sharding)
add_subdirectory(checkpoints)
add_subdirectory(src/evaluation)
add_subdirectory(src/sweep)
add_subdirectory(src/report)
add_subdirectory(src/ops)
add_subdirectory(src/models)
add_subdirectory(src/distributed)
add_subdirectory(src/decoding)
add_subdirectory(src/training)
add_subdirectory(src/inspection)
add_subdirectory(src/cli)

include(cmake/Install.cmake)

if(POLYMATH_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
