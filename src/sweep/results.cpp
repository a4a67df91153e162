#include "sweep/results.hpp"

#include <algorithm>
#include <numeric>

#include "common/errors.hpp"
#include "evaluation/scores.hpp"
#include "sweep/bootstrap.hpp"

namespace polymath::sweep {
namespace {

struct Column {
  std::string_view key;
  std::string_view heading;  ///< empty for those that only CSV has
};

constexpr auto kScores = std::to_array<Column>({{"perplexity", "perplexity"},
                                                {"unknown_targets", "% unk"},
                                                {"bleu_1"},
                                                {"bleu_2"},
                                                {"bleu_3"},
                                                {"bleu_4", "BLEU-4"},
                                                {"rouge_l", "ROUGE-L"},
                                                {"exact"},
                                                {"dist_1"},
                                                {"dist_2", "DIST-2"},
                                                {"ent_4"},
                                                {"embed_a"},
                                                {"embed_g"},
                                                {"embed_x"},
                                                {"entity_mean", "entity score"},
                                                {"entity_f1", "entity F1"},
                                                {"strict_entity_f1"}});
constexpr auto kRatios = std::to_array<Column>({{"relevance", "relevance"},
                                                {"diversity", "diversity"},
                                                {"knowledge", "knowledge"},
                                                {"overall", "overall"}});
constexpr std::array<Column, kTestedScores> kTested = {
    {{"bleu_4", "BLEU-4"}, {"rouge_l", "ROUGE-L"}, {"entity_f1", "entity F1"}}};

/// Of a finished trial.
struct Outcome {
  bool oracle;
  std::map<std::string, double, std::less<>> figures;
  std::string samples;
  Resampled resampled;

  explicit Outcome(const TrialFolder& folder) {
    const JsonDocument json(read_file(folder.scores(), kLargestRecord), folder.scores().string());
    oracle = json.root().at("oracle").boolean();
    for (const Json& member : json.root().members()) {
      if (member.is(JsonKind::kNumber) || member.is(JsonKind::kNull)) figures[member.key()] = member.real();
    }
    const auto overlaps = DialogueOverlaps::load(folder.overlaps());
    samples = overlaps.samples;
    resampled = resample(overlaps);
  }

  PaperScores paper() const {
    const auto of = [&](const char* key) { return figures.at(key); };
    PaperScores scores{.rouge_l = of("rouge_l"),
                       .bleu = {of("bleu_1"), of("bleu_2"), of("bleu_3"), of("bleu_4")},
                       .distinct = {of("dist_1"), of("dist_2")},
                       .entropy = of("ent_4"),
                       .entity = {of("entity_triples"), of("entity_texts"), of("entity_infoboxes")}};
    if (figures.contains("embed_a")) scores.embed = {of("embed_a"), of("embed_g"), of("embed_x")};
    return scores;
  }
};

struct Spread {
  double mean;
  std::optional<double> deviation;  ///< of a sample, so one seed has none
};

struct Row {
  std::string variant;
  int64_t seeds = 0;
  std::map<int64_t, Outcome> finished;  ///< by seed
  std::map<std::string, std::vector<double>, std::less<>> figures;
  std::map<std::string_view, Difference> differences;

  bool oracle() const { return !finished.empty() && finished.begin()->second.oracle; }

  std::optional<Spread> spread_of(std::string_view key) const {
    const auto found = figures.find(key);
    if (found == figures.end()) return std::nullopt;
    const std::vector<double>& values = found->second;
    const auto count = static_cast<double>(values.size());
    Spread spread{std::reduce(values.begin(), values.end()) / count};
    if (!std::isfinite(spread.mean)) return std::nullopt;
    double squares = 0;
    for (const double value : values) squares += (value - spread.mean) * (value - spread.mean);
    if (count > 1) spread.deviation = std::sqrt(squares / (count - 1));
    return spread;
  }

