polymath_library(importers
  archive.cpp importers.cpp output.cpp python_literal.cpp records.cpp report.cpp source.cpp
  convlab.cpp convlab_database.cpp crosswoz.cpp demo.cpp glmp.cpp kdconv.cpp risawoz.cpp smd.cpp smd_text.cpp
  csv_writer.cpp
  PUBLIC polymath::corpus
  PRIVATE LibArchive::LibArchive)
