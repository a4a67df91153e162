#include "cli/commands.hpp"
#include "importers/importers.hpp"

namespace polymath {

ExitStatus import_command(Arguments& arguments) {
  ImportOptions options;
  const std::string formats = "one of " + import_formats();
  arguments.positional("FORMAT", options.format, formats)
      .positional("SOURCE", options.source, "the corpus as its authors publish it: a folder or an archive")
      .required("out", "DIR", options.out, "where train.jsonl, valid.jsonl and test.jsonl go")
      .optional("splits", "FILE", options.splits, "JSON with dialogue ids under train, valid and test")
      .parse();
  fmt::print("{}", import_corpus(options));
  return kFinished;
}

}  // namespace polymath
