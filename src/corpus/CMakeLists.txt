polymath_library(corpus
  jsonl.cpp
  PUBLIC polymath::common
  PRIVATE ICU::uc)
