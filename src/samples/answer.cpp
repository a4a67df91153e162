#include "samples/answer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/text.hpp"
#include "samples/evidence.hpp"

namespace polymath {
namespace {

/// Writes "name: Elm Inn | near: Bay, Pier".
template <class Item, class Value>
std::string record_of(std::span<const Item> items, Word Item::* key, Value value, const Context& context) {
  std::string text;
  Word last = kNoWord;
  for (const Item& item : items) {
    text += last == item.*key
                ? ", "
                : fmt::format("{}{}: ", last == kNoWord ? "" : " | ", context.spelling(item.*key));
    text += trim(context.spelling(std::invoke(value, item)));
    last = item.*key;
  }
  return text;
}

Context::Line line_of(Origin origin, const Context& context) {
  if (origin.kind == Origin::kTriple) return context.triples[origin.index].line;
  if (origin.kind == Origin::kPassage) return context.passages[origin.index].line;
  if (origin.kind == Origin::kField) return context.fields[origin.index].line;
  return origin.kind == Origin::kCell ? context.cells[origin.index].line : Context::Line();
}

bool is_fact(const OutputToken& token, const Context& context) {
  if (token.origin.kind != Origin::kTurn) return token.origin.kind != Origin::kVocabulary;
  const auto is_it = [&](Word value) { return context.spelling(value) == token.text; };
  return std::ranges::any_of(context.cells, is_it, &Context::Cell::value) ||
         std::ranges::any_of(context.triples,
                             [&](const auto& triple) { return is_it(triple.head) || is_it(triple.tail); });
}

/// Whether it says a number or name, or copies a value, that is not just the question's own.
bool states_a_fact(std::string_view text, std::span<const OutputToken> tokens, const Context& context) {
  std::vector<std::string_view> words;
  for (const OutputToken& token : tokens) words.emplace_back(token.text);
  const auto is_value = [&](size_t index) {
    const Origin::Kind kind = tokens[index].origin.kind;
    return kind == Origin::kCell || kind == Origin::kTriple || kind == Origin::kField;
  };
  const Statement question(context.spelling(context.turns.back().text.written));
  return !std::ranges::all_of(claims_in(text, words, is_value),
                              [&](std::string_view claim) { return question.holds(claim); });
}

}  // namespace

bool is_a_refusal(std::string_view text) {
  static const auto kPhrases = std::to_array<std::string_view>(
      {"sorry",       "unfortunately", "I'm afraid",     "don't know",    "do not know",
       "not sure",    "no idea",       "no information", "can't help",    "cannot help",
       "can't find",  "cannot find",   "can't answer",   "cannot answer", "don't sell",
       "do not sell", "don't have",    "do not have",    "抱歉",          "对不起",
       "不好意思",    "不知道",        "不清楚",         "不了解",        "没有找到"});
  const Statement statement(text);
  return std::ranges::any_of(kPhrases, [&](std::string_view phrase) { return statement.holds(phrase); });
}

std::string source_of(Origin origin, const Context& context) {
  switch (origin.kind) {
    case Origin::kTurn:
      return fmt::format("turns[{}]", context.first_turn + origin.index);
    case Origin::kTriple:
      return fmt::format("triples[{}]", context.triples[origin.index].number);
    case Origin::kPassage:
      return fmt::format("texts.{}", context.spelling(context.passages[origin.index].title));
    case Origin::kField: {
      const Context::Field& field = context.fields[origin.index];
      return fmt::format("infoboxes.{}.{}", context.spelling(field.title), context.spelling(field.key));
    }
    case Origin::kCell: {
      const Context::Cell& cell = context.cells[origin.index];
      const Context::Row& row = context.rows[cell.row];
      return fmt::format("tables.{}[{}].{}", context.spelling(context.tables[row.table]), row.number,
                         context.spelling(cell.column));
    }
    case Origin::kVocabulary:
      break;
  }
  return "vocabulary";
}

std::string evidence_of(Origin origin, const Context& context) {
  switch (origin.kind) {
    case Origin::kTurn:
      return std::string(trim(context.spelling(context.turns[origin.index].text.written)));
    case Origin::kTriple: {
      const Context::Triple& triple = context.triples[origin.index];
      return fmt::format("{} | {} | {}", context.spelling(triple.head), context.spelling(triple.relation),
                         context.spelling(triple.tail));
    }
    case Origin::kPassage:
      return std::string(trim(context.spelling(context.passages[origin.index].text.written)));
    case Origin::kField:
      return record_of(
          std::span(context.fields), &Context::Field::key,
          [](const Context::Field& field) { return field.text.written; }, context);
    case Origin::kCell:
      return record_of(slice(context.cells, context.rows[context.cells[origin.index].row].cells),
                       &Context::Cell::column, &Context::Cell::value, context);
    case Origin::kVocabulary:
      break;
  }
  return {};
}

Citation cite(std::string text, Origin origin, const Context& context) {
  const auto [file, line] = line_of(origin, context);
  return {std::move(text), source_of(origin, context), evidence_of(origin, context),
          std::string(file != kNoWord ? context.spelling(file) : ""), line};
}

Answer::Answer(const Context& context, std::vector<OutputToken> output, Detokenized detokenized,
               bool is_truncated)
    : dialogue_id(context.dialogue_id),
      turn(context.turn()),
      text(std::move(detokenized.text)),
      tokens(std::move(output)),
      bytes(std::move(detokenized.bytes)),
      truncated(is_truncated),
      abstained(is_a_refusal(text) && !states_a_fact(text, tokens, context)) {
  for (const OutputToken& token : tokens) sources.push_back(source_of(token.origin, context));
  for (size_t first = 0, end = 1; first < tokens.size(); first = end++) {
    const Origin origin = tokens[first].origin;
    const bool is_running_text = origin.kind == Origin::kPassage || origin.kind == Origin::kField;
    while (is_running_text && end < tokens.size() && tokens[end].origin == origin) ++end;
    if (!is_fact(tokens[first], context)) continue;
    citations.push_back(
        cite(std::string(slice(text, Span{bytes[first].begin, bytes[end - 1].end})), origin, context));
  }
}

Answer::Answer(const Context& context, std::optional<Abstention> why)
    : dialogue_id(context.dialogue_id), turn(context.turn()), truncated(false), abstained(why), reason(why) {}

void Answer::append(std::string_view more, std::span<const ByteRange> words, const std::string& source) {
  const size_t offset = text.size();
  text += more;
  for (const ByteRange word : words) {
    const Span own{static_cast<int32_t>(offset + word.begin), static_cast<int32_t>(offset + word.end)};
    const Span gap{bytes.empty() ? own.begin : bytes.back().end, own.begin};
    tokens.push_back({std::string(slice(text, own)), {}, std::string(slice(text, gap))});
    bytes.push_back(own);
    sources.push_back(source);
  }
}

JsonObject Answer::to_json(bool with_citations) const {
  std::vector<std::string_view> words;
  words.reserve(tokens.size());
  for (const OutputToken& token : tokens) words.emplace_back(token.text);
  JsonObject json;
  json.add("id", dialogue_id)
      .add("turn", turn)
      .add("response", text)
      .add("tokens", words)
      .add("sources", sources);
  json.add("abstained", abstained);
  constexpr auto kReasons = std::to_array<std::string_view>(
      {"no such thing", "no such column", "empty cell", "ambiguous", "off topic", "not sure", "unsupported"});
  if (reason) json.add("reason", kReasons.at(static_cast<size_t>(*reason)));
  if (!lookup.empty()) json.add("lookup", lookup);
  if (confidence) json.add("confidence", std::round(*confidence * 1000) / 1000);
  if (truncated) json.add("truncated", true);
  if (!with_citations) return json;
  std::vector<std::string> facts;
  for (const Citation& citation : citations) {
    JsonObject fact;
    fact.add("text", citation.text).add("source", citation.source);
    if (!citation.file.empty()) fact.add("file", citation.file).add("line", citation.line);
    if (citation.is_input) fact.add("input", true);
    facts.push_back(fact.add("evidence", citation.evidence).text());
  }
  return json.add_json("facts", json_array(facts));
}

}  // namespace polymath
