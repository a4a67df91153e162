#include "lookup/catalogue.hpp"

#include <algorithm>
#include <ranges>

#include "common/text.hpp"
#include "lookup/heading.hpp"
#include "lookup/lookup.hpp"

namespace polymath::lookup {
namespace {

/// A longer cell is prose, in which a word proves nothing: "not waterproof".
constexpr size_t kLongestValue = 80, kLongestList = 240, kLongestRowName = 400;

/// A comma or a slash beside digits is part of a number or a date.
std::vector<std::string_view> items_of(std::string_view cell) {
  return split_on(cell, has_digit(cell) && cell.find(", ") == std::string_view::npos
                            ? ";|"
                            : (has_digit(cell) ? ";|," : ";|,/"));
}

/// Whether its cells are lists such as "wifi; garden", whose items recur.
bool holds_lists(const Column& column, const KnowledgeStore& store) {
  constexpr size_t kSample = 2000;
  boost::unordered_flat_set<std::string_view> cells, items;
  size_t all = 0;
  for (const Column::Entry& entry : column.entries | std::views::take(kSample)) {
    if (store.strings[entry.text].size() > kLongestList || !cells.insert(store.strings[entry.text]).second)
      continue;
    for (const std::string_view item : items_of(store.strings[entry.text])) {
      items.insert(item);
      ++all;
    }
  }
  return all > cells.size() && items.size() < all;
}

/// How well some words name a column, from 0 for its very name.
class HeadingMatcher {
 public:
  static constexpr int kNone = 99, kLastOwn = 3;

  HeadingMatcher(std::string_view words, const Language& language, const Cues* cues)
      : language_(language), all_(words_in(words)), words_(all_) {
    std::erase_if(
        words_, [&](const TextWord& word) { return words_.size() > 1 && language.is_in("small", word.key); });
    key_ = key_of(words);
    for (const std::string& form : {key_, language.singular(key_)}) {
      if (!meanings_.empty()) break;
      meanings_.assign(language.meanings_of(form).begin(), language.meanings_of(form).end());
      if (meanings_.empty() && !language.meaning_of(form).empty()) meanings_ = {language.meaning_of(form)};
    }
    if (!meanings_.empty()) within_ = language.items_of(meanings_.front(), "within");
    if (meanings_.empty() && cues != nullptr) cued_ = cues->column_for_all(words_);
  }

  int operator()(const Column& column) const {
    if (column.name == key_) return 0;
    const std::vector<std::string_view> own = split_on_blanks(column.name);
    const auto is_held = [&](const TextWord& word) {
      return std::ranges::any_of(own, [&](std::string_view each) { return is_alike(word.key, each); });
    };
    const bool is_part = !words_.empty() && std::ranges::all_of(words_, is_held);
    if ((is_part && own.size() == words_.size()) || runs_together(column.name, all_, language_) ||
        (all_.size() == 1 && own.size() > 1 && runs_together(key_, words_in(column.name), language_)))
      return 1;
    const bool means_it = std::ranges::count(meanings_, column.meaning) > 0;
    if (means_it && column.is_plain) return 2;
    // "Gluten" is not "gluten free", nor "stock" "out of stock".
    const auto negates = [&](std::string_view word) {
      return (language_.is_in("negations", word) || language_.is_in("negations_after", word)) &&
             key_.find(word) == std::string::npos;
    };
    if (column.type == Type::kFlag && std::ranges::any_of(own, negates)) return kNone;
    if (is_part) return kLastOwn;
    if (means_it || (column.name == cued_ && column.type != Type::kFlag)) return kLastOwn + 1;
    const auto wider = std::ranges::find(within_, column.meaning);
    return wider != within_.end() ? kLastOwn + 2 + static_cast<int>(wider - within_.begin()) : kNone;
  }

 private:
  bool is_alike(std::string_view said, std::string_view word) const {
    constexpr size_t kShortestSlip = 5;
    return language_.singular(said) == language_.singular(word) || abbreviates(word, said, language_) ||
           (said.size() >= kShortestSlip && !language_.is_known(said) && !has_digit(said) &&
            said.front() == word.front() && edit_distance(said, word) == 1);
  }

