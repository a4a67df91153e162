polymath_library(knowledge
  knowledge_files.cpp replacement.cpp store.cpp store_builder.cpp
  readers/csv.cpp readers/document.cpp readers/infoboxes.cpp readers/markdown.cpp readers/plain_text.cpp
  readers/table.cpp readers/triples.cpp
  PUBLIC polymath::dialogue polymath::text)
