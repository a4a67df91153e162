#include "lookup/language.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/configuration.hpp"
#include "common/errors.hpp"
#include "common/installation.hpp"
#include "common/text.hpp"
#include "common/toml.hpp"
#include "lookup/words.hpp"
#include "text/amounts.hpp"

namespace polymath::lookup {
namespace {

bool is_balanced(std::string_view line) {
  std::string open;
  for (const char byte : line) {
    if (byte == '(' || byte == '{') open += byte == '(' ? ')' : '}';
    if (byte != ')' && byte != '}') continue;
    if (!open.ends_with(byte)) return false;
    open.pop_back();
  }
  return open.empty();
}

/// A number or a flag is one line.
std::vector<std::string> lines_of(const toml::node& value) {
  if (value.is_boolean()) return {value.value_or(false) ? "true" : "false"};
  if (value.is_number()) return {fmt::to_string(value.value_or(0.0))};
  if (!value.is_string()) refuse("{}: must be a string, with a line for each entry", place_of(value));
  std::vector<std::string> lines;
  for (const std::string_view line : split_on(value.as_string()->get(), "\r\n")) {
    if (!is_balanced(line)) refuse("{}: the brackets of {} do not match", place_of(value), quote(line));
    lines.emplace_back(line);
  }
  return lines;
}

void check_keys(const toml::table& table) {
  static constexpr auto kTables = std::to_array<std::string_view>(
      {"extends", "words", "units", "numbers", "replies", "phrases", "meanings", "types", "drills"});
  for (const auto& [key, value] : table) {
    if (std::ranges::count(kTables, key.str()) == 0)
      refuse("{}: unknown key {}; the nearest known one is '{}'", place_of(value), quote(key.str()),
             nearest(key.str(), kTables));
  }
  for (const TomlLeaf& leaf : leaves_of(table)) lines_of(*leaf.value);
}

/// A misspelt key would do nothing. One that the base lacks must be the slot of one of the file's templates.
void check_against(const toml::table& base, const toml::table& table, std::string_view text) {
  std::map<std::string, std::vector<std::string_view>, std::less<>> known;
  const std::vector<TomlLeaf> leaves = leaves_of(base);
  for (const auto& [key, value] : leaves)
    known[key.substr(0, key.find('.'))].push_back(split_on(key, ".").back());
  for (const auto& [key, value] : leaves_of(table)) {
    const std::vector<std::string_view> path = split_on(key, ".");
    const std::string_view first = path.front(), last = path.back();
    const auto is_slot = [&](char end) {
      return text.find(fmt::format(".{}{}", last, end)) != std::string_view::npos;
    };
    if (first == "extends" || first == "phrases" || first == "units" || first == "numbers" || is_slot('}') ||
        is_slot(' '))
      continue;
    if (const std::vector<std::string_view>& keys = known[std::string(first)];
        std::ranges::count(keys, last) == 0)
      refuse("{}: unknown key {}; the nearest known one is '{}'", place_of(*value), quote(last),
             nearest(last, keys));
  }
}

}  // namespace

std::vector<std::string> read_language(const Path& name) {
  const auto shipped = [](const Path& code) {
    return shipped_files() / "languages" / (code.string() + ".toml");
  };
  const Path file = is_regular_file(name) ? name : shipped(name);
  if (!exists(file)) refuse("{}: there is no such file, and no such language is shipped", name.string());
  const std::string text(without_byte_order_mark(read_toml_text(file)));
  const toml::table table = parse_toml(text, file.string());
  check_keys(table);
  const auto base = table["extends"].value<std::string>();
  if (!base) return {text};
  if (!exists(shipped(*base)))
    refuse("{}: no language {} is shipped", place_of(*table.get("extends")), quote(*base));
  const std::string base_text = read_toml_text(shipped(*base));
  check_against(parse_toml(base_text, *base), table, text);
  return {base_text, text};
}

Language::Language(std::span<const std::string> texts) {
  std::vector<std::string> keys;
  for (const std::string& text : texts) {
    const toml::table table = parse_toml(text, "the language");
    for (const auto& [key, value] : leaves_of(table)) {
      std::ranges::move(lines_of(*value), std::back_inserter(lines_[key]));
      keys.push_back(key);
    }
  }
  for (const std::string& key : keys) index(key);
  for (const std::string_view pair : items("words.plurals")) {
    const std::vector<std::string_view> both = split_on_blanks(pair);
    endings_.emplace_back(both.front().substr(1), both.back().substr(1));
  }
  for (const std::string_view pair : items("words.abbreviations"))
    abbreviations_[key_of(split_on_blanks(pair).front())] = key_of(split_on_blanks(pair).back());
  suffixes_ = items("words.endings");
}

void Language::index(const std::string& key) {
  const std::vector<std::string_view> path = split_on(key, ".");
  const std::string_view table = path.front(), last = path.back();
  if (path.size() == 3 && std::ranges::count(lines(table), path[1]) == 0)
    lines_[std::string(table)].emplace_back(path[1]);
  for (const std::string& line : lines(key)) {
    for (TextWord& word : words_in(line)) known_.insert(std::move(word.key));
    if (key != "words.synonyms") continue;
    for (const std::string_view word : split_on(line, ",")) {
      for (const std::string_view other : split_on(line, ","))
        if (other != word) synonyms_[key_of(word)].emplace_back(other);
    }
  }
  if (table == "numbers") numbers_[last] = line(key);
  for (const std::string_view item : items(key)) {
    if (table == "words") lists_[last].insert(key_of(item));
    if (table == "meanings" && last == "headings") {
      std::vector<std::string>& meanings = headings_[key_of(item)];
      meanings.emplace(meanings.begin(), path[1]);
    }
    if (table == "meanings" && last == "nouns") nouns_.try_emplace(key_of(item), path[1]);
    if (table == "units") index_unit(last, item);
  }
}

void Language::index_unit(std::string_view dimension, std::string_view item) {
  const std::vector<std::string_view> words = split_on_blanks(item);
  const std::optional<double> size = amount_in(words.front());
  if (!size)
    refuse("the language's units.{} must start with a size, and {} does not", dimension, quote(item));
  const Unit unit{std::string(dimension), *size, {words.begin() + 1, words.end()}};
  for (const std::string& name : unit.names) units_[key_of(name)] = unit;
}

Language::Lines Language::lines(std::string_view key) const {
  const auto found = lines_.find(key);
  return found != lines_.end() ? found->second : Lines();
}

const std::string& Language::line(std::string_view key) const {
  if (lines(key).empty()) refuse("the language lacks {}", key);
  return lines(key).back();
}

std::vector<std::string_view> Language::items(std::string_view key) const {
  std::vector<std::string_view> all;
  for (const std::string& line : lines(key)) std::ranges::copy(split_on(line, ","), std::back_inserter(all));
  return all;
}

std::vector<std::string> Language::keys_under(std::string_view prefix) const {
  std::vector<std::string> keys;
  for (auto each = lines_.lower_bound(prefix); each != lines_.end() && each->first.starts_with(prefix);
       ++each)
    keys.push_back(each->first.substr(prefix.size()));
  return keys;
}

bool Language::is_in(std::string_view list, std::string_view key) const {
  const auto found = lists_.find(list);
  return found != lists_.end() && found->second.contains(key);
}

bool Language::is_language_of(std::string_view prose) const {
  constexpr int64_t kFewestWords = 30, kShare = 4;
  std::vector<TextWord> words = words_in(prose);
  std::erase_if(words, [](const TextWord& word) { return has_digit(word.key); });
  const auto is_common = [&](const TextWord& word) { return is_known(word.key); };
  return std::ssize(words) < kFewestWords ||
         kShare * std::ranges::count_if(words, is_common) >= std::ssize(words);
}

Language::Lines Language::synonyms_of(std::string_view key) const {
  const auto found = synonyms_.find(key);
  return found != synonyms_.end() ? found->second : Lines();
}

Language::Lines Language::meanings_of(std::string_view key) const {
  const auto found = headings_.find(key);
  return found != headings_.end() ? found->second : Lines();
}

std::string_view Language::meaning_of(std::string_view key) const {
  if (!meanings_of(key).empty()) return meanings_of(key).front();
  const auto found = nouns_.find(key);
  return found != nouns_.end() ? found->second : std::string_view();
}

std::string Language::name_of(std::string_view meaning) const {
  const std::vector<std::string_view> headings = items_of(meaning, "headings");
  return key_of(headings.empty() ? meaning : headings.front());
}

Language::Lines Language::of_meaning(std::string_view meaning, std::string_view key) const {
  return lines(fmt::format("meanings.{}.{}", meaning, key));
}

std::vector<std::string_view> Language::items_of(std::string_view meaning, std::string_view key) const {
  return items(fmt::format("meanings.{}.{}", meaning, key));
}

const Language::Unit* Language::unit(std::string_view key) const {
  const auto found = units_.find(key);
  return found != units_.end() ? &found->second : nullptr;
}

Language::Lines Language::names_of_unit(std::string_view key) const {
  return unit(key) != nullptr ? unit(key)->names : Lines();
}

std::string_view Language::number(std::string_view key) const {
  const auto found = numbers_.find(key);
  return found != numbers_.end() ? found->second : std::string_view();
}

std::string Language::spelt_out(std::string_view key) const {
  const auto found = abbreviations_.find(key);
  return found != abbreviations_.end() ? found->second : std::string(key);
}

std::string Language::stem(std::string_view key) const {
  constexpr size_t kShortestStem = 3;
  size_t last = 0;
  for (const std::string_view suffix : suffixes_) {
    if (key.size() >= kShortestStem + suffix.size() && key.ends_with(suffix))
      key.remove_suffix(last = suffix.size());
  }
  // "Bigger" is "big", but "carry" is not "car".
  if (last != 1 && key.size() > kShortestStem && key.back() == key[key.size() - 2]) key.remove_suffix(1);
  return std::string(key);
}

std::string Language::plural(std::string_view word) const {
  if (singular(word) != word) return std::string(word);
  for (const auto& [one, many] : endings_) {
    if (word.ends_with(one)) return std::string(word.substr(0, word.size() - one.size())) + many;
  }
  return std::string(word);
}

std::string Language::singular(std::string_view word) const {
  for (const auto& [one, many] : endings_) {
    // "glass" ends as a singular does.
    if (one.size() > 1 && word.ends_with(one)) break;
    if (word.ends_with(many)) return std::string(word.substr(0, word.size() - many.size())) + one;
  }
  return std::string(word);
}

std::vector<std::string> Language::other_numbers(std::string_view key) const {
  constexpr size_t kShortestNoun = 3;
  std::vector<std::string> forms;
  const auto swap = [&](std::string_view from, std::string_view to) {
    if (!key.ends_with(from)) return;
    const std::string form = std::string(key.substr(0, key.size() - from.size())).append(to);
    if (std::min(form.size(), key.size()) >= kShortestNoun) forms.push_back(form);
  };
  for (const auto& [one, many] : endings_) {
    swap(one, many);
    swap(many, one);
  }
  return forms;
}

}  // namespace polymath::lookup