  const Language& language_;
  std::vector<TextWord> all_, words_;  ///< with small words, and without
  std::string key_;
  std::string_view cued_;
  std::vector<std::string_view> meanings_;
  std::vector<std::string_view>
      within_;  ///< the meanings whose cells hold it, as an address holds a postcode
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
  for (const Collection& collection : collections()) {
    index_keys(collection.names());
    const Column& first = collection.columns.front();
    if (!first.entries.empty() && (is_label(first, language) || has_digit(text_of(first.entries[0]))))
      index_keys(first);
  }
  for (Collection& own : std::span(collections_).first(searched_)) {
    for (Column& column : own.columns) {
      for (const Collection& target : collections()) link(column, own, target);
      (column_words_ += column.name) += '\n';
    }
  }
  for (const std::string& meaning : language.parts_of("meanings")) {
    for (const std::string_view heading : language.items_of(meaning, "headings"))
      (column_words_ += key_of(heading)) += '\n';
  }
  (column_words_ += kUnnamedColumn) += '\n';
  cues_ = std::make_unique<const Cues>(collections(), language);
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
    if (!is_name && is_unknown(text_of(entry), language_)) {
      column.entries.push_back(entry);
      continue;
    }
    const std::vector<std::string_view> items = is_list && text_of(entry).size() <= kLongestList
                                                    ? items_of(text_of(entry))
                                                    : std::vector<std::string_view>();
    for (size_t index = 0; index < std::max<size_t>(1, items.size()); ++index) {
      entry.value = value_of(items.empty() ? text_of(entry) : items[index]);
      column.entries.push_back(entry);
    }
  }
}

void Catalogue::index_keys(const Column& column) {
  constexpr int32_t kSeveral = -2;
  const auto [rows, is_new] = keys_.try_emplace(&column, values_.size(), -1);
  for (const Column::Entry& entry : is_new ? std::span(column.entries) : std::span<const Column::Entry>()) {
    if (entry.value >= 0) rows->second[entry.value] = rows->second[entry.value] == -1 ? entry.row : kSeveral;
  }
}

std::optional<int32_t> Catalogue::row_named(const Collection& collection, int32_t value) const {
  const int32_t row = keys_.at(&collection.names())[value];
  return row >= 0 ? std::optional(row) : std::nullopt;
}

// A column links to a collection if most of its values are that one's names, or its first column's ids.
void Catalogue::link(Column& column, const Collection& own, const Collection& target) {
  if (column.type != Type::kText || column.target != nullptr || &column == &own.names()) return;
  if (own.is_table() && &target == &own) return;
  const auto names_target = [&](std::string_view word) { return is_noun_for(target, word); };
  const bool says_so = std::ranges::any_of(split_on_blanks(column.name), names_target);
  for (const Column* key : {&target.names(), &target.columns.front()}) {
    const auto rows = keys_.find(key);
    if (rows == keys_.end()) continue;
    // Any two columns of small numbers overlap.
    const auto row_of = [&](const Column::Entry& entry) {
      const bool may_be_key =
          entry.value >= 0 &&
          (says_so || values_.key(entry.value).find_first_not_of("0123456789") != std::string_view::npos);
      return may_be_key ? std::max(-1, rows->second[entry.value]) : -1;
    };
    // Few of a graph's tails are heads too.
    const int64_t found =
        std::ranges::count_if(column.entries, [&](const Column::Entry& entry) { return row_of(entry) >= 0; });
    if (found == 0 || (own.is_table() && 2 * found <= std::ssize(column.entries))) continue;
    column.target = &target;
    std::ranges::transform(column.entries, std::back_inserter(column.targets), row_of);
    // People ask for the village, and not for its id.
    if (key != &target.names() && says_so) {
      column.name = target.noun;
      find_meaning(column, own, store_, language_);
    }
    if (column.meaning.empty() && own.is_table()) column.meaning = language_.meaning_of(target.noun);
    return;
  }
}

std::vector<Catalogue::Holder> Catalogue::holders_of(int32_t value) const {
  std::vector<Holder> holders;
  for (const int32_t holder : holding_.of(value)) holders.push_back(holders_[holder]);
  return holders;
}

std::vector<Route> Catalogue::routes(const Collection& collection, std::string_view words,
                                     std::string_view link, bool by_cues) const {
  const HeadingMatcher distance(words, language_, by_cues ? cues_.get() : nullptr);
  std::vector<Route> best;
  int least = 2 * HeadingMatcher::kNone;
  const auto consider = [&](const Collection& own, const Column* through) {
    for (const Column& column : own.columns) {
      if (distance(column) == HeadingMatcher::kNone) continue;
      const int cost = 2 * distance(column) + (through != nullptr ? 1 : 0);
      if (cost < least) best.clear();
      least = std::min(least, cost);
      if (cost == least) best.push_back({&column, through});
    }
  };
  if (link.empty()) consider(collection, nullptr);
  const std::vector<Route> named = link.empty() ? std::vector<Route>() : routes(collection, link);
  for (const Column& column : collection.columns) {
    // In a graph, what a neighbour has is no answer unless it was asked for.
    const bool is_followed =
        link.empty() ? collection.is_table() : std::ranges::count(named, Route{&column}) > 0;
    if (is_followed && column.target != nullptr) consider(*column.target, &column);
  }
  return best;
}

bool Catalogue::is_noun_for(const Collection& collection, std::string_view words) const {
  return std::ranges::count(collection.nouns, language_.singular(key_of(words))) > 0;
}

}  // namespace polymath::lookup
