polymath_library(importers
  importers.cpp
  PUBLIC polymath::corpus
  PRIVATE LibArchive::LibArchive)
