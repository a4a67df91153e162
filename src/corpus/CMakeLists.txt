polymath_library(corpus
  counter.cpp encoded.cpp encoder.cpp jsonl.cpp lexicon.cpp retrieval.cpp spacing.cpp stream.cpp tokenizer.cpp
  evidence.cpp vocabulary.cpp word_vectors.cpp
  corpus.cpp dialogue_reader.cpp messages.cpp split.cpp
  knowledge_files.cpp readers/csv.cpp readers/document.cpp readers/infoboxes.cpp readers/markdown.cpp
  readers/plain_text.cpp readers/table.cpp readers/triples.cpp
  coverage.cpp lexicon_builder.cpp
  shared/index.cpp shared/numbers.cpp shared/picks.cpp shared/ranking.cpp shared/replacement.cpp shared/retriever.cpp
  shared/row_clues.cpp shared/row_index.cpp shared/row_retriever.cpp shared/store.cpp shared/store_builder.cpp
  shared/word_index.cpp
  PUBLIC polymath::common
  PRIVATE ICU::uc)
# Below -O3, loops of unknown length are not vectorized.
set_source_files_properties(shared/ranking.cpp PROPERTIES COMPILE_OPTIONS -O3)
