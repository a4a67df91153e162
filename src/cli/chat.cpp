#include <unistd.h>

#include <cstdio>

#include "chat/conversation.hpp"
#include "chat/display.hpp"
#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "common/lines.hpp"
#include "common/log.hpp"
#include "corpus/encoder.hpp"
#include "corpus/shared/index.hpp"
#include "training/run_knowledge.hpp"

namespace polymath {
namespace {

void write_now(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

class Chat {
 public:
  Chat(const LoadedRun& run, const KnowledgeIndex* shared, bool on_terminal)
      : run_(run),
        shared_(shared),
        on_terminal_(on_terminal),
        tokenizer_(run.file.lexicon().tokenizer),
        conversation_(run.file.was_trained_on_peers() ? Speaker::kPeer : Speaker::kUser) {}

  /// A bad line is answered with its fault, and the chat goes on.
  ExitStatus run() {
    ExitStatus status = kFinished;
    for (LineReader input = LineReader::of_standard_input();;) {
      if (on_terminal_) write_now("> ");
      try {
        const auto line = input.next();
        if (!line && on_terminal_) write_now("\n");
        if (!line || trim(*line) == "/quit") return status;
        write_now(conversation_.hear(*line, input.number()) ? answer() : acknowledgement());
      } catch (const InputError& error) {
        log::error("{}", printable(error.what()));
        if (on_terminal_) continue;
        write_now(for_pipe(JsonObject().add("error", std::string_view(error.what()))));
        status = kBadInput;
      }
    }
  }

 private:
  std::string answer() {
    const auto [own, picks] = encode(conversation_.awaiting_answer(), tokenizer_, shared_);
    const KnowledgeStore* store = shared_ != nullptr ? &shared_->store() : nullptr;
    const Span last = {count_of(own.samples) - 1, count_of(own.samples)};
    const auto dialogue =
        std::make_shared<const EncodedDialogue>(store != nullptr ? fill_in(own, picks, *store, last) : own);
    const Sample sample{dialogue, dialogue->samples.back(), 0};

    const Lexicon& lexicon = run_.file.lexicon();
    const std::vector<Said> said = answer_one(*run_.model, sample, run_.configuration->search);
    const std::string response = lexicon.join(said, sample);
    const std::vector<Citation> citations = cite(said, sample, lexicon, picks, store);
    conversation_.add_answer(response);
    return on_terminal_ ? for_terminal(response, citations)
                        : for_pipe(describe_answer(sample, said, lexicon).add("facts", citations));
  }

  std::string acknowledgement() const {
    const Dialogue& dialogue = conversation_.dialogue();
    if (on_terminal_) return dialogue.turns.empty() ? "(a new dialogue)\n" : "";
    return for_pipe(JsonObject().add("id", dialogue.id).add("turns", dialogue.turns.size()));
  }

  const LoadedRun& run_;
  const KnowledgeIndex* shared_;
  bool on_terminal_;
  Tokenizer tokenizer_;
  Conversation conversation_;
};

}  // namespace

ExitStatus chat_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    InferenceOptions options;
    options.declare_without_data(arguments);
    arguments.parse();
    if (world.size() > 1) refuse("chat runs as one process; start it without mpirun or -n");
    const LoadedRun run(world, options.run, options.all_overrides());
    const auto shared = index_knowledge(run.file, options.knowledge);
    log::info("shared knowledge: {}", shared ? shared->store().describe() : "none");
    const bool on_terminal = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    if (on_terminal) write_now("/new starts a new dialogue, and /quit or Ctrl-D ends the chat.\n");
    return Chat(run, shared.get(), on_terminal).run();
  });
}

}  // namespace polymath
