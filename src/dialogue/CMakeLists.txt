polymath_library(dialogue
  corpus.cpp dialogue_reader.cpp jsonl.cpp messages.cpp split.cpp
  PUBLIC polymath::common)
