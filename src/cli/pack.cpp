#include "sharding/pack.hpp"

#include "cli/commands.hpp"

namespace polymath {

ExitStatus pack_command(Arguments& arguments) {
  Path folder;
  Path out;
  std::string tokenizer = "icu";
  LexiconOptions options;
  arguments.positional("DIR", folder, "holds train.jsonl, valid.jsonl and test.jsonl")
      .required("out", "PACK.h5", out, "the pack to write")
      .optional("tokenizer", "icu|whitespace", tokenizer, "whitespace takes text cut beforehand (icu)")
      .optional("vocabulary", "N", options.vocabulary, "keep the N commonest training words (25000)")
      .optional("min-dialogues", "N", options.min_dialogues, "of those found in at least N dialogues (3)")
      .parse();
  options.tokenizer = parse_tokenizer(tokenizer);
  if (options.vocabulary < 1 || options.min_dialogues < 1)
    refuse("--vocabulary and --min-dialogues must be at least 1");
  fmt::print("{}", write_pack(folder, out, options));
  return kFinished;
}

}  // namespace polymath
