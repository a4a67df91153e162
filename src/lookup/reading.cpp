#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/text.hpp"
#include "lookup/execution.hpp"
#include "text/amounts.hpp"
#include "text/values.hpp"

// The steps that quote documents.
namespace polymath::lookup {

void Execution::quote(std::span<const int32_t> sentences) {
  Wording words;
  for (const int32_t sentence : sentences) {
    if (!words.empty()) words += std::string(" ");
    words += {pages_.text_of(sentence), {Hit::kPassages, pages_.passage_of(sentence)}};
  }
  // The heading says what "It" or "Teaching begins" is about.
  const std::string_view heading = pages_.heading_of(sentences.front());
  const bool needs_heading = !heading.ends_with('?') && !Statement(words.text()).holds(heading);
  reply_.say(needs_heading
                 ? phrasing_.reply("quotation", {{"heading", std::string(heading)}, {"words", words}})
                 : words);
}

bool Execution::quote_answer(std::string_view question, std::span<const int32_t> among) {
  const std::vector<int32_t> sentences = among.empty() ? std::vector<int32_t>() : reader_(question, among);
  if (sentences.empty()) return false;
  // A short answer under a question of the page's own is quoted whole.
  constexpr size_t kMostSentences = 3;
  const std::string_view heading = pages_.heading_of(sentences[0]);
  std::vector<int32_t> section = heading.ends_with('?') ? pages_.titled(heading) : std::vector<int32_t>();
  std::erase_if(section,
                [&](int32_t each) { return pages_.passage_of(each) != pages_.passage_of(sentences[0]); });
  quote(!section.empty() && section.size() <= kMostSentences ? section : sentences);
  return true;
}

// The reader does best on a plain question, which the language has for some meanings.
std::vector<int32_t> Execution::read_meaning(std::string_view title, std::string_view column) const {
  const Language& language = catalogue_.language();
  const std::vector<int32_t> page = pages_.titled(title);
  for (const std::string& pattern :
       page.empty() ? Language::Lines() : language.of_meaning(language.meaning_of(key_of(column)), "reads")) {
    std::vector<int32_t> found =
        reader_(fill(pattern, {{"name", std::string(pages_.title_of(page[0]))}}).text(), page);
    if (!found.empty()) return found;
  }
  return {};
}

// For something that has a page but no row, as a maker may.
bool Execution::read_page(const Step& step, const Clauses& clauses) {
  const std::string& name = clauses[0].value;
  if (clauses.size() > 1 || pages_.titled(name).empty()) return false;
  const auto found = selector_.select(clauses, step.asked, /*wants_one=*/true);
  const auto* subject = std::get_if<Subject>(&found);
  if (subject != nullptr && subject->name() != nullptr) return false;
  std::vector<int32_t> sentences;
  for (const Clause& clause : step.asked)
    std::ranges::copy(read_meaning(name, clause.column), std::back_inserter(sentences));
  sort_distinct(sentences);
  if (!sentences.empty()) quote(sentences);
  return !sentences.empty();
}

// A column that the table lacks, from the row's own page or from that of one of its cells.
bool Execution::read_cell(const Collection& collection, int32_t row, const Clause& asked) {
  const Language& language = catalogue_.language();
  const bool is_handed_down =
      !language.of_meaning(language.meaning_of(key_of(asked.column)), "is_handed_down").empty();
  const std::vector<Route> links =
      asked.link.empty() ? std::vector<Route>() : catalogue_.routes(collection, asked.link);
  for (const Column& column : collection.columns) {
    const bool is_own = &column == &collection.names();
    if (column.type != Type::kText ||
        !(asked.link.empty() ? is_own || is_handed_down : std::ranges::count(links, Route{&column}) > 0))
      continue;
    const std::vector<int32_t> sentences =
        read_meaning(phrasing_.value(collection, column, row).text(), asked.column);
    if (sentences.empty()) continue;
    if (!is_own) tell(collection, row, {{&column}});
    quote(sentences);
    return true;
  }
  return false;
}

// "Which maker is in Port Ember?", where only the makers' pages have that name.
bool Execution::find_in_pages(const Step& step) {
  constexpr size_t kMostSentences = 4;
  if (step.subjects.size() != 1 || step.subjects[0].size() != 1) return false;
  if (!std::holds_alternative<Miss>(selector_.select(step.subjects[0], {}, /*wants_one=*/false)))
    return false;
  const std::string& name = step.subjects[0][0].value;
  std::vector<int32_t> sentences = pages_.about(name);
  std::erase_if(sentences, [&](int32_t sentence) {
    const std::string_view text = pages_.text_of(sentence);
    const size_t at = fold_case(text).find(fold_case(name), 1);
    return std::ranges::binary_search(pages_.general(), sentence) || at == std::string::npos ||
           !is_capitalized(text.substr(at));
  });
  if (sentences.size() > kMostSentences) return false;
  for (const int32_t sentence : sentences) quote({&sentence, 1});
  return !sentences.empty();
}

void Execution::read(const Step& step) {
  const std::string& question = question_.last().text;
  if (step.subjects.empty()) {
    std::vector<int32_t> all(pages_.size());
    std::iota(all.begin(), all.end(), 0);
    if (!quote_answer(question, all)) decline(Abstention::kOffTopic, "off_topic");
  }
  for (const Clauses& clauses : step.subjects) {
    std::string name = clauses[0].value;
    const auto found = selector_.select(clauses, {}, /*wants_one=*/true);
    if (const auto* subject = std::get_if<Subject>(&found);
        subject != nullptr && subject->rows.count() == 1 &&
        (subject->name() != nullptr || clauses.size() > 1))
      name = phrasing_.name(*subject->collection, first_rows(subject->rows, 1)[0]).text();
    // The reader cannot tell who "they" are.
    if (quote_answer(Statement(question).holds(name) ? question : fmt::format("{}: {}", name, question),
                     pages_.about(name)))
      continue;
    if (!is_capitalized(name) && quote_answer(question, pages_.general())) continue;
    decline(Abstention::kNoSuchColumn, "not_written", {{"name", name}});
  }
}

// "Which maker is older?", where each has a page with one year in the sentence that tells.
bool Execution::compare_pages(const Step& step) {
  if (step.subjects.size() < 2) return false;
  for (const Collection& collection : catalogue_.collections()) {
    if (!catalogue_.routes(collection, step.asked[0].column).empty()) return false;
  }
  std::vector<std::pair<double, int32_t>> amounts;
  for (const Clauses& clauses : step.subjects) {
    const size_t before = amounts.size();
    for (const int32_t sentence : read_meaning(clauses[0].value, step.asked[0].column)) {
      for (const Amount& amount : amounts_in(pages_.text_of(sentence))) {
        if (amount.number.size() == 4 && amount.digits.size() == 4)
          amounts.emplace_back(amount.value(), sentence);
      }
    }
    if (amounts.size() != before + 1) return false;
  }
  std::ranges::sort(amounts);
  if (step.verb == Verb::kHighest) std::ranges::reverse(amounts);
  if (amounts[0].first == amounts[1].first) return false;
  const int32_t sentence = amounts[0].second;
  reply_.say(
      phrasing_.reply("page_extreme", {{"name", Wording::computed(std::string(pages_.title_of(sentence)))}}));
  reply_.say({pages_.text_of(sentence), {Hit::kPassages, pages_.passage_of(sentence)}});
  for (const auto& [amount, each] : amounts) reply_.rows.push_back({Hit::kPassages, pages_.passage_of(each)});
  reply_.all_rows += std::ssize(amounts);
  return true;
}

}  // namespace polymath::lookup
