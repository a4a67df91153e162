#pragma once

#include "cli/arguments.hpp"
#include "corpus/knowledge_files.hpp"

namespace polymath {

/// Declares --tables, --triples, --texts and --infoboxes.
inline Arguments& add_knowledge_options(Arguments& arguments, KnowledgeFiles& files) {
  return arguments.repeated("tables", "FILE.csv", files.tables, "a table, named by the file's stem")
      .repeated("triples", "FILE.csv", files.triples, "rows of head, relation and tail")
      .repeated("texts", "FOLDER", files.texts, "documents, as .txt and .md files")
      .repeated("infoboxes", "FILE.json", files.infoboxes, R"({"title": {"key": "value"}})");
}

}  // namespace polymath
