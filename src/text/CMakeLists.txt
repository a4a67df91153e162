polymath_library(text
  counter.cpp names.cpp numbers.cpp spacing.cpp tokenizer.cpp word_vectors.cpp
  PUBLIC polymath::common)
