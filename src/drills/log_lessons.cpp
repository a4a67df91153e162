#include "drills/log_lessons.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "samples/answer.hpp"
#include "samples/evidence.hpp"

namespace polymath::drills {
namespace {

using lookup::Question;

/// A large log's first are enough to find its habits.
constexpr int64_t kMostAnswers = 20'000;

/// Where the words of a cell stand in a text.
std::optional<ByteRange> find_cell(lookup::TextWords text, std::string_view cell) {
  const std::vector<lookup::TextWord> words = lookup::words_in(cell);
  const auto found = std::ranges::search(text, words, [](const auto& one, const auto& other) {
    return one.key == other.key || (lookup::has_digit(one.key) && value_key(one.key) == value_key(other.key));
  });
  return found.empty() ? std::nullopt : std::optional(lookup::bytes_of(found));
}

bool states_anything(std::string_view text) {
  Tokenizer tokenizer(TokenizerKind::kWhitespace);
  std::vector<std::string_view> words;
  for (const ByteRange bytes : tokenizer.cut(text)) words.push_back(slice(text, bytes));
  return !claims_in(text, words, [](size_t /*index*/) { return false; }).empty();
}

}  // namespace

std::optional<LogLessons::Fact> LogLessons::learn_voice(std::string_view answer) {
  const lookup::Catalogue& catalogue = desk_.catalogue;
  const std::array turn = {Question::Utterance{false, answer}};
  const Question said(catalogue, turn);
  const Question::Line& line = said.last();
  if (line.text != answer || answer.find_first_of("{}?") != std::string_view::npos) return std::nullopt;
  const auto named = std::ranges::find_if(line.names, [&](const lookup::SaidName& name) {
    return catalogue.holders_of(name.value).front().is_name() &&
           catalogue.holders_of(name.value).front().collection->is_table();
  });
  if (named == line.names.end()) return std::nullopt;
  const lookup::Collection& table = *catalogue.holders_of(named->value).front().collection;
  const int32_t row = catalogue.row_named(table, named->value).value_or(-1);
  std::vector<std::pair<const lookup::Column*, ByteRange>> cells;
  for (const lookup::Column& column : table.columns) {
    const auto bytes =
        column.of(row).empty() ? std::nullopt : find_cell(line.words, catalogue.text_of(column.of(row)[0]));
    if (bytes && !lookup::overlap(*bytes, named->bytes) && column.type != lookup::Type::kFlag)
      cells.emplace_back(&column, *bytes);
  }
  if (cells.size() != 1) return std::nullopt;

  const lookup::Column* column = cells[0].first;
  const ByteRange bytes = cells[0].second;
  const lookup::Column::Entry& entry = column->of(row)[0];
  const std::string_view cell = catalogue.text_of(entry);
  std::string pattern(answer);
  for (const bool is_later : {true, false}) {
    const bool is_value = (bytes.begin > named->bytes.begin) == is_later;
    const ByteRange slot = is_value ? bytes : named->bytes;
    pattern.replace(slot.begin, slot.size(), is_value ? "{value}" : "{name}");
  }
  // A sentence must be true of any row, and as the answer to any question.
  const std::string& first = line.words.front().key;
  const auto is_other_value = [&](const lookup::SaidName& name) {
    return &name != &*named && !lookup::overlap(name.bytes, bytes);
  };
  const bool is_general = !desk_.language.is_in("yes", first) && !desk_.language.is_in("no", first) &&
                          !states_anything(pattern) && std::ranges::none_of(line.names, is_other_value) &&
                          lookup::sentences_in(answer).size() == 1 &&
                          lookup::bytes_of(lookup::words_in(cell)).size() == cell.size();
  if (is_general) {
    Usage& usage = sentences_[voice_key(table, *column, cell)][pattern];
    usage.rows.insert(row);
    usage.values.insert(entry.text);
    usage.dialogues.insert(dialogues_);
  }
  return Fact{named->value, column};
}

void LogLessons::add(const EncodedDialogue& dialogue) {
  ++dialogues_;
  for (const auto& retrieval : dialogue.retrievals) {
    if (++answers_ > kMostAnswers) return;
    const std::string_view answer = trim(dialogue.strings[dialogue.turns[retrieval.turn].text]);
    const std::optional<Fact> fact = learn_voice(answer);
    std::vector<Question::Utterance> turns;
    for (int32_t turn = retrieval.turn; turn-- > 0 && turns.size() < Question::kTurns;) {
      const auto& own = dialogue.turns[turn];
      if (is_spoken(own.role))
        turns.insert(turns.begin(), {own.role == Role::kUser, dialogue.strings[own.text]});
    }
    if (std::ssize(drills_) >= most_questions_ || turns.empty() || !turns.back().is_users) continue;
    const Question question(desk_.catalogue, turns);
    const Question::Line& line = question.last();
    lookup::Lookup lookup;
    if (fact && line.names.size() == 1 && line.names[0].value == fact->name &&
        !lookup::has_digit(line.text)) {
      lookup = {{lookup::Verb::kShow,
                 {{fact->column->name}},
                 {{{.value = std::string(slice(line.text, line.names[0].bytes))}}}}};
    } else if (const std::array reply = {Question::Utterance{false, answer}};
               line.names.empty() && Question(desk_.catalogue, reply).last().names.empty() &&
               !is_a_refusal(answer) && !quotes_knowledge(dialogue, retrieval, answer)) {
      lookup = {{lookup::Verb::kTalk}};
    }
    if (!lookup.empty() && parse_lookup(to_text(lookup), question.wordlist()) == lookup &&
        asked_.insert(line.text).second)
      drills_.push_back({{question.prompt(), to_text(lookup)}});
  }
}

// Such an answer is a page's or a row's, and a lookup should find it there, since those can change.
bool LogLessons::quotes_knowledge(const EncodedDialogue& dialogue,
                                  const EncodedDialogue::Retrieval& retrieval,
                                  std::string_view answer) const {
  const KnowledgeStore& store = *desk_.store;
  const std::vector<lookup::TextWord> words = lookup::words_in(answer);
  constexpr size_t kQuotation = 4;
  for (const Hit& hit : slice(dialogue.hits, retrieval.hits)) {
    if (hit.scope != Hit::kShared || hit.kind != Hit::kPassages) continue;
    for (const auto& passage : slice(store.passages, hit.items)) {
      const std::string text = lookup::key_of(store.strings[passage.text]);
      for (size_t first = 0; first + kQuotation <= words.size(); ++first) {
        if (text.find(key_of(std::span(words).subspan(first, kQuotation))) != std::string::npos) return true;
      }
    }
  }
  return dialogue.knowledge.cells.empty() && lookup::has_digit(answer);
}

Voice LogLessons::voice(int64_t min_dialogues) const {
  Voice voice;
  for (const auto& [key, patterns] : sentences_) {
    const auto& [pattern, usage] = *std::ranges::max_element(
        patterns, {}, [](const auto& each) { return each.second.dialogues.size(); });
    const auto least = static_cast<size_t>(std::max<int64_t>(3, min_dialogues));
    if (usage.dialogues.size() >= least && usage.rows.size() >= least && usage.values.size() >= 3)
      voice[key] = pattern;
  }
  return voice;
}

}  // namespace polymath::drills
