#include "serving/chat.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "common/lines.hpp"
#include "common/log.hpp"
#include "serving/chat_input.hpp"
#include "serving/knowledge_watch.hpp"

namespace polymath {
namespace {

void write_now(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

std::string reply_to(Conversation& conversation, const Assistant& assistant, bool on_terminal) {
  const Answer answer = assistant.reply(conversation);
  return on_terminal ? for_terminal(answer) : for_pipe(answer.to_json(/*with_citations=*/true));
}

std::string acknowledge(const Conversation& conversation, bool on_terminal) {
  if (on_terminal) return conversation.turns() == 0 ? "(a new dialogue)\n" : "";
  return for_pipe(JsonObject().add("id", conversation.id).add("turns", conversation.turns()));
}

}  // namespace

ExitStatus chat(World& world, const RunOptions& options) {
  if (world.size() > 1) refuse("chat runs as one process; start it without mpirun or -n");
  const LoadedRun run(world, options);
  KnowledgeWatch knowledge(run, options.knowledge);
  const Encoding& encoding = knowledge.encoding();
  log::info("shared knowledge: {}", encoding.shared ? encoding.shared->store.describe() : "none");
  ChatInput input(encoding, run.identity().peers ? Role::kPeer : Role::kUser);
  const bool on_terminal = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  if (on_terminal) write_now("/new starts a new dialogue, and /quit or Ctrl-D ends the chat.\n");

  ExitStatus status = kFinished;
  for (LineReader lines = LineReader::of_standard_input();;) {
    if (on_terminal) write_now("> ");
    try {
      const auto line = lines.next();
      if (!line && on_terminal) write_now("\n");
      if (!line || trim(*line) == "/quit") return status;
      if (knowledge.refresh()) input.use(encoding);
      const bool asks = input.read(*line, lines.number());
      write_now(asks ? reply_to(input.conversation(), knowledge.assistant(), on_terminal)
                     : acknowledge(input.conversation(), on_terminal));
    } catch (const InputError& error) {
      log::error("{}", printable(error.what()));
      if (on_terminal) continue;
      write_now(for_pipe(JsonObject().add("error", std::string_view(error.what()))));
      status = kBadInput;
    }
  }
}

}  // namespace polymath
