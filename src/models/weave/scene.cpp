#include "models/weave/scene.hpp"

#include <unicode/uchar.h>

#include <bit>
#include <limits>
#include <map>

#include "common/utf8.hpp"
#include "corpus/evidence.hpp"
#include "corpus/shared/numbers.hpp"
#include "models/weave/history.hpp"
#include "models/weave/row_clues.hpp"

namespace polymath::weave {
namespace {

constexpr int32_t kMostEmptyCells = 16;  // of a row

template <class T>
int32_t count(const std::vector<T>& items) {
  return static_cast<int32_t>(items.size());
}

int32_t shape_of(std::string_view spelling) {
  const int32_t first = character_at(spelling, 0);
  if (u_isdigit(first)) return amount_in(spelling) ? 1 : 2;
  if (u_isupper(first)) return 3;
  return u_isalpha(first) ? 4 : 5;
}

/// Lays out the triples and tables as rows of cells.
class RowBuilder {
 public:
  RowBuilder(Scene& scene, const Sample& sample, const Symbols& symbols)
      : scene_(scene), view_(sample.view), dialogue_(*sample.dialogue), symbols_(symbols) {}

  void add_triples() {
    std::vector<Word> subjects;
    std::map<Word, std::vector<EncodedDialogue::Fact>> facts;
    for (const auto& fact : slice(dialogue_.facts, view_.facts)) {
      const auto& triple = dialogue_.triples[fact.triple];
      const Word subject = fact.copies_head != 0 ? triple.tail : triple.head;
      if (!facts.contains(subject)) subjects.push_back(subject);
      facts[subject].push_back(fact);
    }
    for (const Word subject : subjects) {
      auto& own = facts[subject];
      const auto relation_of = [&](const auto& fact) {
        return dialogue_.spelling(dialogue_.triples[fact.triple].relation);
      };
      std::ranges::stable_sort(
          own, {}, [&](const auto& fact) { return std::pair(fact.copies_head, relation_of(fact)); });
      open_row(Scene::kNone, symbols_.table(""));
      add_cell(subject, {Origin::kTriple, own.front().triple}, "", symbols_.key(""));
      for (const auto& fact : own) {
        add_cell(dialogue_.copied_end(fact), {Origin::kTriple, fact.triple}, relation_of(fact),
                 symbols_.relation(relation_of(fact), fact.copies_head != 0));
      }
    }
  }

  void add_tables(bool with_empty_cells) {
    for (int32_t index = view_.cells.begin; index < view_.cells.end;) {
      const EncodedDialogue::Cell& first = dialogue_.cells[index];
      const std::string_view table = dialogue_.spelling(dialogue_.tables[first.table]);
      open_row(first.table, symbols_.table(table));
      for (; index < view_.cells.end; ++index) {
        const EncodedDialogue::Cell& cell = dialogue_.cells[index];
        if (cell.table != first.table || cell.row != first.row) break;
        const std::string_view column = dialogue_.spelling(cell.column);
        add_cell(cell.value, {Origin::kCell, index}, column, symbols_.column(table, column));
      }
      if (with_empty_cells) add_empty_cells(table);
    }
  }

 private:
  void open_row(int32_t table, int32_t symbol) {
    scene_.rows.push_back({{count(scene_.cells), count(scene_.cells)}, table});
    scene_.rows.back().clues.add(symbol);
  }

  void add_cell(Word value, Origin origin, std::string_view column, Symbols::Label label) {
    Scene::Cell cell{{origin, value}};
    cell.is_value = value != Scene::kNone;
    cell.label = label.own;
    cell.label_name = label.name;
    cell.row = count(scene_.rows) - 1;
    cell.column = column;
    Span& row = scene_.rows.back().cells;
    const bool goes_on =
        !row.empty() && scene_.cells.back().column == column && scene_.cells.back().label == label.own;
    cell.list = {goes_on ? scene_.cells.back().list.begin : row.end, row.end + 1};
    for (int32_t item = cell.list.begin; item < row.end; ++item) scene_.cells[item].list = cell.list;
    scene_.cells.push_back(cell);
    ++row.end;
  }

