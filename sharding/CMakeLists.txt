polymath_library(sharding
  dataset.cpp knowledge_file.cpp pack_reader.cpp pack_writer.cpp plan.cpp stored_dataset.cpp
  PUBLIC polymath::corpus)
