polymath_library(sharding
  dataset.cpp pack_reader.cpp pack_writer.cpp plan.cpp
  PUBLIC polymath::corpus)
