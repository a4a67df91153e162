#include "cli/commands.hpp"
#include "common/json_record.hpp"
#include "common/log.hpp"
#include "configuration/configuration.hpp"
#include "importers/importers.hpp"
#include "pretrained/base_model.hpp"
#include "pretrained/encoder_files.hpp"
#include "report/inspect.hpp"
#include "sharding/pack.hpp"

// The commands that prepare and inspect data.
namespace polymath {

Arguments& add_knowledge_options(Arguments& arguments, KnowledgeFiles& files) {
  return arguments
      .repeated("tables", "[NAME=]FILE.csv", files.tables,
                "a table, named by NAME or the file's stem; NAME+= adds to a run's table")
      .repeated("triples", "FILE.csv", files.triples, "rows of head, relation and tail")
      .repeated("texts", "FOLDER", files.texts, "documents, as .txt and .md files")
      .repeated("infoboxes", "FILE.json", files.infoboxes, R"({"title": {"key": "value"}})")
      .optional("encoding", "NAME", files.encoding, "of files that are not UTF-8, such as windows-1252");
}

ExitStatus import_command(Arguments& arguments) {
  ImportOptions options;
  arguments.positional("FORMAT", options.format, "one of " + import_formats())
      .positional("SOURCE", options.source, "the corpus as its authors publish it: a folder or an archive")
      .required("out", "DIR", options.out, "where train.jsonl, valid.jsonl and test.jsonl go")
      .optional("splits", "FILE", options.splits, "JSON with dialogue ids under train, valid and test")
      .parse();
  fmt::print("{}", import_corpus(options));
  return kFinished;
}

ExitStatus pack_command(Arguments& arguments) {
  PackOptions options;
  std::string tokenizer = "icu";
  arguments
      .positional("SOURCE", options.source,
                  "a .jsonl file of dialogues, or a folder such as of {train,valid,test}.jsonl; knowledge "
                  "alone will do")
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
      .optional(
          "drills", "N", options.drills,
          "synthetic questions on the knowledge, which teach lm lookups (1000 a column, from 10000 to 14000)")
      .optional("language", "NAME|FILE.toml", options.language, "of the drills and the replies (en)")
      .parse();
  options.tokenizer = parse_tokenizer(tokenizer);
  fmt::print("{}", write_pack(options));
  return kFinished;
}

ExitStatus fetch_command(Arguments& arguments) {
  const lm::Config defaults;
  std::optional<std::string> name;
  std::string revision = defaults.revision;
  arguments.positional("MODEL", name, "its name on the Hugging Face hub (the three that the defaults use)")
      .optional("revision", "NAME", revision, "a branch, tag or commit (main)")
      .parse();
  const SearchSettings search;
  for (const std::string& each :
       name ? std::vector{*name} : std::vector{defaults.base, search.encoder, search.judge}) {
    ModelFiles files(each, revision);
    if (EncoderFiles::is_encoder(files)) {
      log::info("{} is ready", EncoderFiles(each, revision).files().name());
    } else {
      fmt::print("{}\n", json_of(BaseModel(each, revision).record()).text());
    }
  }
  return kFinished;
}

ExitStatus inspect_command(Arguments& arguments) {
  report::InspectOptions options;
  std::optional<Path> config;
  std::vector<std::string> overrides;
  arguments.positional("PATH", options.path, "a pack, or a run folder")
      .optional("split", "train|valid|test|drills", options.split, "that of the sample to show (train)")
      .optional("sample", "N", options.sample, "which one, counted from 0 as the lines of `generate` are (0)")
      .optional("config", "NAME|FILE.toml", config, "show the pack within this model's limits")
      .repeated("set", "KEY=VALUE", overrides, "changes one key of the configuration")
      .parse();
  if (!config && !overrides.empty()) refuse("--set needs --config");
  if (config) options.limits = Configuration(choose_configuration(config), overrides).model.limits();
  fmt::print("{}", inspect(options));
  return kFinished;
}

}  // namespace polymath
