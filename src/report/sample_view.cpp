#include "report/sample_view.hpp"

#include <fmt/format.h>

#include "common/text.hpp"
#include "samples/answer.hpp"

namespace polymath::report {
namespace {

Excerpts first_words(const auto& items, int64_t room, bool room_for_each) {
  Excerpts excerpts;
  if (room == 0) return excerpts;  // the model does not read this source at all
  for (int32_t index = 0; index < count_of(items); ++index) {
    const Span tokens = items[index].text.tokens;
    const auto kept = static_cast<int32_t>(std::min<int64_t>(tokens.size(), room));
    if (kept > 0) excerpts.kept.push_back({index, {tokens.begin, tokens.begin + kept}});
    excerpts.words += tokens.size();
    excerpts.cut += tokens.size() - kept;
    if (!room_for_each) room -= kept;
  }
  return excerpts;
}

Excerpts last_words(const Context& context, int64_t words, const InputLimits& limits) {
  Excerpts excerpts{.words = words, .cut = words};
  int64_t room = limits.history_words;
  for (int32_t turn = count_of(context.turns) - 1; turn >= 0 && room > 0; --turn) {
    const Span tokens = context.turns[turn].text.tokens;
    const auto kept = static_cast<int32_t>(std::min<int64_t>(room, tokens.size()));
    excerpts.kept.push_back({turn, {tokens.end - kept, tokens.end}});
    excerpts.cut -= kept;
    room -= kept + limits.turn_mark;
  }
  std::ranges::reverse(excerpts.kept);
  return excerpts;
}

}  // namespace

SampleView::SampleView(Sample sample, int64_t history_words, const InputLimits& limits)
    : Sample(std::move(sample)),
      history(last_words(context, history_words, limits)),
      passages(first_words(context.passages, limits.text_words, limits.per_passage)),
      infobox(first_words(context.fields, limits.infobox_words, false)),
      response_cut(std::max<int64_t>(0, std::ssize(response.tokens) - limits.response_words)) {
  if (!limits.triples) context.triples.clear();
  if (!limits.tables) context.rows.clear();
  if (!limits.tables) context.cells.clear();
}

std::string SampleView::describe(const Vocabulary& vocabulary) const {
  std::string text;
  const auto add_title = [&](std::string_view title, int64_t cut) {
    text += fmt::format("{}{}\n", title, cut > 0 ? fmt::format(", less {} words that are cut", cut) : "");
  };
  const auto add_line = [&](std::string_view line) { text += fmt::format("  {}\n", printable(line)); };
  const auto marked = [&](std::string_view word) {
    if (vocabulary.id(word) == kUnknown) return fmt::format(" <{}>", word);
    return word.find(' ') == std::string_view::npos ? fmt::format(" {}", word) : fmt::format(" [{}]", word);
  };
  const auto speaker = [](Role role) { return role == Role::kPeer ? "" : fmt::format(" {}", name_of(role)); };
  const auto add_excerpts = [&](std::string_view title, Origin::Kind kind, const Excerpts& excerpts) {
    if (!excerpts.kept.empty()) add_title(title, excerpts.cut);
    for (const auto& [index, tokens] : excerpts.kept) {
      std::string line = source_of({kind, index}, context) +
                         (kind == Origin::kTurn ? speaker(context.turns[index].role) : "") + ":";
      for (const auto& token : slice(context.tokens, tokens)) line += marked(context.spelling(token.word));
      add_line(line);
    }
  };

  add_excerpts("History", Origin::kTurn, history);
  if (!context.triples.empty()) add_title("Triples", 0);
  for (Origin triple{Origin::kTriple}; triple.index < count_of(context.triples); ++triple.index)
    add_line(source_of(triple, context) + ": " + evidence_of(triple, context));
  add_excerpts("Text", Origin::kPassage, passages);
  add_excerpts("Infobox", Origin::kField, infobox);
  if (!context.rows.empty()) add_title("Rows", 0);
  for (const Context::Row& row : context.rows)
    add_line(fmt::format("tables.{}[{}]: {}", context.spelling(context.tables[row.table]), row.number,
                         evidence_of({Origin::kCell, row.cells.begin}, context)));

  add_title("Response to learn", response_cut);
  std::string line = fmt::format("turns[{}]:", context.turn());
  for (const auto& token : std::span(response.tokens).first(response.tokens.size() - response_cut))
    line += marked(token.text);
  add_line(line);
  return text;
}

}  // namespace polymath::report
