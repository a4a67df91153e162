polymath_library(corpus
  counter.cpp encoded.cpp encoder.cpp jsonl.cpp lexicon.cpp retrieval.cpp spacing.cpp stream.cpp tokenizer.cpp
  vocabulary.cpp word_vectors.cpp
  corpus.cpp dialogue_reader.cpp messages.cpp split.cpp
  lexicon_builder.cpp
  knowledge_files.cpp readers/csv.cpp readers/document.cpp readers/infoboxes.cpp readers/markdown.cpp
  readers/plain_text.cpp readers/table.cpp readers/triples.cpp
  PUBLIC polymath::common
  PRIVATE ICU::uc)
