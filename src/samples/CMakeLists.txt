polymath_library(samples
  answer.cpp conversation.cpp coverage.cpp dataset.cpp detokenizer.cpp encoder.cpp evidence.cpp last_check.cpp lexicon.cpp
  lexicon_builder.cpp prompt.cpp sample.cpp stream.cpp turn_tokenizer.cpp
  PUBLIC polymath::retrieval)
