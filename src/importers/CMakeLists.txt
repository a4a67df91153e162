polymath_library(importers
  archive.cpp importers.cpp output.cpp records.cpp report.cpp source.cpp
  crosswoz.cpp demo.cpp kdconv.cpp
  PUBLIC polymath::corpus
  PRIVATE LibArchive::LibArchive)
