#include "inspection/survey.hpp"

#include <algorithm>

#include "common/progress.hpp"
#include "corpus/retrieval.hpp"
#include "corpus/shared/store.hpp"
#include "sharding/plan.hpp"

namespace polymath::inspection {
namespace {

/// For each of a dialogue's words, the sources that a model could copy it from, a bit each.
std::vector<uint8_t> holders_of_words(const SampleView& view) {
  const EncodedDialogue& dialogue = *view.sample.dialogue;
  std::vector<uint8_t> holders(dialogue.words());
  const auto mark = [&](Source source, const Excerpts& excerpts) {
    for (const Excerpt& excerpt : excerpts.kept) {
      for (const auto& token : slice(dialogue.tokens, excerpt.tokens)) holders[token.word] |= 1U << source;
    }
  };
  mark(kHistory, view.history);
  mark(kText, view.text);
  mark(kInfobox, view.infobox);
  for (const auto& fact : slice(dialogue.facts, view.facts))
    holders[dialogue.copied_end(fact)] |= 1U << kTriples;
  for (const auto& cell : slice(dialogue.cells, view.cells)) holders[cell.value] |= 1U << kTables;
  return holders;
}

struct SharedRows {
  bool some_missing = false;
  bool some_short = false;
};

SharedRows compare_rows(const SampleView& view, const KnowledgeStore* store) {
  if (store == nullptr || view.cells.empty()) return {};
  std::map<int32_t, int32_t> cells_of_row;
  for (const auto& cell : slice(view.sample.dialogue->cells, view.cells)) {
    // A dialogue's own tables and rows are numbered on from the shared ones.
    const Span rows = cell.table < std::ssize(store->tables) ? store->tables[cell.table].rows : Span{};
    if (cell.row < rows.size()) ++cells_of_row[rows.begin + cell.row];
  }
  const auto is_short = [&](const auto& row) { return row.second < store->rows[row.first].cells.size(); };
  return {cells_of_row.size() < store->rows.size(), std::ranges::any_of(cells_of_row, is_short)};
}

}  // namespace

Survey::Survey(const Pack& pack, const Dataset& dataset, const Limits& limits) {
  const int64_t all = std::ssize(dataset.entries());
  std::vector<int64_t> numbers(std::min(all, kMostSamples));
  for (int64_t index = 0; index < std::ssize(numbers); ++index)
    numbers[index] = index * all / std::ssize(numbers);
  Progress progress("reading", "samples", std::ssize(numbers));
  for (const auto batch : cut_into_batches(numbers, 256)) {
    for (Sample& sample : dataset.read(batch)) add(SampleView(std::move(sample), limits), pack);
    progress.update(samples);
  }
}

void Survey::add(const SampleView& view, const Pack& pack) {
  ++samples;
  const auto count = [&](Source source, int64_t size, bool cut) {
    sources[source].samples += size > 0 ? 1 : 0;
    sources[source].size += size;
    sources[source].cut += cut ? 1 : 0;
  };
  const auto count_words = [&](Source source, const Excerpts& excerpts) {
    count(source, excerpts.words - excerpts.cut, excerpts.cut > 0);
  };
  count_words(kHistory, view.history);
  count_words(kText, view.text);
  count_words(kInfobox, view.infobox);
  count(kTriples, view.facts.size(), view.facts.size() >= kMostFacts);
  const SharedRows shared = compare_rows(view, pack.knowledge());
  count(kTables, view.cells.size(), shared.some_missing);
  with_short_rows += shared.some_short ? 1 : 0;
  responses_cut += view.response.cut > 0 ? 1 : 0;

  const std::vector<uint8_t> holders = holders_of_words(view);
  for (const auto& token : view.sample.response()) {
    ++response_words;
    for (size_t source = 0; source < kSources; ++source)
      sources[source].response_words += (holders[token.word] >> source) & 1U;
    const std::string_view spelling = view.sample.dialogue->spelling(token.word);
    if (pack.lexicon().words.id(spelling) != kUnknown) continue;
    ++unknown_words;
    if (holders[token.word] == 0) ++unsayable[std::string(spelling)];
  }
}

}  // namespace polymath::inspection
