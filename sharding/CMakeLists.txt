polymath_library(sharding
  knowledge_file.cpp legacy_pack.cpp pack_reader.cpp pack_writer.cpp plan.cpp
  PUBLIC polymath::samples
  PRIVATE polymath::drills)
