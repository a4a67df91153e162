polymath_library(importers
  archive.cpp convlab.cpp crosswoz.cpp demo.cpp glmp.cpp importers.cpp kdconv.cpp output.cpp
  records.cpp risawoz.cpp smd.cpp source.cpp
  PUBLIC polymath::dialogue
  PRIVATE LibArchive::LibArchive)
