polymath_library(importers
  archive.cpp convlab.cpp convlab_database.cpp crosswoz.cpp csv_writer.cpp demo.cpp glmp.cpp importers.cpp kdconv.cpp
  output.cpp python_literal.cpp records.cpp report.cpp risawoz.cpp smd.cpp smd_text.cpp source.cpp
  PUBLIC polymath::dialogue
  PRIVATE LibArchive::LibArchive)
