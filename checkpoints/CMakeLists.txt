polymath_library(checkpoints
  archive.cpp lock.cpp store.cpp
  PUBLIC polymath::common)
