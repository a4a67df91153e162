polymath_library(lookup
  catalogue.cpp columns.cpp computing.cpp cues.cpp doubts.cpp execution.cpp filter.cpp heading.cpp language.cpp lookup.cpp pages.cpp
  phrasing.cpp quantity.cpp question.cpp reading.cpp reply.cpp selection.cpp value_index.cpp words.cpp
  PUBLIC polymath::samples)
