#include <algorithm>
#include <deque>
#include <ranges>

#include "common/errors.hpp"
#include "report/pages.hpp"
#include "sweep/status.hpp"

namespace polymath::report {
namespace {

using sweep::Sweep;

/// In a table of figures, a deviation or an interval is set smaller.
Html table_of(const sweep::Table& rows, std::string_view style) {
  Html body;
  for (const std::string& heading : rows.front()) body.add("<th>{}</th>", heading);
  for (const auto& row : rows | std::views::drop(1)) {
    body.add("\n<tr><td>{}</td>", row.front());
    for (const std::string_view cell : row | std::views::drop(1)) {
      const size_t end =
          style == "figures" ? std::min({cell.find(" ±"), cell.find(" ("), cell.size()}) : cell.size();
      body.add("<td>{}<small>{}</small></td>", cell.substr(0, end), cell.substr(end));
    }
  }
  return Html(R"(<div class="card scrolls"><table class="{}"><tr>{}</table></div>)", style, body);
}

Html scores_of(const Sweep& sweep, const sweep::Results& results) {
  Html html(R"(<p class="key">On the {} split: the mean ± the standard deviation over seeds.{}</p>{})",
            sweep.trials.front().split, oracle_mark(results.oracle), table_of(results.scores, "figures"));
  if (results.comparison.empty()) return html;
  html.add(
      R"(<p class="key">Against <bdi>{}</bdi>, on the seeds and samples that both have: the MSKE-Dialog paper's )"
      "ratios, and differences with a 95% interval and p from a paired bootstrap over the dialogues.{}</p>{}",
      sweep.baseline, oracle_mark(results.oracle), table_of(results.comparison, "figures"));
  return html;
}

Html curves_of(const Sweep& sweep, bool oracle) {
  constexpr size_t kPointsInAChart = 24'000;
  const size_t points =
      std::clamp<size_t>(kPointsInAChart / sweep.trials.size(), 24, RunRecord::kMostPoints / 4);
  const std::vector<std::string> variants = sweep.variants();
  std::deque<RunRecord> runs;
  std::vector<Line> lines;
  Html notes, legend;
  for (const sweep::Trial& trial : sweep.trials) {
    if (!trial.error.empty()) continue;
    try {
      runs.emplace_back(RunFolder{sweep.folder_of(trial).run()}, points);
    } catch (const InputError& error) {
      notes += note(error.what());
      continue;
    }
    if (runs.back().steps == 0) continue;
    oracle = oracle || runs.back().start.oracle.value_or(false);
    const auto style = static_cast<size_t>(std::ranges::find(variants, trial.variant) - variants.begin());
    if (lines.empty() || lines.back().style != style)
      legend.add(R"(<li class="{}">{}</li>)", classes_of(style), trial.variant);
    lines.push_back({&runs.back(), trial.label(), style});
  }
  return Html(R"({}<ul class="legend lines">{}</ul>{})", notes, legend, report::curves_of(lines, oracle));
}

/// The page does not depend on a scheduler that may be down.
std::vector<sweep::Status> statuses_of(const Sweep& sweep) {
  try {
    return sweep::statuses_of(sweep, is_being_run(sweep));
  } catch (const std::runtime_error& error) {
    std::vector<sweep::Status> statuses(sweep.trials.size());
    std::ranges::transform(sweep.trials, statuses.begin(), [&](const sweep::Trial& trial) -> sweep::Status {
      if (!trial.error.empty()) return {sweep::State::kFailed, trial.error};
      if (sweep.is_done(trial)) return {sweep::State::kDone};
      return {sweep::State::kWaiting, error.what()};
    });
    return statuses;
  }
}

}  // namespace

std::string page_of(const Sweep& sweep, const Findings& findings) {
  const sweep::Results results = results_of(sweep, "");
  const std::vector<sweep::Status> statuses = statuses_of(sweep);
  const Facts facts = {{"variants", std::to_string(sweep.variants().size())},
                       {"trials", count_states(statuses)},
                       {"baseline", sweep.baseline}};
  return page("sweep", sweep.folder, facts,
              {{"scores", "Scores", scores_of(sweep, results)},
               {"curves", "Curves", curves_of(sweep, results.oracle)},
               {"trials", "Trials", table_of(status_table(sweep, statuses), "words")},
               {"answers", "Answers", answers_of(findings)},
               {"heat-maps", "Heat maps", heat_maps_of(findings)}});
}

}  // namespace polymath::report
