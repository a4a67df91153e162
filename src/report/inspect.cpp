#include "report/inspect.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "common/errors.hpp"
#include "common/log.hpp"
#include "common/text.hpp"
#include "evaluation/overlap.hpp"
#include "report/sample_view.hpp"
#include "sweep/table.hpp"

namespace polymath::report {
namespace {

constexpr size_t kWordsListed = 10;

using Split = SplitStatistics;

class Summary {
 public:
  Summary(const Pack& pack, const InputLimits& limits) : store_(pack.knowledge()), limits_(limits) {
    for (const std::string_view split : kSplits) splits_.emplace_back(pack, split, limits);
    add_sizes();
    add_coverage();
    add_unknown_words();
    add_cuts();
  }

  std::string text() const { return sweep::as_text(table_) + commonest_unreachable(); }

 private:
  template <class Cell>
  void row(std::string_view label, Cell cell) {
    auto& cells = table_.emplace_back(1, std::string(label));
    for (const Split& split : splits_) cells.push_back(fmt::format("{}", std::invoke(cell, split)));
  }

  /// A count and its percentage of another.
  void share_row(std::string_view label, auto part, auto whole) {
    row(label, [&](const Split& split) {
      const int64_t count = std::invoke(part, split);
      return fmt::format("{} ({:.1f}%)", count, 100 * safe_ratio(count, std::invoke(whole, split)));
    });
  }

  void heading(std::string_view title) {
    if (!table_.empty()) table_.emplace_back();
    row(title, &Split::name);
  }

  void add_sizes() {
    heading("Sizes");
    row("  dialogues", [](const Split& split) { return split.dataset->dialogues(); });
    row("  samples", [](const Split& split) { return split.dataset->entries().size(); });
    if (std::ranges::count(splits_, Split::kMostSamples, &Split::samples) > 0)
      row("  samples read for what follows", &Split::samples);
    row("  words of responses", &Split::response_words);
    row("  knowledge is an oracle",
        [](const Split& split) { return split.dataset->oracle() ? "yes" : "no"; });
  }

  void add_coverage() {
    constexpr std::array<std::string_view, kSourceKinds> kUnits = {"words", "triples", "words", "words",
                                                                   "cells"};
    const std::array<bool, kSourceKinds> is_read = {true, limits_.triples, limits_.text_words > 0,
                                                    limits_.infobox_words > 0, limits_.tables};
    heading("Coverage");
    const auto entities = [](const Split& split) { return split.coverage.entities; };
    const auto found = [](const Split& split) { return split.coverage.found; };
    if (std::ranges::any_of(splits_, entities)) share_row("  entities that retrieval found", found, entities);
    for (size_t source = 0; source < kSourceKinds; ++source) {
      if (!is_read[source]) {
        table_.push_back({fmt::format("  the model reads no {}", kSourceNames[source])});
        continue;
      }
      const auto samples = [&](const Split& split) { return split.sources[source].samples; };
      const auto words = [&](const Split& split) { return split.sources[source].response_words; };
      share_row(fmt::format("  samples with {}", kSourceNames[source]), samples, &Split::samples);
      if (std::ranges::none_of(splits_, samples)) continue;
      row(fmt::format("    mean {}", kUnits[source]), [&](const Split& split) {
        return fmt::format("{:.1f}", safe_ratio(split.sources[source].size, samples(split)));
      });
      share_row("    words of responses found there", words, &Split::response_words);
    }
  }

  void add_unknown_words() {
    heading("Unknown words of responses");
    share_row("  outside the vocabulary", &Split::unknown_words, &Split::response_words);
    share_row("  and in no source either", &Split::unreachable_words, &Split::response_words);
  }

  void add_cuts() {
    heading("Samples cut by limits");
    const auto cut_in = [](Source source) {
      return [source](const Split& split) { return split.sources[source].cut; };
    };
    const auto cut_row = [&](std::string_view label, auto cut) { share_row(label, cut, &Split::samples); };
    const auto model_row = [&](std::string_view key, int64_t limit, auto cut) {
      if (limit > 0 && limit < InputLimits::kNone) cut_row(fmt::format("  model.{} = {}", key, limit), cut);
    };
    cut_row(fmt::format("  at the limit of {} triples", kMostTriples), cut_in(kTriples));
    if (store_ != nullptr && !store_->rows.empty() && limits_.tables) {
      const RowBudget budget = store_->budget.value_or(RowBudget());
      cut_row(fmt::format("  lack shared rows, at --rows {}", budget.rows), cut_in(kTables));
      cut_row(fmt::format("  lack part of one, at --cells {}", budget.cells), &Split::with_short_rows);
    }
    model_row("history_words", limits_.history_words, cut_in(kHistory));
    model_row("text_words", limits_.text_words, cut_in(kText));
    model_row("infobox_words", limits_.infobox_words, cut_in(kInfobox));
    model_row("response_words", limits_.response_words, &Split::responses_cut);
  }

