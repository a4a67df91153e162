#include "report/inspect.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "common/errors.hpp"
#include "common/log.hpp"
#include "common/text.hpp"
#include "report/split_statistics.hpp"
#include "sweep/table.hpp"

namespace polymath::report {
namespace {

constexpr size_t kWordsListed = 10;

double ratio(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string share(int64_t part, int64_t whole) {
  return fmt::format("{} ({:.1f}%)", part, 100 * ratio(part, whole));
}

struct Split {
  Split(const Pack& pack, std::string_view split, const InputLimits& limits)
      : name(split),
        dataset(pack.split(split)),
        statistics(pack, *dataset, limits),
        coverage(pack.coverage(split)) {}

  std::string_view name;
  std::unique_ptr<Dataset> dataset;
  SplitStatistics statistics;
  Coverage coverage;
};

class Summary {
 public:
  Summary(const Pack& pack, const InputLimits& limits) : store_(pack.knowledge()), limits_(limits) {
    for (const std::string_view split : kSplits) splits_.emplace_back(pack, split, limits);
    add_sizes();
    add_coverage();
    add_unknown_words();
    add_cuts();
  }

  std::string text() const { return sweep::as_text(table_) + commonest_unsayable(); }

 private:
  template <class Cell>
  void row(std::string_view label, Cell cell) {
    auto& cells = table_.emplace_back(1, std::string(label));
    for (const Split& split : splits_) cells.push_back(fmt::format("{}", std::invoke(cell, split)));
  }

  void heading(std::string_view title) {
    if (!table_.empty()) table_.emplace_back();
    row(title, &Split::name);
  }

  void add_sizes() {
    heading("Sizes");
    row("  dialogues", [](const Split& split) { return split.dataset->dialogues(); });
    row("  samples", [](const Split& split) { return split.dataset->entries().size(); });
    if (std::ranges::any_of(splits_, [](const Split& split) {
          return split.statistics.samples == SplitStatistics::kMostSamples;
        }))
      row("  samples read for what follows", [](const Split& split) { return split.statistics.samples; });
    row("  words of responses", [](const Split& split) { return split.statistics.response_words; });
    row("  knowledge is an oracle",
        [](const Split& split) { return split.dataset->oracle() ? "yes" : "no"; });
  }

  void add_coverage() {
    constexpr std::array<std::string_view, kSourceKinds> kUnits = {"words", "triples", "words", "words",
                                                                   "cells"};
    const std::array<bool, kSourceKinds> is_read = {true, limits_.triples, limits_.text_words > 0,
                                                    limits_.infobox_words > 0, limits_.tables};
    heading("Coverage");
    if (std::ranges::any_of(splits_, [](const Split& split) { return split.coverage.entities > 0; })) {
      row("  entities that retrieval found",
          [](const Split& split) { return share(split.coverage.found, split.coverage.entities); });
    }
    for (size_t source = 0; source < kSourceKinds; ++source) {
      if (!is_read[source]) {
        table_.push_back({fmt::format("  the model reads no {}", kSourceNames[source])});
        continue;
      }
      const auto counts = [&](const Split& split) { return split.statistics.sources[source]; };
      row(fmt::format("  samples with {}", kSourceNames[source]),
          [&](const Split& split) { return share(counts(split).samples, split.statistics.samples); });
      if (std::ranges::all_of(splits_, [&](const Split& split) { return counts(split).samples == 0; }))
        continue;
      row(fmt::format("    mean {}", kUnits[source]), [&](const Split& split) {
        return fmt::format("{:.1f}", ratio(counts(split).size, counts(split).samples));
      });
      row("    words of responses found there", [&](const Split& split) {
        return share(counts(split).response_words, split.statistics.response_words);
      });
    }
  }

  void add_unknown_words() {
    heading("Unknown words of responses");
    row("  outside the vocabulary", [](const Split& split) {
      return share(split.statistics.unknown_words, split.statistics.response_words);
    });
    row("  and in no source either", [](const Split& split) {
      int64_t uses = 0;
      for (const auto& [word, count] : split.statistics.unsayable) uses += count;
      return share(uses, split.statistics.response_words);
    });
  }

  void add_cuts() {
    heading("Samples cut by limits");
    const auto cut_in = [](Source source) {
      return [source](const Split& split) {
        return share(split.statistics.sources[source].cut, split.statistics.samples);
      };
    };
    const auto model_row = [&](std::string_view key, int64_t limit, auto cell) {
      if (limit > 0 && limit < InputLimits::kNone) row(fmt::format("  model.{} = {}", key, limit), cell);
    };
    row(fmt::format("  at the limit of {} triples", kMostTriples), cut_in(kTriples));
    if (store_ != nullptr && !store_->rows.empty() && limits_.tables) {
      row(fmt::format("  lack shared rows, at --rows {}", store_->budget.value_or(RowBudget()).rows),
          cut_in(kTables));
      row(fmt::format("  lack part of one, at --cells {}", store_->budget.value_or(RowBudget()).cells),
          [](const Split& split) {
            return share(split.statistics.with_short_rows, split.statistics.samples);
          });
    }
    model_row("history_words", limits_.history_words, cut_in(kHistory));
    model_row("text_words", limits_.text_words, cut_in(kText));
    model_row("infobox_words", limits_.infobox_words, cut_in(kInfobox));
    model_row("response_words", limits_.response_words, [](const Split& split) {
      return share(split.statistics.responses_cut, split.statistics.samples);
    });
  }

  std::string commonest_unsayable() const {
    std::map<std::string_view, int64_t> uses;
    for (const Split& split : splits_) {
      for (const auto& [word, count] : split.statistics.unsayable) uses[word] += count;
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
  const std::string sample = describe_sample(pack, options.split, options.sample.value_or(0), limits);
  if (!options.limits)
    log::info("with --config default, or another, this also shows what a model's limits cut");
  return describe_pack(pack, limits) + "\n" + sample;
}

}  // namespace polymath::report
