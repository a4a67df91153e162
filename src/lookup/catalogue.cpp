#include "lookup/catalogue.hpp"

#include <algorithm>
#include <ranges>

#include "common/text.hpp"

namespace polymath::lookup {
namespace {

/// A longer cell is prose, in which a word proves nothing: "not waterproof".
constexpr size_t kLongestValue = 80, kLongestRowName = 400;
constexpr std::string_view kListSeparators = ";|,/";

/// Whether its cells are lists such as "wifi; garden", whose items recur.
bool holds_lists(const Column& column, const KnowledgeStore& store) {
  constexpr size_t kSample = 2000;
  boost::unordered_flat_set<std::string_view> cells, items;
  size_t all = 0;
  for (const Column::Entry& entry : column.entries | std::views::take(kSample)) {
    if (!cells.insert(store.strings[entry.text]).second) continue;
    for (const std::string_view item : split_on(store.strings[entry.text], kListSeparators)) {
      items.insert(item);
      ++all;
    }
  }
  return all > cells.size() && items.size() <= cells.size();
}

/// How well some words name a column, from 0 for its very name.
class HeadingMatcher {
 public:
  static constexpr int kNone = 9, kLastOwn = 3;

  HeadingMatcher(std::string_view words, const Language& language) : language_(language), words_(words_in(words)) {
    std::erase_if(words_, [&](const TextWord& word) { return words_.size() > 1 && language.is_in("small", word.key); });
    key_ = key_of(words);
    meaning_ = language.meaning_of(key_);
    if (meaning_.empty()) meaning_ = language.meaning_of(language.singular(key_));
  }

  int operator()(const Column& column) const {
    if (column.name == key_) return 0;
    const std::vector<std::string_view> own = split_on_blanks(column.name);
    const auto is_held = [&](const TextWord& word) {
      return std::ranges::any_of(own, [&](std::string_view each) { return is_alike(word.key, each); });
    };
    const bool is_part = !words_.empty() && std::ranges::all_of(words_, is_held);
    if (is_part && own.size() == words_.size()) return 1;
    const bool means_it = !meaning_.empty() && column.meaning == meaning_;
    if (means_it && column.is_plain) return 2;
    return is_part ? kLastOwn : (means_it ? kLastOwn + 1 : kNone);
  }

 private:
  bool is_alike(std::string_view said, std::string_view word) const {
    constexpr size_t kShortestSlip = 5;
    return language_.singular(said) == language_.singular(word) ||
           (said.size() >= kShortestSlip && !language_.is_known(said) && !has_digit(said) &&
            said.front() == word.front() && edit_distance(said, word) == 1);
  }

