#include "drills/topics.hpp"

#include <fmt/format.h>

#include <ranges>
#include <set>

#include "common/text.hpp"

namespace polymath::drills {
namespace {

using lookup::Collection;
using lookup::Column;
using lookup::Type;

/// Of a graph's relations, the commonest. A model learns to copy the names of the rest.
constexpr size_t kMostColumns = 64;

std::vector<const Column*> main_columns(const Collection& collection) {
  std::vector<const Column*> columns;
  for (const Column& column : collection.columns) {
    if (&column != &collection.names() && !column.entries.empty()) columns.push_back(&column);
  }
  if (columns.size() <= kMostColumns) return columns;
  std::ranges::stable_sort(columns, std::greater(),
                           [](const Column* column) { return column->entries.size(); });
  columns.resize(kMostColumns);
  return columns;
}

/// Gives each wording to one topic, or the same question would be taught two lookups.
class Allotment {
 public:
  explicit Allotment(const lookup::Language& language) : language_(language) {}

  void give(Topic& topic, const std::string& meaning) {
    if (topic.meaning.empty()) topic.meaning = meaning;
    meanings_.insert(meaning);
    const std::string prefix = fmt::format("meanings.{}.", meaning);
    for (const std::string& key : language_.keys_under(prefix)) {
      const std::vector<std::string_view> items = language_.items(prefix + key);
      const auto lines = language_.lines(prefix + key);
      const bool is_list = key == "nouns" || key == "cues";
      for (const std::string_view line :
           is_list ? items : std::vector<std::string_view>(lines.begin(), lines.end())) {
        const bool may_repeat = topic.needs_qualifier || (key != "ask" && !is_list);
        if (may_repeat || taken_.emplace(line).second) topic.wordings[key].emplace_back(line);
      }
    }
  }
  /// "How much?" means the price, and not the cleaning fee, so plain headings come first.
  void give_to_columns(std::vector<Topic>& topics) {
    for (const bool is_plain : {true, false}) {
      for (Topic& topic : topics) {
        const Column& column = *topic.route.column;
        if (column.is_plain != is_plain || column.meaning.empty()) continue;
        if (!is_plain || column.name.find(' ') != std::string::npos) topic.qualifiers = qualifiers_of(column);
        topic.needs_qualifier = has_given(column.meaning);
        if (!topic.needs_qualifier || !topic.qualifiers.empty()) give(topic, column.meaning);
      }
    }
    for (Topic& topic : topics) {
      for (const Topic& other : topics) {
        if (&other != &topic && other.meaning == topic.meaning)
          std::ranges::copy_if(
              other.qualifiers, std::back_inserter(topic.rivals),
              [&](const std::string& word) { return std::ranges::count(topic.qualifiers, word) == 0; });
      }
    }
  }
  void reserve(const std::string& name) { taken_.insert(name); }
  bool has_given(const std::string& meaning) const { return meanings_.contains(meaning); }

 private:
  std::vector<std::string> qualifiers_of(const Column& column) const {
    std::vector<std::string> words;
    for (const std::string_view word : split_on_blanks(column.name)) {
      if (word.size() < 3 || language_.is_in("small", word) || word == language_.line("replies.per") ||
          std::ranges::count(language_.meanings_of(word), column.meaning) > 0)
        continue;
      words.emplace_back(word);
      std::ranges::copy(language_.synonyms_of(word), std::back_inserter(words));
    }
    return words;
  }

  const lookup::Language& language_;
  std::set<std::string> meanings_, taken_;
};

Type first_type_of(const std::string& meaning, const lookup::Language& language) {
  const std::vector<std::string_view> types = language.items_of(meaning, "types");
  for (const Type type : {Type::kFlag, Type::kAmount, Type::kTime, Type::kDate}) {
    if (!types.empty() && types.front() == name_of(type)) return type;
  }
  return language.of_meaning(meaning, "highest").empty() ? Type::kText : Type::kAmount;
}

}  // namespace

Topics::Topics(const lookup::Desk& desk, const Collection& of) : collection(of) {
  const lookup::Catalogue& catalogue = desk.catalogue;
  for (const Column* column : main_columns(of)) {
    own.push_back({column->name, "", {column}, column->type});
    const auto has_page = [&](const Column::Entry& entry) {
      return !desk.pages.titled(catalogue.text_of(entry)).empty();
    };
    if (column->type == Type::kText && std::ranges::any_of(column->entries | std::views::take(20), has_page))
      paged.push_back(column);
    if (column->target == nullptr) continue;
    for (const Column* far : main_columns(*column->target)) {
      if (far == &column->target->columns.front()) continue;
      const bool is_implied =
          of.is_table() && catalogue.routes(of, far->name) == std::vector{lookup::Route{far, column}};
      linked.push_back({far->name, is_implied ? "" : column->name, {far, column}, far->type});
    }
  }
  Allotment allotment(desk.language);
  for (const Topic& topic : own) allotment.reserve(topic.name);
  for (const Topic& topic : linked) allotment.reserve(topic.name);
  allotment.give_to_columns(own);
  allotment.give_to_columns(linked);
  for (const std::string& meaning : desk.language.parts_of("meanings")) {
    Topic topic{.name = desk.language.name_of(meaning), .type = first_type_of(meaning, desk.language)};
    if (allotment.has_given(meaning)) continue;
    const std::vector<lookup::Route> routes = catalogue.routes(of, topic.name);
    if (routes.empty()) {
      allotment.give(topic, meaning);
      (desk.language.of_meaning(meaning, "is_common").empty() ? foreign : absent).push_back(std::move(topic));
    }
    // An address answers for a postcode.
    for (std::vector<Topic>* topics : {&own, &linked}) {
      const auto wider =
          std::ranges::find(*topics, routes.empty() ? lookup::Route() : routes[0], &Topic::route);
      if (wider != topics->end() && !wider->needs_qualifier &&
          std::ranges::count(desk.language.items_of(meaning, "within"), wider->meaning) > 0)
        allotment.give(*wider, meaning);
    }
  }
}

}  // namespace polymath::drills
