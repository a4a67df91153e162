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
  return {read_toml_text(shipped(*base)), text};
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
    if (table == "meanings" && last == "headings") headings_[key_of(item)] = path[1];
    if (table == "meanings" && last == "nouns") nouns_.try_emplace(key_of(item), path[1]);
    if (table != "units") continue;
    const std::vector<std::string_view> words = split_on_blanks(item);
    const std::optional<double> size = amount_in(words.front());
    if (!size) refuse("the language's {} must start with a size, and {} does not", key, quote(item));
    for (const std::string_view name : std::span(words).subspan(1))
      units_[key_of(name)] = {std::string(last), *size};
  }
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

std::string_view Language::meaning_of(std::string_view key) const {
  for (const auto* names : {&headings_, &nouns_}) {
    if (const auto found = names->find(key); found != names->end()) return found->second;
  }
  return {};
}

std::string Language::name_of(std::string_view meaning) const {
  const std::vector<std::string_view> headings = items(fmt::format("meanings.{}.headings", meaning));
  return key_of(headings.empty() ? meaning : headings.front());
}

Language::Lines Language::of_meaning(std::string_view meaning, std::string_view key) const {
  return lines(fmt::format("meanings.{}.{}", meaning, key));
}

bool Language::is_heading_of(std::string_view meaning, std::string_view key) const {
  const auto found = headings_.find(key);
  return found != headings_.end() && found->second == meaning;
}

const Language::Unit* Language::unit(std::string_view key) const {
  const auto found = units_.find(key);
  return found != units_.end() ? &found->second : nullptr;
}

std::string_view Language::number(std::string_view key) const {
  const auto found = numbers_.find(key);
  return found != numbers_.end() ? found->second : std::string_view();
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