  /// Seed by seed, and only where both answered the same samples.
  void compare_with(const Row& baseline) {
    std::vector<std::pair<const Resampled*, const Resampled*>> pairs;
    for (const auto& [seed, ours] : finished) {
      const auto theirs = baseline.finished.find(seed);
      if (theirs == baseline.finished.end() || theirs->second.samples != ours.samples) continue;
      pairs.emplace_back(&ours.resampled, &theirs->second.resampled);
      const auto ratios = RelativeScores::of(ours.paper(), theirs->second.paper());
      figures["relevance"].push_back(ratios.relevance);
      figures["diversity"].push_back(ratios.diversity);
      figures["knowledge"].push_back(ratios.knowledge);
      figures["overall"].push_back(ratios.overall);
    }
    if (pairs.empty() || this == &baseline) return;
    for (const Tested score : {kBleu4, kRougeL, kEntityF1}) {
      if (figures.contains(kTested[score].key)) differences[kTested[score].key] = compare(pairs, score);
    }
  }
};

std::vector<Row> rows_of(const Sweep& sweep) {
  std::vector<Row> rows;
  for (const Trial& trial : sweep.trials) {
    if (rows.empty() || rows.back().variant != trial.variant) rows.push_back({trial.variant});
    Row& row = rows.back();
    ++row.seeds;
    const TrialFolder folder = sweep.folder_of(trial);
    if (!trial.objection.empty() || !exists(folder.scores())) continue;
    for (const auto& [key, value] : row.finished.emplace(trial.seed, folder).first->second.figures)
      row.figures[key].push_back(value);
  }
  const Row& baseline = *std::ranges::find(rows, sweep.baseline, &Row::variant);
  for (Row& row : rows) row.compare_with(baseline);
  return rows;
}

/// Adds the column that `cell` makes of the rows, unless it is empty throughout and need not be there.
template <class Cell>
void add_column(Table& table, const std::vector<Row>& rows, std::string heading, bool always, Cell cell) {
  if (!always && std::ranges::all_of(rows, [&](const Row& row) { return cell(row).empty(); })) return;
  table.resize(rows.size() + 1);
  table.front().push_back(std::move(heading));
  for (size_t index = 0; index < rows.size(); ++index) table[index + 1].push_back(cell(rows[index]));
}

Table for_programs(const Sweep& sweep, const std::vector<Row>& rows) {
  Table table;
  const auto add = [&](std::string heading, auto cell) {
    add_column(table, rows, std::move(heading), true, cell);
  };
  add("variant", [](const Row& row) { return row.variant; });
  add("baseline", [&](const Row& row) { return fmt::format("{}", row.variant == sweep.baseline); });
  add("split", [&](const Row& /*row*/) { return sweep.trials.front().split; });
  add("oracle", [](const Row& row) { return row.finished.empty() ? "" : fmt::format("{}", row.oracle()); });
  add("seeds", [](const Row& row) { return std::to_string(row.seeds); });
  add("finished", [](const Row& row) { return std::to_string(row.finished.size()); });
  for (const auto columns : {std::span<const Column>(kScores), std::span<const Column>(kRatios)}) {
    for (const Column& column : columns) {
      add(std::string(column.key), [&](const Row& row) {
        const auto spread = row.spread_of(column.key);
        return spread ? to_json(spread->mean) : "";
      });
      add(fmt::format("{}_sd", column.key), [&](const Row& row) {
        const auto spread = row.spread_of(column.key);
        return spread && spread->deviation ? to_json(*spread->deviation) : "";
      });
    }
  }
  for (const Column& column : kTested) {
    for (const auto& part : {std::pair{"difference", &Difference::mean},
                             {"low", &Difference::low},
                             {"high", &Difference::high},
                             {"p", &Difference::p}}) {
      add(fmt::format("{}_{}", column.key, part.first), [&](const Row& row) {
        const auto found = row.differences.find(column.key);
        return found == row.differences.end() ? "" : to_json(found->second.*part.second);
      });
    }
  }
  return table;
}

Table for_people(const std::vector<Row>& rows, const char* oracle_mark, std::span<const Column> spreads,
                 std::span<const Column> tested) {
  Table table;
  add_column(table, rows, "variant", true,
             [&](const Row& row) { return row.variant + (row.oracle() ? oracle_mark : ""); });
  if (tested.empty()) {
    add_column(table, rows, "seeds", true,
               [](const Row& row) { return fmt::format("{} of {}", row.finished.size(), row.seeds); });
  }
  for (const Column& column : spreads) {
    if (column.heading.empty()) continue;
    add_column(table, rows, std::string(column.heading), false, [&](const Row& row) -> std::string {
      const auto spread = row.spread_of(column.key);
      if (!spread) return "";
      return fmt::format("{:.2f}", spread->mean) +
             (spread->deviation ? fmt::format(" ± {:.2f}", *spread->deviation) : "");
    });
  }
  for (const Column& column : tested) {
    add_column(table, rows, std::string(column.heading), false, [&](const Row& row) -> std::string {
      const auto found = row.differences.find(column.key);
      if (found == row.differences.end()) return "";
      const auto& [mean, low, high, p] = found->second;
      return fmt::format("{:+.2f} ({:+.2f} to {:+.2f}), p {:.3f}", mean, low, high, p);
    });
  }
  return table;
}

}  // namespace

Results results_of(const Sweep& sweep, const char* oracle_mark) {
  const std::vector<Row> rows = rows_of(sweep);
  const bool compared = std::ranges::any_of(rows, [](const Row& row) { return !row.differences.empty(); });
  return {for_people(rows, oracle_mark, kScores, {}),
          compared ? for_people(rows, oracle_mark, kRatios, kTested) : Table(),
          std::ranges::any_of(rows, &Row::oracle)};
}

std::string describe_results(const Path& folder, const std::string& baseline, Format format) {
  Sweep sweep = Sweep::load(folder);
  if (!baseline.empty()) sweep.baseline = baseline;
  sweep.refuse_unknown_baseline("--baseline");
  if (format == Format::kCsv) return as_csv(for_programs(sweep, rows_of(sweep)));

  const Results results = results_of(sweep, " (oracle knowledge)");
  const auto show = format == Format::kMarkdown ? as_markdown : as_text;
  const Trial& any = sweep.trials.front();
  std::string text = fmt::format("Scores on {}: mean ± standard deviation over seeds.\n\n{}", any.split,
                                 show(results.scores));
  if (results.comparison.empty()) return text;
  return text +
         fmt::format(
             "\nAgainst {}, on the seeds and samples that both have. The aspects and the overall score, of "
             "{} "
             "ratios,\nare the MSKE-Dialog paper's. Differences have a 95% interval and p from {} paired "
             "resamples of the dialogues.\n\n{}",
             format == Format::kMarkdown ? escape_markdown(sweep.baseline) : sweep.baseline,
             any.vectors.empty() ? "five" : "six", kResamples, show(results.comparison));
}

}  // namespace polymath::sweep
