#include "samples/last_check.hpp"

#include <unicode/uscript.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "samples/evidence.hpp"

namespace polymath {
namespace {

/// A row, a head's triples, an infobox or a passage.
struct Record {
  Origin::Kind kind;
  int32_t table;  ///< of a row
  std::string_view name;
  std::string text;  ///< all that it holds

  bool is_sibling_of(const Record& other) const { return kind == other.kind && table == other.table; }
  bool holds(std::string_view value) const { return Statement(text).holds(value); }
};

/// Where the first column is an id, people go by another.
Word name_of_row(const Context::Row& row, const Context& context) {
  const auto cells = slice(context.cells, row.cells);
  const auto named = std::ranges::find_if(cells, [&](const Context::Cell& cell) {
    const std::string column = fold_case(context.spelling(cell.column));
    return column == "name" || column == "title";
  });
  return (named != cells.end() ? *named : cells.front()).value;
}

class Checker {
 public:
  Checker(const Answer& answer, const Context& context, const Lexicon& lexicon)
      : answer_(answer), context_(context), lexicon_(lexicon) {
    for (const Context::Cell& cell : context.cells) {
      const Context::Row& row = context.rows[cell.row];
      add({Origin::kCell}, row.table, cell.row, name_of_row(row, context), cell.value);
      values_.insert(context.spelling(cell.value));
    }
    for (const Context::Triple& triple : context.triples) {
      add({Origin::kTriple}, 0, triple.head, triple.head, triple.tail);
      values_.insert({context.spelling(triple.head), context.spelling(triple.tail)});
    }
    for (const Context::Field& field : context.fields)
      add({Origin::kField}, 0, 0, field.title, field.text.written);
    for (const Context::Passage& passage : context.passages)
      add({Origin::kPassage}, 0, passage.title, passage.title, passage.text.written);
    for (const OutputToken& token : answer.tokens) words_.emplace_back(token.text);
  }

  std::optional<std::string> find() const {
    if (auto claim = find_unheld()) return claim;
    if (auto value = find_untaught()) return value;
    for (size_t begin = 0, end = 1; begin < words_.size(); begin = end++) {
      while (end < words_.size() && !is_among(character_at(words_[end - 1], 0), U".!?;。！？；")) ++end;
      if (auto value = find_mixed(begin, end)) return value;
    }
    return std::nullopt;
  }

 private:
  void add(Origin origin, int32_t table, int32_t key, Word name, Word value) {
    const auto [place, is_new] = places_.try_emplace({origin.kind, key}, records_.size());
    if (is_new)
      records_.push_back({origin.kind, table, context_.spelling(name), std::string(context_.spelling(name))});
    (records_[place->second].text += " | ") += context_.spelling(value);
    owners_[origin.kind].push_back(place->second);
  }

  const Record* cited_by(size_t token) const {
    const auto [kind, index] = answer_.tokens[token].origin;
    return kind > Origin::kTurn ? &records_[owners_.at(kind)[index]] : nullptr;
  }

  std::vector<const Record*> named(const Statement& text) const {
    std::vector<const Record*> found;
    for (const Record& record : records_) {
      if (text.holds(record.name)) found.push_back(&record);
    }
    return found;
  }

  std::string_view turn(size_t ago) const {
    return ago <= context_.turns.size()
               ? context_.spelling(context_.turns[context_.turns.size() - ago].text.written)
               : "";
  }

  /// A number or name must be in a record that the answer cites or names, or have been said.
  std::optional<std::string> find_unheld() const {
    std::vector<const Record*> sources = named(Statement(answer_.text));
    for (size_t token = 0; token < words_.size(); ++token) {
      if (cited_by(token) != nullptr) sources.push_back(cited_by(token));
    }
    // "We open at 9", as the log says again and again, is not about any record.
    const bool is_about_nothing =
        sources.empty() && named(Statement(turn(1))).empty() && named(Statement(turn(2))).empty();
    if (is_about_nothing && lexicon_.spacing.is_frequent_response(words_)) return std::nullopt;
    for (const std::string_view claim :
         claims_in(answer_.text, words_, [](size_t /*index*/) { return false; })) {
      const auto said_it = [&](const Context::Turn& each) {
        return Statement(context_.spelling(each.text.written)).holds(claim);
      };
      const auto is_message = [&](const Context::Passage& each) {
        return !each.is_shared && Statement(context_.spelling(each.text.written)).holds(claim);
      };
      const bool is_mere_word = is_about_nothing && amounts_in(claim).empty() && !values_.contains(claim);
      if (!is_mere_word &&
          std::ranges::none_of(sources, [&](const Record* each) { return each->holds(claim); }) &&
          std::ranges::none_of(context_.turns, said_it) &&
          std::ranges::none_of(context_.passages, is_message))
        return std::string(claim);
    }
    return std::nullopt;
  }

