#include "common/progress.hpp"
#include "report/sample_view.hpp"

namespace polymath::report {
namespace {

/// For each of a context's words, the sources that a model could copy it from, a bit each.
std::vector<uint8_t> sources_of_words(const SampleView& view) {
  const Context& context = view.context;
  std::vector<uint8_t> masks(context.strings.size());
  const auto mark = [&](Source source, const Excerpts& excerpts) {
    for (const auto& excerpt : excerpts.kept) {
      for (const auto& token : slice(context.tokens, excerpt.tokens)) masks[token.word] |= 1U << source;
    }
  };
  mark(kHistory, view.history);
  mark(kText, view.passages);
  mark(kInfobox, view.infobox);
  for (const auto& triple : context.triples) masks[triple.copied_end()] |= 1U << kTriples;
  for (const auto& cell : context.cells) masks[cell.value] |= 1U << kTables;
  return masks;
}

}  // namespace

SplitStatistics::SplitStatistics(const Pack& pack, std::string_view split, const InputLimits& limits)
    : name(split), dataset(pack.split(split)), coverage(pack.coverage(split)) {
  const int64_t all = std::ssize(dataset->entries());
  std::vector<int64_t> numbers(std::min(all, kMostSamples));
  for (int64_t index = 0; index < std::ssize(numbers); ++index)
    numbers[index] = index * all / std::ssize(numbers);
  Progress progress("reading", "samples", std::ssize(numbers));
  dataset->for_each(numbers, [&](const EncodedDialogue& dialogue, const IndexEntry& entry,
                                 int64_t /*number*/) {
    add(SampleView(sample_of(dialogue, entry.index, dataset->shared()), entry.history_words, limits), pack);
    progress.update(samples);
  });
}

void SplitStatistics::add(const SampleView& view, const Pack& pack) {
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
  count_words(kText, view.passages);
  count_words(kInfobox, view.infobox);
  const Context& context = view.context;
  count(kTriples, count_of(context.triples), context.triples.size() >= kMostTriples);
  const auto shared_rows = std::ranges::count(context.rows, true, &Context::Row::is_shared);
  count(kTables, count_of(context.cells),
        pack.knowledge() != nullptr && !context.rows.empty() &&
            shared_rows < std::ssize(pack.knowledge()->rows));
  const auto is_short = [](const auto& row) { return row.cells.size() < row.stored_cells; };
  if (std::ranges::any_of(context.rows, is_short)) ++with_short_rows;
  responses_cut += view.response_cut > 0 ? 1 : 0;

  const std::vector<uint8_t> masks = sources_of_words(view);
  for (const auto& [text, word, gap] : view.response.tokens) {
    ++response_words;
    const unsigned held = word != kNoWord ? masks[word] : 0;
    for (size_t source = 0; source < kSourceKinds; ++source)
      sources[source].response_words += (held >> source) & 1U;
    if (pack.lexicon().words.id(text) != kUnknown) continue;
    ++unknown_words;
    if (held != 0) continue;
    ++unreachable_words;
    ++unreachable[text];
  }
}

}  // namespace polymath::report
