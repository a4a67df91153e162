#include <fmt/format.h>

#include "cli/commands.hpp"
#include "inference/batch_jobs.hpp"
#include "serving/chat.hpp"

// The commands that answer with a trained model.

namespace polymath {
namespace {

Arguments& add_run_options(Arguments& arguments, RunOptions& options) {
  arguments.required("run", "DIR", options.run, "the run folder, or a model file")
      .optional("beam", "N", options.beam, "the search's width, in place of the configuration's")
      .repeated("set", "KEY=VALUE", options.overrides,
                "changes a search key, a data key, the device or the threads");
  return add_knowledge_options(arguments, options.knowledge);
}

Arguments& add_data_options(Arguments& arguments, GenerateOptions& options) {
  return add_run_options(arguments, options)
      .required("data", "PACK.h5", options.data, "a pack, or a JSON Lines file of dialogues")
      .optional("split", "test", options.split, "of the pack: train, valid or test")
      .flag("facts", options.with_citations,
            "write each answer's facts, with their files, lines and evidence");
}

}  // namespace

ExitStatus chat_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    RunOptions options;
    add_run_options(arguments, options).parse();
    return chat(world, options);
  });
}

ExitStatus generate_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    GenerateOptions options;
    add_data_options(arguments, options)
        .required("out", "FILE.jsonl", options.out.emplace(), "a line for each sample")
        .parse();
    generate(world, options);
    return kFinished;
  });
}

ExitStatus evaluate_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    EvaluateOptions options;
    bool json = false;
    add_data_options(arguments, options)
        .optional("baseline", "DIR", options.baseline, "a run to give the aspects and overall score against")
        .optional("vectors", "FILE", options.scoring.vectors, "word2vec text, for Embed-A, G and X")
        .optional("stop-words", "FILE", options.scoring.stop_words, "one a line, for the entity scores")
        .optional("save-answers", "FILE.jsonl", options.out, "also write the answers, as generate does")
        .flag("json", json, "print one JSON object")
        .parse();
    if (const auto scores = evaluate(world, options))
      fmt::print("{}", json ? scores->to_json().text() + "\n" : scores->to_text());
    return kFinished;
  });
}

}  // namespace polymath
