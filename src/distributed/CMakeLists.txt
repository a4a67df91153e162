polymath_library(distributed
  device.cpp mpi_collective.cpp reducer.cpp watchdog.cpp world.cpp
  PUBLIC polymath::ops
  PRIVATE MPI::MPI_C)

if(POLYMATH_CUDA)
  target_sources(polymath_distributed PRIVATE nccl_collective.cpp)
  target_include_directories(polymath_distributed SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(polymath_distributed PRIVATE ${NCCL_LIBRARY})
endif()