  /// To say that a row has no telephone, it helps to have something to look at.
  void add_empty_cells(std::string_view table) {
    const Span own = scene_.rows.back().cells;
    for (const std::string& column : symbols_.columns_of(table)) {
      if (count(scene_.cells) == own.end + kMostEmptyCells) break;
      if (std::ranges::count(slice(scene_.cells, own), column, &Scene::Cell::column) == 0)
        add_cell(Scene::kNone, {Origin::kCell}, column, symbols_.column(table, column));
    }
  }

  Scene& scene_;
  const EncodedDialogue::Sample& view_;
  const EncodedDialogue& dialogue_;
  const Symbols& symbols_;
};

/// Lays out the history, the text and the infobox as sequences of tokens.
class TokenBuilder {
 public:
  TokenBuilder(Scene& scene, const Sample& sample, const Symbols& symbols, const Recipe& recipe,
               const History& history)
      : scene_(scene),
        view_(sample.view),
        dialogue_(*sample.dialogue),
        symbols_(symbols),
        recipe_(recipe),
        history_(history) {}

  /// Returns where each of the dialogue's tokens that fitted now stands.
  std::map<int32_t, int32_t> add_history() {
    int32_t first_turn = view_.turn;
    auto room = static_cast<int32_t>(recipe_.history_words);
    while (first_turn > 0 && room > 0) room -= dialogue_.turns[--first_turn].tokens.size() + 1;
    std::map<int32_t, int32_t> places;
    for (int32_t turn = first_turn; turn < view_.turn; ++turn) {
      Span words = dialogue_.turns[turn].tokens;
      if (turn == first_turn && room < 0) words.begin -= room;
      const int32_t ago = view_.turn - turn;
      scene_.last_turn = count(scene_.tokens);
      for (int32_t word = words.begin - 1; word < words.end; ++word) {
        if (word >= words.begin) places.emplace_hint(places.end(), word, count(scene_.tokens));
        auto& clues =
            add_token(word < words.begin ? Scene::kNone : dialogue_.tokens[word].word, {Origin::kTurn, turn});
        clues.add(Clue::kSource, history_.is_own(ago) ? 0 : 1);
        clues.add(Clue::kTurnsAgo, ago);
      }
    }
    scene_.sequences.push_back({0, count(scene_.tokens)});
    return places;
  }

  void add_passages() {
    for (int32_t text = view_.text.begin; text < view_.text.end; ++text)
      add_passage(dialogue_.texts[text].tokens, recipe_.text_words, {Origin::kText, text});
    const int32_t first = count(scene_.tokens);
    for (int32_t index = view_.fields.begin; index < view_.fields.end; ++index) {
      const EncodedDialogue::Field& field = dialogue_.fields[index];
      const int32_t begin = count(scene_.tokens);
      add_passage(field.tokens, recipe_.infobox_words - (begin - first), {Origin::kField, index});
      const std::string_view key = dialogue_.spelling(field.key);
      const int32_t label = symbols_.key(key).name;
      const int32_t asked = history_.last_turn.overlap(loosely(key));
      const int32_t heard = history_.all.overlap(loosely(text_of(dialogue_, field.tokens)));
      for (Scene::Token& token : std::span(scene_.tokens).subspan(begin)) {
        token.clues.add(label);
        if (!recipe_.overlap) continue;
        token.clues.add(Clue::kKeyAsked, asked);
        token.clues.add(Clue::kFieldHeard, heard);
      }
    }
  }

 private:
  Bag<8>& add_token(Word word, Origin origin) {
    Scene::Token& token = scene_.tokens.emplace_back(Scene::Token{{origin, word}});
    token.clues.add(Clue::kShape, word == Scene::kNone ? 0 : shape_of(dialogue_.spelling(word)));
    return token.clues;
  }

