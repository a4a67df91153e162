polymath_library(evaluation
  embedding.cpp overlap.cpp scorer.cpp scores.cpp
  PUBLIC polymath::samples)
