polymath_library(decoding
  consensus.cpp search.cpp
  PUBLIC polymath::models)