  void add_passage(Span words, int64_t room, Origin origin) {
    words.end = static_cast<int32_t>(std::min<int64_t>(words.end, words.begin + room));
    if (words.empty()) return;
    scene_.sequences.push_back({count(scene_.tokens), count(scene_.tokens) + words.size()});
    for (int32_t word = words.begin; word < words.end; ++word) {
      auto& clues = add_token(dialogue_.tokens[word].word, origin);
      clues.add(Clue::kSource, origin.kind == Origin::kText ? 2 : 3);
      clues.add(Clue::kPlace, std::bit_width(static_cast<uint32_t>(word - words.begin)));
      if (!recipe_.overlap) continue;
      // Whether the dialogue has been here already, and whether it has just now.
      const std::string phrase = loosely(text_of(dialogue_, {word, std::min(words.end, word + 3)}));
      clues.add(Clue::kHeard, history_.all.overlap(phrase) / 2 * 3 + history_.last_turn.overlap(phrase) / 2);
    }
  }

  Scene& scene_;
  const EncodedDialogue::Sample& view_;
  const EncodedDialogue& dialogue_;
  const Symbols& symbols_;
  const Recipe& recipe_;
  const History& history_;
};

void number_choices(Scene& scene, const EncodedDialogue& dialogue, const Vocabulary& vocabulary,
                    int64_t value_words) {
  scene.extra_choices.assign(dialogue.words(), kPad);
  int32_t end_of_values = std::numeric_limits<int32_t>::max();
  const auto number = [&](Scene::Entry& entry) {
    if (entry.word == Scene::kNone) return;
    const std::string_view spelling = dialogue.spelling(entry.word);
    const int32_t id = vocabulary.id(spelling);
    int32_t& extra = scene.extra_choices[entry.word];
    // A digit that a cell happens to hold is also how an answer counts.
    const bool is_digit =
        entry.origin.kind == Origin::kCell && spelling.size() == 1 && u_isdigit(spelling.front());
    if (extra == kPad && ((entry.is_value && !is_digit) || id == kUnknown)) {
      extra = vocabulary.size() + count(scene.extra_words);
      scene.extra_words.push_back(entry.word);
      if (id != kUnknown) scene.barred_words.push_back(id);
    }
    entry.choice = extra == kPad ? id : extra;
    entry.is_value |= extra != kPad && extra < end_of_values;
    entry.copyable = !entry.is_value || entry.origin.kind != Origin::kTurn;
    entry.known_as = entry.is_value && id - kSpecialWords >= value_words ? kUnknown : id;
  };
  std::ranges::for_each(scene.cells, number);
  end_of_values = vocabulary.size() + count(scene.extra_words);
  std::ranges::for_each(scene.tokens, number);
}

}  // namespace

Scene::Scene(const Sample& sample, const Symbols& symbols, const Recipe& recipe) {
  RowBuilder row_builder(*this, sample, symbols);
  row_builder.add_triples();
  row_builder.add_tables(recipe.empty_cells);

  std::vector<std::string> values;
  values.reserve(cells.size());
  for (const Cell& cell : cells)
    values.push_back(cell.word == kNone ? "" : loosely(sample.dialogue->spelling(cell.word)));
  const NameIndex index(values);
  const History history(sample, index);

  TokenBuilder token_builder(*this, sample, symbols, recipe, history);
  const std::map<int32_t, int32_t> places = token_builder.add_history();
  token_builder.add_passages();
  number_choices(*this, *sample.dialogue, symbols.lexicon().words, recipe.value_words);
  add_row_clues(*this, {history, places, values, index}, symbols, recipe);
}

int32_t Scene::choice_of(Word word, const Sample& sample, const Vocabulary& vocabulary) const {
  return extra_choices[word] != kPad ? extra_choices[word] : vocabulary.id(sample.dialogue->spelling(word));
}

}  // namespace polymath::weave
