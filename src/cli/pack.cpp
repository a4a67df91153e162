#include "sharding/pack.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"

namespace polymath {

Arguments& add_knowledge_options(Arguments& arguments, KnowledgeFiles& files) {
  return arguments.repeated("tables", "FILE.csv", files.tables, "a table, named by the file's stem")
      .repeated("triples", "FILE.csv", files.triples, "rows of head, relation and tail")
      .repeated("texts", "FOLDER", files.texts, "documents, as .txt and .md files")
      .repeated("infoboxes", "FILE.json", files.infoboxes, R"({"title": {"key": "value"}})");
}

ExitStatus pack_command(Arguments& arguments) {
  PackOptions options;
  std::string tokenizer = "icu";
  arguments
      .positional("SOURCE", options.source,
                  "a .jsonl file of dialogues, or a folder such as of {train,valid,test}.jsonl")
      .required("out", "PACK.h5", options.out, "the pack to write")
      .optional("seed", "N", options.seed, "draws the splits that SOURCE lacks (1)")
      .optional("tokenizer", "icu|whitespace", tokenizer, "whitespace takes text cut beforehand (icu)")
      .optional("vocabulary", "N", options.vocabulary.words, "keep the N commonest training words (25000)")
      .optional("min-dialogues", "N", options.vocabulary.min_dialogues,
                "of those found in at least N dialogues (3)");
  add_knowledge_options(arguments, options.knowledge)
      .optional("rows", "N", options.rows.rows, "the most that a sample retrieves from shared tables (32)")
      .optional("cells", "N", options.rows.cells, "the same for their cells (400)")
      .optional("passages", "N", options.retrieval.passages, "the most passages that a sample retrieves (3)")
      .parse();
  options.tokenizer = parse_tokenizer(tokenizer);
  fmt::print("{}", write_pack(options));
  return kFinished;
}

}  // namespace polymath
