#include "sharding/pack.hpp"

#include "cli/commands.hpp"

namespace polymath {

ExitStatus pack_command(Arguments& arguments) {
  Path source;
  Path out;
  std::string tokenizer = "icu";
  int64_t seed = 1;
  LexiconOptions options;
  arguments
      .positional("SOURCE", source,
                  "a .jsonl file of dialogues, or a folder such as of {train,valid,test}.jsonl")
      .required("out", "PACK.h5", out, "the pack to write")
      .optional("seed", "N", seed, "draws the splits that SOURCE lacks (1)")
      .optional("tokenizer", "icu|whitespace", tokenizer, "whitespace takes text cut beforehand (icu)")
      .optional("vocabulary", "N", options.vocabulary, "keep the N commonest training words (25000)")
      .optional("min-dialogues", "N", options.min_dialogues, "of those found in at least N dialogues (3)")
      .parse();
  options.tokenizer = parse_tokenizer(tokenizer);
  if (options.vocabulary < 1 || options.min_dialogues < 1)
    refuse("--vocabulary and --min-dialogues must be at least 1");
  fmt::print("{}", write_pack(Corpus(source, seed), out, options));
  return kFinished;
}

}  // namespace polymath