  const Language& language_;
  std::vector<TextWord> words_;
  std::string key_;
  std::string_view meaning_;
};

}  // namespace

Catalogue::Catalogue(const KnowledgeStore& store, const Language& language)
    : store_(store),
      language_(language),
      collections_(collect(store, language)),
      searched_(collections_.size() - (store.passages.empty() ? 0 : 1)),
      values_(language) {
  std::vector<Postings::Entry> entries;
  for (Collection& collection : collections_) {
    for (Column& column : collection.columns) {
      if (column.type != Type::kText) continue;
      index_values(column, &column == &collection.names());
      std::vector<bool> is_seen(values_.size());
      for (const Column::Entry& entry : column.entries) {
        if (entry.value < 0 || is_seen[entry.value]) continue;
        is_seen[entry.value] = true;
        entries.push_back({entry.value, count_of(holders_)});
        ++column.distinct;
      }
      holders_.push_back({&collection, &column});
    }
  }
  values_.finish();
  holding_ = {values_.size(), entries};
  for (Collection& own : std::span(collections_).first(searched_)) {
    for (Column& column : own.columns) {
      for (const Collection& target : collections()) link(column, own, target);
    }
  }
}

void Catalogue::index_values(Column& column, bool is_name) {
  const bool is_list = !is_name && holds_lists(column, store_);
  boost::unordered_flat_map<std::string_view, int32_t> known;
  const auto value_of = [&](std::string_view text) {
    if (text.size() > (is_name ? kLongestRowName : kLongestValue)) return -1;
    if (is_name) return values_.add(text);
    const auto [place, is_new] = known.try_emplace(text);
    return is_new ? place->second = values_.add(text) : place->second;
  };
  for (Column::Entry entry : std::exchange(column.entries, {})) {
    const std::vector<std::string_view> items =
        is_list ? split_on(text_of(entry), kListSeparators) : std::vector<std::string_view>();
    for (size_t index = 0; index < std::max<size_t>(1, items.size()); ++index) {
      entry.value = value_of(items.empty() ? text_of(entry) : items[index]);
      column.entries.push_back(entry);
    }
  }
}

// A column links to a collection if most of its values are that one's names, or its first column's ids.
void Catalogue::link(Column& column, const Collection& own, const Collection& target) {
  if (column.type != Type::kText || column.target != nullptr || &column == &own.names()) return;
  if (own.is_table() && &target == &own) return;
  const auto names_target = [&](std::string_view word) { return is_noun_for(target, word); };
  const bool says_so = std::ranges::any_of(split_on_blanks(column.name), names_target);
  for (const Column* key : {&target.names(), &target.columns.front()}) {
    // Any two columns of small numbers overlap.
    const auto is_key = [&](const Column::Entry& entry) {
      return entry.value >= 0 && is_held(entry.value, [&](const Holder& each) { return each.column == key; }) &&
             (says_so || values_.key(entry.value).find_first_not_of("0123456789") != std::string_view::npos);
    };
    // Few of a graph's tails are heads too.
    const int64_t found = std::ranges::count_if(column.entries, is_key);
    if (found == 0 || (own.is_table() && 2 * found <= std::ssize(column.entries))) continue;
    boost::unordered_flat_map<int32_t, int32_t> rows;
    for (const Column::Entry& entry : column.entries) rows[entry.value] = -1;
    for (const Column::Entry& entry : key->entries) {
      constexpr int32_t kSeveral = -2;
      if (const auto row = rows.find(entry.value); row != rows.end() && entry.value >= 0)
        row->second = row->second == -1 ? entry.row : kSeveral;
    }
    column.target = &target;
    for (const Column::Entry& entry : column.entries) column.targets.push_back(std::max(-1, rows[entry.value]));
    if (key == &target.names()) return;
    // People ask for the village, and not for its id.
    if (says_so) column.name = target.noun;
    column.meaning = language_.meaning_of(column.name);
    column.is_plain = language_.is_heading_of(column.meaning, column.name);
    return;
  }
}

std::vector<Catalogue::Holder> Catalogue::holders_of(int32_t value) const {
  std::vector<Holder> holders;
  for (const int32_t holder : holding_.of(value)) holders.push_back(holders_[holder]);
  return holders;
}

bool Catalogue::is_held(int32_t value, const std::function<bool(const Holder&)>& by) const {
  return std::ranges::any_of(holding_.of(value), [&](int32_t holder) { return by(holders_[holder]); });
}

std::vector<Route> Catalogue::routes(const Collection& collection, std::string_view words,
                                     std::string_view link) const {
  const HeadingMatcher distance(words, language_);
  std::vector<Route> best;
  int least = 2 * HeadingMatcher::kNone;
  const auto consider = [&](const Collection& own, const Column* through) {
    for (const Column& column : own.columns) {
      if (distance(column) == HeadingMatcher::kNone) continue;
      const int cost = 2 * distance(column) + (through != nullptr ? 1 : 0);
      if (cost < least) best.clear();
      if (cost <= (least = std::min(least, cost))) best.push_back({&column, through});
    }
  };
  if (link.empty()) consider(collection, nullptr);
  const std::vector<Route> named = link.empty() ? std::vector<Route>() : routes(collection, link);
  for (const Column& column : collection.columns) {
    // In a graph, what a neighbour has is no answer unless it was asked for.
    const bool is_followed = link.empty() ? collection.is_table() : std::ranges::count(named, Route{&column}) > 0;
    if (is_followed && column.target != nullptr) consider(*column.target, &column);
  }
  return best;
}

bool Catalogue::is_noun_for(const Collection& collection, std::string_view words) const {
  return std::ranges::count(collection.nouns, language_.singular(key_of(words))) > 0;
}

}  // namespace polymath::lookup
