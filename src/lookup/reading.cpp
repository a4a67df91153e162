#include <algorithm>
#include <numeric>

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
  reply_.say(needs_heading ? phrasing_.reply("quotation", {{"heading", std::string(heading)}, {"words", words}}) : words);
}

bool Execution::quote_answer(std::string_view question, std::span<const int32_t> among) {
  const std::vector<int32_t> sentences = among.empty() ? std::vector<int32_t>() : reader_(question, among);
  if (!sentences.empty()) quote(sentences);
  return !sentences.empty();
}

// Those about a thing, or with a column asked for, about the value that the thing has there.
std::vector<int32_t> Execution::sentences_about(const Step& step, const Clauses& clauses, std::string& name) {
  name = clauses[0].value;
  const auto found = selector_.select(clauses, step.asked, /*wants_one=*/true);
  const auto* subject = std::get_if<Subject>(&found);
  if (subject == nullptr || subject->rows.count() != 1 || (subject->name() == nullptr && clauses.size() == 1))
    return pages_.about(name);
  const Collection& collection = *subject->collection;
  const int32_t row = first_rows(subject->rows, 1)[0];
  name = phrasing_.name(collection, row).text();
  const std::vector<Route> routes = step.asked.empty() ? std::vector<Route>() : catalogue_.routes(collection, step.asked[0].column);
  if (routes.size() != 1 || routes[0].link != nullptr) return pages_.about(name);
  const bool had_fact = reply_.has_fact;
  tell(collection, row, routes);
  reply_.has_fact = had_fact;
  name = phrasing_.value(collection, *routes[0].column, row).text();
  return pages_.about(name);
}

void Execution::read(const Step& step) {
  const std::string& question = question_.last().text;
  if (step.subjects.empty()) {
    std::vector<int32_t> all(pages_.size());
    std::iota(all.begin(), all.end(), 0);
    if (!quote_answer(question, all)) decline(Abstention::kOffTopic, "off_topic");
  }
  for (const Clauses& clauses : step.subjects) {
    std::string name;
    const std::vector<int32_t> sentences = sentences_about(step, clauses, name);
    // The reader cannot tell who "they" are.
    if (quote_answer(Statement(question).holds(name) ? question : name + ": " + question, sentences)) continue;
    if (!is_capitalized(name) && quote_answer(question, pages_.general())) continue;
    decline(Abstention::kNoSuchColumn, "not_written", {{"name", name}});
  }
}

// "Which maker is older?", where each has a page with one number in the sentence that tells.
bool Execution::compare_pages(const Step& step) {
  if (step.subjects.size() < 2) return false;
  for (const Collection& collection : catalogue_.collections()) {
    if (!catalogue_.routes(collection, step.asked[0].column).empty()) return false;
  }
  const Language& language = catalogue_.language();
  const auto asks = language.lines("meanings." + std::string(language.meaning_of(step.asked[0].column)) + ".reads");
  if (asks.empty()) return false;
  std::vector<std::pair<double, int32_t>> amounts;
  for (const Clauses& clauses : step.subjects) {
    const std::vector<int32_t> page = pages_.titled(clauses[0].value);
    if (page.empty()) return false;
    const std::string question = fill(asks.back(), {{"name", std::string(pages_.title_of(page[0]))}}).text();
    const size_t before = amounts.size();
    for (const int32_t sentence : reader_(question, page)) {
      for (const Amount& amount : amounts_in(pages_.text_of(sentence))) amounts.emplace_back(amount.value(), sentence);
    }
    if (amounts.size() != before + 1) return false;
  }
  std::ranges::sort(amounts);
  if (step.verb == Verb::kHighest) std::ranges::reverse(amounts);
  if (amounts[0].first == amounts[1].first) return false;
  const int32_t sentence = amounts[0].second;
  reply_.say(phrasing_.reply("page_extreme", {{"name", Wording::computed(std::string(pages_.title_of(sentence)))}}));
  reply_.say({pages_.text_of(sentence), {Hit::kPassages, pages_.passage_of(sentence)}});
  for (const auto& [amount, each] : amounts) reply_.rows.push_back({Hit::kPassages, pages_.passage_of(each)});
  reply_.all_rows += std::ssize(amounts);
  return true;
}

}  // namespace polymath::lookup
