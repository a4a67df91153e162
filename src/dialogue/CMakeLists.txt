polymath_library(dialogue
  corpus.cpp dialogue_reader.cpp jsonl.cpp messages.cpp
  PUBLIC polymath::common)
