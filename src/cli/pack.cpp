#include "sharding/pack.hpp"

#include "cli/commands.hpp"
#include "cli/knowledge_options.hpp"
#include "corpus/jsonl.hpp"
#include "corpus/shared/index.hpp"
#include "corpus/shared/store_builder.hpp"

namespace polymath {

constexpr int64_t kLargestRowBudget = 1000;

ExitStatus pack_command(Arguments& arguments) {
  Path source;
  Path out;
  std::string tokenizer = "icu";
  int64_t seed = 1;
  LexiconOptions options;
  KnowledgeFiles files;
  RowBudget budget;
  arguments
      .positional("SOURCE", source,
                  "a .jsonl file of dialogues, or a folder such as of {train,valid,test}.jsonl")
      .required("out", "PACK.h5", out, "the pack to write")
      .optional("seed", "N", seed, "draws the splits that SOURCE lacks (1)")
      .optional("tokenizer", "icu|whitespace", tokenizer, "whitespace takes text cut beforehand (icu)")
      .optional("vocabulary", "N", options.vocabulary, "keep the N commonest training words (25000)")
      .optional("min-dialogues", "N", options.min_dialogues, "of those found in at least N dialogues (3)");
  add_knowledge_options(arguments, files)
      .optional("rows", "N", budget.rows, "the most that a sample retrieves from shared tables (32)")
      .optional("cells", "N", budget.cells, "the same for their cells (400)")
      .parse();
  options.tokenizer = parse_tokenizer(tokenizer);
  if (options.vocabulary < 1 || options.min_dialogues < 1)
    refuse("--vocabulary and --min-dialogues must be at least 1");
  if (budget.rows < 1 || budget.rows > kLargestRowBudget || budget.cells < 1 ||
      budget.cells > int64_t{kMostCells})
    refuse("--rows must be from 1 to {}, and --cells from 1 to {}", kLargestRowBudget, kMostCells);

  const Corpus corpus(source, seed);
  files.add_from_corpus(source);
  for (const Path& input : files.list()) refuse_to_replace(input, out);
  std::optional<KnowledgeIndex> shared;
  if (!files.empty()) {
    KnowledgeStore store = read_store(files);
    store.budget = budget;
    shared.emplace(std::move(store), options.tokenizer);
  }
  fmt::print("{}", write_pack(corpus, out, options, shared ? &*shared : nullptr));
  return kFinished;
}

}  // namespace polymath
