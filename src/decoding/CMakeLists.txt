polymath_library(decoding
  passes.cpp search.cpp
  PUBLIC polymath::distributed polymath::evaluation polymath::models)