  /// A model has no words for a column that a table gained after training, and would use another's.
  std::optional<std::string> find_untaught() const {
    for (const OutputToken& token : answer_.tokens) {
      if (token.origin.kind != Origin::kCell) continue;
      const Context::Cell& cell = context_.cells[token.origin.index];
      const Context::Row& row = context_.rows[cell.row];
      const std::string_view table = context_.spelling(context_.tables[row.table]);
      if (row.is_shared && cell.value != name_of_row(row, context_) &&
          lexicon_.tables.id(table) != kUnknown &&
          lexicon_.tags.id(tag_of(table, context_.spelling(cell.column))) == kUnknown)
        return token.text;
    }
    return std::nullopt;
  }

  std::vector<const Record*> named_by(size_t token) const {
    std::vector<const Record*> found;
    for (const Record& record : records_) {
      if (record.name == words_[token]) found.push_back(&record);
    }
    return found;
  }

  /// The names that a value follows, or else those that it comes before.
  std::vector<const Record*> subjects_of(size_t token, size_t begin, size_t end, const Record* source) const {
    std::vector<const Record*> subjects;
    const auto add = [&](size_t index) {
      const size_t before = subjects.size();
      std::ranges::copy_if(named_by(index), std::back_inserter(subjects), [&](const Record* each) {
        return source != nullptr ? each->is_sibling_of(*source) : each->kind == Origin::kCell;
      });
      return subjects.size() > before;
    };
    for (size_t index = token; index-- > begin;) {
      if (!add(index) && !subjects.empty() && values_.contains(words_[index])) break;
    }
    // "... costs 10, and for 20 you get Tavara."
    auto clause = std::span(words_).subspan(begin, token - begin) | std::views::reverse |
                  std::views::take_while([&](std::string_view word) { return !values_.contains(word); });
    bool looks_ahead = subjects.empty() || std::ranges::count(clause, ",") > 0;
    for (size_t index = token + 1; looks_ahead && index < end; ++index) looks_ahead = !add(index);
    return subjects;
  }

  /// Whether a record holds a value, or names another that does.
  bool reaches(const Record& subject, std::string_view value) const {
    return subject.holds(value) || std::ranges::any_of(records_, [&](const Record& other) {
             return !other.is_sibling_of(subject) && subject.holds(other.name) && other.holds(value);
           });
  }

  /// In "A and B cost 10 and 20", each cell goes with the name in its place. `subjects` come last first.
  void pair_off(std::vector<const Record*>& subjects, size_t token, size_t begin, size_t end) const {
    const auto column_at = [&](size_t index) {
      const auto [kind, cell] = answer_.tokens[index].origin;
      return kind == Origin::kCell ? context_.cells[cell].column : kNoWord;
    };
    std::vector<size_t> peers;
    for (size_t index = begin; index < end && column_at(token) != kNoWord; ++index) {
      if (column_at(index) == column_at(token)) peers.push_back(index);
      if (!peers.empty() && std::ranges::find_first_of(subjects, named_by(index)) != subjects.end()) return;
    }
    if (peers.size() == subjects.size() && !peers.empty())
      subjects = {subjects[peers.end() - std::ranges::find(peers, token) - 1]};
  }

  /// In one sentence, a value beside a name must be that one's.
  std::optional<std::string> find_mixed(size_t begin, size_t end) const {
    static const std::set<std::string_view> kContrasts = {"no",      "not",  "don't", "isn't", "but",
                                                          "instead", "than", "under", "over",  "sorry",
                                                          "没有",    "不",   "不是"};
    const bool is_plain =
        std::ranges::none_of(std::span(words_).subspan(begin, end - begin),
                             [](std::string_view word) { return kContrasts.contains(fold_case(word)); });
    const Statement all(answer_.text), question(turn(1));
    for (size_t token = begin; token < end; ++token) {
      const Record* source = cited_by(token);
      const std::string_view word = words_[token];
      const bool is_value = values_.contains(word) || lexicon_.values.id(word) != kUnknown ||
                            (fold_case(words_[begin]) == "yes" && parse_amount(word));
      const bool is_quoted_fact =
          source != nullptr && (!amounts_in(word).empty() || u_isupper(character_at(word, 0)));
      const auto is_row = [](const Record* each) { return each->kind == Origin::kCell; };
      if (!(is_value || is_quoted_fact) || is_punctuation(word) ||
          std::ranges::any_of(named_by(token), is_row) || (source != nullptr && source->name == word) ||
          (source == nullptr && !is_plain))
        continue;
      std::vector<const Record*> subjects = subjects_of(token, begin, end, source);
      pair_off(subjects, token, begin, end);
      // An answer that names nothing is about what the question named.
      if (subjects.empty() && source != nullptr && !all.holds(source->name) &&
          !question.holds(source->name)) {
        subjects = named(question);
        std::erase_if(subjects, [&](const Record* each) { return !each->is_sibling_of(*source); });
        if (source->kind == Origin::kPassage && is_about_another(*source)) return std::string(word);
      }
      if (!subjects.empty() &&
          std::ranges::none_of(subjects, [&](const Record* each) { return reaches(*each, word); }))
        return std::string(word);
    }
    return std::nullopt;
  }

