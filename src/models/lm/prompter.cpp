#include "models/lm/prompter.hpp"

#include "common/log.hpp"
#include "common/text.hpp"
#include "models/lm/briefing.hpp"
#include "models/lm/marking.hpp"

namespace polymath::lm {
namespace {

// The shares of a window, in sixteenths. The rest is for the marks between messages.
constexpr int64_t kOpeningShare = 3, kTurnShare = 5, kKnowledgeShare = 6;

void extend(Tokens& tokens, const Tokens& more) { tokens.insert(tokens.end(), more.begin(), more.end()); }

}  // namespace

struct Prompter::Window {
  Briefing briefing;
  Tokens tokens;
  int32_t next_turn = -1;  ///< the first that it lacks, by its number in the dialogue
  int64_t tokens_before = 0;
};

Tokens Prompter::message(std::string_view role, const Tokens& text) const {
  if (text.empty() && role == "system") return {};
  Tokens tokens = base_.chat().header(role);
  extend(tokens, text);
  extend(tokens, base_.chat().footer());
  return tokens;
}

Tokens Prompter::message_of(const Context& context, int32_t turn) const {
  const auto& [role, text] = context.turns[turn];
  const Bpe& tokenizer = base_.tokenizer();
  Tokens tokens = tokenizer.encode(escaped(trim(context.spelling(text.written)), tokenizer));
  if (const int64_t most = config_.prompt_tokens * kTurnShare / 16; std::ssize(tokens) > most) {
    if (!has_warned_of_turn_.test_and_set()) {
      log::warn(
          "a turn of {} has {} tokens, and the model reads only its first and last {}, as of any other so "
          "long; a larger model.prompt_tokens reads more",
          quote(context.dialogue_id), tokens.size(), most / 2);
    }
    tokens.erase(tokens.begin() + most / 2, tokens.end() - most / 2);
  }
  const bool is_own =
      role == Role::kPeer ? (count_of(context.turns) - turn) % 2 == 0 : role == Role::kAssistant;
  return message(is_own ? "assistant" : "user", tokens);
}

Target Prompter::target_for(Words words, const References& references) const {
  const bool is_whole = std::ssize(words) <= config_.response_words;
  if (!is_whole) words.resize(config_.response_words);
  const MarkedResponse marked = mark_references(words, references, lexicon_, base_.tokenizer());
  Target target{.rare_words = marked.rare_words, .unshown_values = marked.unshown_values};
  auto unlearned = marked.unlearned.begin();
  for (int32_t begin = 0; const auto [id, end] : base_.tokenizer().tokenize(marked.text)) {
    if (std::ssize(target.tokens) == 2 * config_.prompt_tokens)
      return target;  // one word can be of any length
    while (unlearned != marked.unlearned.end() && unlearned->end <= begin) ++unlearned;
    begin = static_cast<int32_t>(end);
    target.tokens.push_back(id);
    target.is_learned.push_back(unlearned == marked.unlearned.end() || unlearned->begin >= begin);
  }
  target.tokens.push_back(base_.chat().footer().front());
  target.is_learned.push_back(is_whole);
  return target;
}

Target Prompter::target_for(const Response& response, const References& references) const {
  if (response.is_lookup) {
    const Tokens tokens = base_.tokenizer().encode(" " + response.text + "\n");
    return {tokens, std::vector(tokens.size(), true)};
  }
  Words words;
  for (const Response::Token& token : response.tokens) words.push_back({token.text, {}, token.gap});
  return target_for(std::move(words), references);
}

void Prompter::open(Window& window, Facts& facts) const {
  window = {{config_, base_.tokenizer()},
            base_.chat().opening(),
            -1,
            window.tokens_before + std::ssize(window.tokens)};
  const std::string opening = window.briefing.opening(facts, config_.prompt_tokens * kOpeningShare / 16);
  extend(window.tokens, message("system", base_.tokenizer().encode(trim(opening))));
}

// As many as one long turn would fill.
Tokens Prompter::latest_turns(const Context& context) const {
  Tokens turns;
  for (int32_t turn = count_of(context.turns); turn-- > 0;) {
    Tokens longer = message_of(context, turn);
    extend(longer, turns);
    if (!turns.empty() && std::ssize(longer) > config_.prompt_tokens * kTurnShare / 16) break;
    turns = std::move(longer);
  }
  return turns;
}

References Prompter::ask(Window& window, const Context& context) const {
  Facts facts(context, lexicon_.words, config_);
  const auto brief = [&](int64_t most_tokens) {
    const std::string news = window.briefing.update(facts, most_tokens);
    extend(window.tokens, message("system", base_.tokenizer().encode(trim(news))));
    extend(window.tokens, base_.chat().header("assistant"));
  };
  const int64_t room = config_.prompt_tokens * kKnowledgeShare / 16;
  if (window.next_turn < 0) {
    open(window, facts);
    window.next_turn = context.first_turn;
  }
  bool fits = window.next_turn >= context.first_turn;
  if (fits) {
    const size_t before = window.tokens.size();
    for (int32_t turn = window.next_turn; turn < context.turn(); ++turn)
      extend(window.tokens, message_of(context, turn - context.first_turn));
    brief(room);
    fits = std::ssize(window.tokens) <= config_.prompt_tokens;
    if (!fits) window.tokens.resize(before);
  }
  if (!fits) {
    open(window, facts);
    extend(window.tokens, latest_turns(context));
    brief(room);
  }
  if (window.briefing.has_cut() && !has_warned_of_knowledge_.test_and_set()) {
    log::warn(
        "the knowledge for a turn of {} needs over {} tokens, and the model reads only a part of it, as of "
        "any "
        "other so long; a larger model.prompt_tokens reads more",
        quote(context.dialogue_id), room);
  }
  window.next_turn = context.turn();
  return {std::move(facts), base_.tokenizer()};
}

Tokens Prompter::lookup_prompt(std::string_view text) const {
  Tokens tokens = base_.chat().opening();
  extend(tokens, base_.tokenizer().encode(text));
  return tokens;
}

Prompt Prompter::prompt_for(const Context& context) const {
  if (context.is_drill) {
    return {lookup_prompt(context.spelling(context.turns.back().text.written)),
            {Facts(context, lexicon_.words, config_), base_.tokenizer()}};
  }
  Window window{{config_, base_.tokenizer()}};
  for (size_t index = 0; index < context.earlier.size(); ++index) {
    if (is_second_peer(context.earlier[index]) != is_second_peer(context)) continue;
    const References references = ask(window, context.earlier[index]);
    const Context& next = index + 1 < context.earlier.size() ? context.earlier[index + 1] : context;
    if (window.next_turn < next.first_turn) continue;
    const Context::Text& answer = next.turns[window.next_turn++ - next.first_turn].text;
    extend(window.tokens, target_for(words_of(next, answer, {}), references).tokens);
    extend(window.tokens, {base_.chat().footer().begin() + 1, base_.chat().footer().end()});
  }
  References references = ask(window, context);
  return {std::move(window.tokens), std::move(references), window.tokens_before};
}

}  // namespace polymath::lm