  std::string commonest_unreachable() const {
    std::map<std::string_view, int64_t> uses;
    for (const Split& split : splits_) {
      for (const auto& [word, count] : split.unreachable) uses[word] += count;
    }
    std::vector<std::pair<std::string_view, int64_t>> words(uses.begin(), uses.end());
    std::ranges::stable_sort(words, std::greater(), [](const auto& entry) { return entry.second; });
    words.resize(std::min(words.size(), kWordsListed));
    std::vector<std::string> listed;
    listed.reserve(words.size());
    for (const auto& [word, count] : words) listed.push_back(fmt::format("{} {}", quote(word), count));
    if (listed.empty()) return "";
    return fmt::format("\nThe commonest words that a model can neither generate nor copy: {}\n",
                       fmt::join(listed, ", "));
  }

  const KnowledgeStore* store_;
  InputLimits limits_;
  std::vector<Split> splits_;
  sweep::Table table_;
};

std::string describe_pack(const Pack& pack, const InputLimits& limits) {
  if (!pack.lexicon().has_log)
    return fmt::format("fingerprint: {}\nshared knowledge: {}\n", printable(pack.fingerprint()),
                       pack.knowledge()->describe());
  return fmt::format(
      "fingerprint: {}\ntokenizer: {}\n{}\nshared knowledge: {}\n\n{}", printable(pack.fingerprint()),
      name_of(pack.lexicon().tokenizer), pack.lexicon().describe(),
      pack.knowledge() != nullptr ? pack.knowledge()->describe() : "none", Summary(pack, limits).text());
}

std::string describe_sample(const Pack& pack, std::string_view split, int64_t number,
                            const InputLimits& limits) {
  const auto dataset = pack.split(split);
  if (const int64_t samples = std::ssize(dataset->entries()); number < 0 || number >= samples)
    refuse("there is no sample {}: {} has samples 0 to {}", number, split, samples - 1);
  const SampleView view(dataset->read({&number, 1}).front(), dataset->entries()[number].history_words,
                        limits);
  return fmt::format(
      "Sample {} of {}, from the dialogue {}. A <word> is unknown, and [these words] are one.\n{}", number,
      split, quote(view.context.dialogue_id), view.describe(pack.lexicon().words));
}

std::string describe_drill(const Pack& pack, int64_t number) {
  if (pack.lexicon().language.empty()) refuse("the pack has no drills");
  const auto drills = pack.drills("train");
  const int64_t all = std::ssize(drills->entries());
  if (number < 0 || number >= all) refuse("there is no drill {}: they are 0 to {}", number, all - 1);
  const auto [context, response] = std::move(drills->read({&number, 1}).front());
  return fmt::format("Drill {} of {}:\n{} {}\n", number, all,
                     printable_lines(context.spelling(context.turns.back().text.written)),
                     printable(response.text));
}

}  // namespace

std::string inspect(const InspectOptions& options) {
  const Path& path = options.path;
  if (is_directory(path)) {
    if (options.limits || options.sample)
      refuse("{}: --sample and --config are for a pack, not a run", path.string());
    return describe_run(path);
  }
  open_input(path);
  if (!is_pack(path)) refuse("{}: is neither a pack nor a run folder", path.string());
  const Pack pack(path);
  const InputLimits limits = options.limits.value_or(InputLimits());
  if (options.split == "drills" || !pack.lexicon().has_log)
    return describe_pack(pack, limits) + "\n" + describe_drill(pack, options.sample.value_or(0));
  const std::string sample = describe_sample(pack, options.split, options.sample.value_or(0), limits);
  if (!options.limits)
    log::info("with --config default, or another, this also shows what a model's limits cut");
  return describe_pack(pack, limits) + "\n" + sample;
}

}  // namespace polymath::report
