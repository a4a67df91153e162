# Of decoding, distributed and models it takes only the headers of their settings, which need no LibTorch.
polymath_library(configuration
  configuration.cpp
  PUBLIC polymath::runs polymath::sharding)
