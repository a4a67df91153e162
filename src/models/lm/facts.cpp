#include "models/lm/facts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "knowledge/message_knowledge.hpp"
#include "models/history.hpp"
#include "text/tokenizer.hpp"

namespace polymath::lm {
namespace {

constexpr int32_t kRecentTurns = 16;
constexpr size_t kLongestShortField = 12;  // words

Record::Value value_of(std::string_view column, Words words) {
  std::string text = joined(words);
  return {std::string(column), std::move(words), std::move(text)};
}

Words one_word(const Context& context, Word word, Origin origin) {
  return {{std::string(context.spelling(word)), origin}};
}

void add_rows(const Context& context, std::vector<std::vector<Record>>& groups) {
  std::map<std::pair<int32_t, Word>, size_t> places;
  for (const Context::Row& row : context.rows) {
    Record record{Origin::kCell, std::string(context.spelling(context.tables[row.table]))};
    record.is_shared = row.is_shared;
    for (int32_t index = row.cells.begin; index < row.cells.end; ++index) {
      const Context::Cell& cell = context.cells[index];
      record.values.push_back(
          value_of(context.spelling(cell.column), one_word(context, cell.value, {Origin::kCell, index})));
    }
    const auto [place, is_new] =
        places.try_emplace({row.table, context.cells[row.cells.begin].column}, groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(std::move(record));
  }
}

std::vector<Record> records_of_triples(const Context& context) {
  std::vector<Record> records;
  std::map<Word, size_t> places;
  for (int32_t index = 0; index < count_of(context.triples); ++index) {
    const Context::Triple& triple = context.triples[index];
    const Origin origin{Origin::kTriple, index};
    const auto [place, is_new] = places.try_emplace(triple.head, records.size());
    if (is_new)
      records.push_back({Origin::kTriple, "", {value_of("", one_word(context, triple.head, origin))}});
    records[place->second].values.push_back(
        value_of(context.spelling(triple.relation), one_word(context, triple.tail, origin)));
  }
  // Retrieval's order changes from turn to turn, and a record that changed would be shown again.
  for (Record& record : records) {
    std::ranges::sort(record.values.begin() + 1, record.values.end(), {},
                      [](const Record::Value& value) { return std::tie(value.column, value.text); });
  }
  return records;
}

void add_infobox(const Context& context, Facts& facts) {
  const Word title = context.fields.front().title;
  Record record{Origin::kField, "", {value_of("", one_word(context, title, {}))}};
  for (int32_t index = 0; index < count_of(context.fields); ++index) {
    const Context::Field& field = context.fields[index];
    Words words = words_of(context, field.text, {Origin::kField, index});
    if (words.size() > kLongestShortField)
      facts.documents.push_back({{std::string(context.spelling(field.key))}, words});
    if (!words.empty()) record.values.push_back(value_of(context.spelling(field.key), std::move(words)));
  }
  facts.groups.push_back({std::move(record)});
}

Document document_of(const Context& context, int32_t index) {
  const Context::Passage& passage = context.passages[index];
  const std::string title(context.spelling(passage.title));
  const Origin origin{Origin::kPassage, index};
  return {{is_title_of_message(title) ? "" : title, origin},
          words_of(context, passage.text, origin),
          passage.is_shared,
          title == title_of_message(0)};
}

void note_mentions(const std::vector<Record::Value*>& values, const std::vector<int32_t>& numbers,
                   const History& history) {
  constexpr size_t kShortestInPart = 6;  // bytes
  for (size_t index = 0; index < values.size(); ++index) {
    Record::Value& value = *values[index];
    value.said_ago = history.mentions[numbers[index]].ago;
    value.asked_ago = history.mentions[numbers[index]].asked_ago;
    // As "moderately" asks for "moderate". Two numbers that look alike are not alike.
    if (value.text.size() < kShortestInPart || std::ranges::any_of(value.text, is_digit)) continue;
    const auto nearly_holds = [&, text = normalized(value.text)](const Shingles& said) {
      return said.overlap(text) >= Shingles::kAll - 1;
    };
    value.is_nearly_asked = value.asked_ago != 1 && nearly_holds(history.last_turn);
    if (value.is_nearly_asked) value.asked_ago = 1;
    if (value.asked_ago == 0 && nearly_holds(history.asked_earlier)) {
      value.asked_ago = 3;
      value.is_nearly_asked = true;
    }
  }
}

void rank(std::vector<Record>& records) {
  // A value that was said in whole beats one of the same turn that is only like it.
  const auto age = [](const Record::Value& value) {
    return std::pair(value.asked_ago, value.is_nearly_asked);
  };
  std::map<std::string, std::pair<int32_t, bool>> latest;
  for (const Record& record : records) {
    for (const Record::Value& value : record.values) {
      if (value.asked_ago == 0) continue;
      auto& known = latest.try_emplace(value.column, age(value)).first->second;
      known = std::min(known, age(value));
    }
  }
  for (Record& record : records) {
    for (Record::Value& value : record.values)
      value.fits = value.asked_ago > 0 && latest.at(value.column) == age(value);
  }
  std::ranges::stable_sort(records, {}, [](const Record& record) {
    const int32_t ago = record.name().said_ago;
    return std::tuple(-record.fit(), ago == 0, ago);
  });
}

/// Adds each run of words between spaces that looks like a value and has a word that is not `known`.
void add_rare_values(const Words& words, const auto& is_known, std::vector<RareValue>& values) {
  const auto is_unspaced = [](const OutputToken& word) {
    return is_unspaced_script(character_at(word.text, 0));
  };
  const auto is_mark = [](const OutputToken& word) { return word.text != "+" && is_punctuation(word.text); };
  const auto looks_like_value = [](const OutputToken& word) {
    return u_isupper(character_at(word.text, 0)) ||
           word.text.find_first_of("0123456789@_") != std::string::npos;
  };
  for (auto end = words.begin(); end != words.end();) {
    auto begin = end++;
    while (end != words.end() && end->gap.empty() && !is_unspaced(*end) && !is_unspaced(end[-1])) ++end;
    auto last = end;
    while (begin != last && is_mark(*begin)) ++begin;
    while (begin != last && is_mark(last[-1])) --last;
    if (std::any_of(begin, last, looks_like_value) && !std::all_of(begin, last, is_known))
      values.push_back({Words(begin, last)});
  }
}

}  // namespace

Words words_of(const Context& context, const Context::Text& text, Origin origin) {
  Words words;
  for (const auto [word, gap] : context.tokens_of(text))
    words.push_back({std::string(context.spelling(word)), origin, std::string(context.spelling(gap))});
  return words;
}

std::string joined(std::span<const OutputToken> words) {
  std::string text;
  for (const OutputToken& word : words) (text += text.empty() || word.gap.empty() ? "" : " ") += word.text;
  return text;
}

double Record::fit() const {
  constexpr int kBitsATurn = 3;
  constexpr double kWeightOfName = 8;
  double fit = 0;
  for (const Value& value : values) {
    const bool is_named = &value == &name() && !value.is_nearly_asked;
    if (value.fits) fit += std::ldexp(is_named ? kWeightOfName : 1, -kBitsATurn * value.asked_ago);
  }
  return fit;
}

Facts::Facts(const Context& context, const Vocabulary& vocabulary, const Config& config) {
  for (int32_t index = 0; index < count_of(context.passages); ++index)
    documents.push_back(document_of(context, index));
  if (config.rows > 0) {
    add_rows(context, groups);
    if (!context.triples.empty()) groups.push_back(records_of_triples(context));
    if (!context.fields.empty()) add_infobox(context, *this);
  }
  for (Document& document : documents)
    document.words.resize(std::min<size_t>(document.words.size(), config.text_words));
  std::erase_if(documents, [](const Document& document) { return document.words.empty(); });

  std::vector<Record::Value*> values;
  std::vector<std::string> names;
  for (Record& record : groups | std::views::join) {
    for (Record::Value& value : record.values) names.push_back(normalized(values.emplace_back(&value)->text));
  }
  NameIndex index;
  const std::vector<int32_t> numbers = index.add(std::move(names));
  const History history(context, index);
  note_mentions(values, numbers, history);
  std::ranges::for_each(groups, rank);

  const auto is_known = [&](const OutputToken& word) {
    return vocabulary.id(word.text) != kUnknown || vocabulary.id(fold_case(word.text)) != kUnknown ||
           index.find(normalized(word.text)).has_value();
  };
  for (int32_t ago = 1; ago <= std::min(kRecentTurns, count_of(context.turns)); ++ago) {
    if (history.is_own(ago)) continue;
    const int32_t turn = count_of(context.turns) - ago;
    const Words words = words_of(context, context.turns[turn].text, {Origin::kTurn, turn});
    add_rare_values(words, is_known, rare_values);
    for (const OutputToken& word : words) asked_words.insert(word.text);
  }
  for (const Document& document : documents) {
    if (!document.is_shared) add_rare_values(document.words, is_known, rare_values);
  }
}

}  // namespace polymath::lm
