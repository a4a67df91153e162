#include "lookup/question.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "common/text.hpp"
#include "common/utf8.hpp"

namespace polymath::lookup {
namespace {

// In words. A drill is no longer.
constexpr size_t kLongestQuestion = 80, kLongestAnswer = 40;
constexpr size_t kMostBytesRead = 1U << 16U, kLongestLine = 1000;

/// Capitals throughout say nothing, and would be cut into other tokens.
std::string on_one_line(std::string_view text) {
  constexpr size_t kLongestCode = 12;
  const std::string shown = printable(text);
  std::vector<std::string_view> words = split_on_blanks(shown);
  std::ranges::replace(words, "&", "and");
  const std::string line = fmt::to_string(fmt::join(words, " "));
  const bool has_lower = std::ranges::any_of(line, [](char byte) { return byte >= 'a' && byte <= 'z'; });
  return has_lower || line.size() <= kLongestCode ? line : fold_case(line);
}

std::string_view first_bytes(std::string_view text, size_t most) {
  while (most < text.size() && most > 0 && U8_IS_TRAIL(text[most])) --most;
  return text.substr(0, most);
}

/// Whether `words` stand in `text` from the start of a word, and if `is_whole` to the end of one.
std::optional<size_t> find_words(std::string_view text, std::string_view words, bool is_whole) {
  const auto is_inside = [&](size_t at) {
    return u_isalnum(character_before(text, at)) && u_isalnum(character_at(text, at)) &&
           !is_unspaced_script(character_at(text, at));
  };
  for (size_t at = text.size() + 1; at > 0 && (at = text.rfind(words, at - 1)) != std::string_view::npos;) {
    if (!is_inside(at) && !(is_whole && is_inside(at + words.size()))) return at;
  }
  return std::nullopt;
}

/// A token may end inside a character.
std::string folded(std::string_view words) { return fold_case(words.substr(0, find_invalid_utf8(words))); }

}  // namespace

Question::Question(const Catalogue& catalogue, std::span<const Utterance> turns) : catalogue_(catalogue) {
  for (const Utterance& turn : turns.last(std::min(turns.size(), kTurns))) lines_.push_back(line_of(turn));
}

Question::Line Question::line_of(const Utterance& turn) const {
  const auto read = [&](std::string text) {
    Line line{turn.is_users, std::move(text)};
    line.words = words_in(line.text);
    line.names = catalogue_.values().find_in(line.words);
    // A short number is an amount far more often than an id, and "no" is no cell.
    std::erase_if(line.names, [&](const SaidName& name) {
      const std::string_view key = catalogue_.values().key(name.value);
      const Language& language = catalogue_.language();
      return key.size() == 1 || language.is_in("yes", key) || language.is_in("no", key) ||
             (key.size() < 5 && key[0] != '0' &&
              key.find_first_not_of("0123456789.,") == std::string_view::npos);
    });
    return line;
  };
  const size_t most = turn.is_users ? kLongestQuestion : kLongestAnswer;
  Line line = read(on_one_line(first_bytes(turn.text, kMostBytesRead)));
  if (line.words.size() <= most && line.text.size() <= kLongestLine) return line;

  // Of a long turn, the sentences that ask or name something.
  std::string kept;
  for (const ByteRange bytes : turn.is_users ? sentences_in(line.text) : std::vector<ByteRange>()) {
    const std::string_view sentence = slice(line.text, bytes);
    const auto is_in_it = [&](const SaidName& name) { return overlap(name.bytes, bytes); };
    if (kept.size() < kLongestLine && kept.find(sentence) == std::string::npos &&
        (sentence.ends_with('?') || std::ranges::any_of(line.names, is_in_it)))
      (kept += kept.empty() ? "" : " ") += sentence;
  }
  if (kept.empty()) kept = line.text;
  if (const std::vector<TextWord> words = words_in(kept); words.size() > most)
    kept.resize(words[most].bytes.begin);
  return read(std::string(trim(first_bytes(kept, kLongestLine))));
}

std::string Question::label_of(int32_t value) const {
  const auto holder = catalogue_.holders_of(value).front();
  if (holder.collection->kind == Hit::kPassages) return "page";
  const auto names_own_row = [&](const Catalogue::Holder& each) {
    return each.is_name() && each.collection == holder.collection;
  };
  if (!catalogue_.is_held(value, names_own_row)) return holder.column->name;
  return holder.collection == catalogue_.collections().data() || !holder.collection->is_table()
             ? "name"
             : holder.collection->noun;
}

std::vector<std::string_view> Question::columns_in(const Line& line) const {
  std::vector<TextWord> rest = line.words;
  for (const SaidName& name : line.names)
    std::erase_if(rest, [&](const TextWord& word) { return overlap(word.bytes, name.bytes); });
  return catalogue_.cues().columns_for(rest);
}

std::string Question::prompt() const {
  std::string text;
  for (const Line& line : lines_) {
    text += fmt::format("{}: {}\n", line.is_users ? "User" : "Agent", line.text);
    if (!line.is_users) continue;
    std::vector<std::string> notes;
    notes.reserve(line.names.size());
    for (const SaidName& name : line.names)
      notes.push_back(fmt::format("{}: {}", label_of(name.value), slice(line.text, name.bytes)));
    for (const std::string_view column : columns_in(line)) notes.push_back(fmt::format("{}?", column));
    if (!notes.empty()) text += fmt::format("({})\n", fmt::join(notes, "; "));
  }
  return text + "Lookup:";
}

Wordlist Question::wordlist() const {
  std::string said = fmt::format("yes\nno\n{}\n", fmt::join(kOrdinals, "\n"));
  for (const Line& line : lines_) said += fold_case(line.text) + "\n";
  const auto is_said = [said = std::move(said)](std::string_view words, bool is_whole) {
    return find_words(said, folded(words), is_whole).has_value();
  };
  const auto is_column = [is_said, &catalogue = catalogue_](std::string_view words, bool is_whole) {
    return is_said(words, is_whole) || find_words(catalogue.column_words(), folded(words), is_whole);
  };
  return {is_column, is_said};
}

std::optional<Question::Place> Question::find(std::string_view words) const {
  for (const Line& line : lines_ | std::views::reverse) {
    if (const auto at = find_words(fold_case(line.text), folded(words), /*is_whole=*/true))
      return Place{&line, {*at, *at + words.size()}};
  }
  return std::nullopt;
}

}  // namespace polymath::lookup
