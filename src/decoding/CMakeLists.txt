polymath_library(decoding
  consensus.cpp passes.cpp search.cpp
  PUBLIC polymath::distributed polymath::evaluation polymath::models)