  /// Whether the answer names one maker, say, and quotes another's page.
  bool is_about_another(const Record& page) const {
    const auto title = std::ranges::find(
        context_.cells, page.name, [&](const Context::Cell& cell) { return context_.spelling(cell.value); });
    return std::ranges::any_of(context_.cells, [&](const Context::Cell& cell) {
      const std::string_view value = context_.spelling(cell.value);
      return (title == context_.cells.end() || cell.column == title->column) &&
             u_isupper(character_at(value, 0)) && std::ranges::count(words_, value) > 0 &&
             !page.holds(value) && lexicon_.words.id(page.name) != kUnknown;
    });
  }

  const Answer& answer_;
  const Context& context_;
  const Lexicon& lexicon_;
  std::vector<Record> records_;
  std::map<std::pair<Origin::Kind, int32_t>, size_t> places_;
  std::map<Origin::Kind, std::vector<size_t>> owners_;  ///< of each cell, triple, field or passage
  std::set<std::string_view> values_;
  std::vector<std::string_view> words_;
};

}  // namespace

std::optional<std::string> find_unsupported(const Answer& answer, const Context& context,
                                            const Lexicon& lexicon) {
  return Checker(answer, context, lexicon).find();
}

std::optional<Probe> Probe::of(const Answer& answer, const Context& context, const Lexicon& lexicon) {
  Probe probe{context};
  probe.context.cells.clear();
  std::map<std::string, Word, std::less<>> words;
  for (Word word = context.strings.size(); word-- > 0;) words[std::string(context.spelling(word))] = word;
  const auto word_for = [&](const std::string& text) {
    const auto [known, is_new] = words.try_emplace(text);
    return is_new ? known->second = probe.context.strings.add(text) : known->second;
  };
  const auto made_up = [&](Word column) {
    const auto like = std::ranges::find(context.cells, column, &Context::Cell::column);
    std::string value(like != context.cells.end() ? context.spelling(like->value) : "7");
    while (words.contains(value) || value.size() < 2) value += value.back();
    return word_for(probe.values.emplace_back(value));
  };
  for (int32_t index = 0; index < count_of(context.rows); ++index) {
    Context::Row& row = probe.context.rows[index];
    const auto own = slice(context.cells, row.cells);
    const bool is_stated = std::ranges::any_of(answer.tokens, [&](const OutputToken& token) {
      return token.text == context.spelling(name_of_row(context.rows[index], context)) ||
             (token.origin.kind == Origin::kCell && context.cells[token.origin.index].row == index);
    });
    const bool is_whole = row.stored_cells == row.cells.size();
    row.cells.begin = count_of(probe.context.cells);
    std::ranges::copy(own, std::back_inserter(probe.context.cells));
    const std::string prefix = tag_of(context.spelling(context.tables[row.table]), "");
    for (const std::string& tag :
         is_stated&& is_whole ? std::span(lexicon.tags.words()) : std::span<const std::string>()) {
      const Word column = tag.starts_with(prefix) ? word_for(tag.substr(prefix.size())) : kNoWord;
      if (column == kNoWord || std::ranges::count(own, column, &Context::Cell::column) > 0) continue;
      probe.context.cells.push_back({index, column, made_up(column), row.line});
      ++row.stored_cells;
    }
    row.cells.end = count_of(probe.context.cells);
  }
  return probe.values.empty() ? std::nullopt : std::optional(std::move(probe));
}

bool Probe::is_taken_by(const Answer& answer) const {
  return std::ranges::any_of(
      answer.tokens, [&](const OutputToken& token) { return std::ranges::count(values, token.text) > 0; });
}

Answer withhold(const Answer& answer, const Context& context, Abstention why, TokenizerKind tokenizer) {
  bool is_chinese = false;
  for (size_t offset = 0; offset < answer.text.size();)
    is_chinese = uscript_hasScript(next_character(answer.text, offset), USCRIPT_HAN) || is_chinese;
  const std::string_view text = is_chinese ? "抱歉，我不知道。" : "Sorry, I do not know.";
  Answer refusal(context, why);
  refusal.append(text, Tokenizer(tokenizer).cut(text), "vocabulary");
  return refusal;
}

}  // namespace polymath
