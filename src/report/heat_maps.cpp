#include <algorithm>
#include <cmath>
#include <set>

#include "report/pages.hpp"
#include "samples/explanation.hpp"

namespace polymath::report {
namespace {

constexpr size_t kMostRows = 32;
constexpr size_t kMostColumns = 64;
constexpr size_t kMostColumnsWithFigures = 6;

Html figure_of(const HeatMap& map) {
  const auto weight = [&](size_t row, size_t column) {
    const float value = map.weights.at(row * map.columns.size() + column);
    return std::isfinite(value) ? value : 0;
  };
  std::vector<float> row_peaks(map.rows.size());
  std::vector<float> column_peaks(map.columns.size());
  for (size_t row = 0; row < map.rows.size(); ++row) {
    for (size_t column = 0; column < map.columns.size(); ++column) {
      row_peaks[row] = std::max(row_peaks[row], weight(row, column));
      column_peaks[column] = std::max(column_peaks[column], weight(row, column));
    }
  }
  const std::vector<size_t> rows = heaviest(row_peaks, kMostRows);
  const std::vector<size_t> columns = heaviest(column_peaks, kMostColumns);
  if (rows.empty() || columns.empty()) return {};
  const float peak = std::max(std::ranges::max(row_peaks), 0.01F);
  const bool with_figures = columns.size() <= kMostColumnsWithFigures;

  Html grid("<tr><td></td>");
  for (const size_t column : columns)
    grid.add(R"(<th title="{0}"><span>{0}</span></th>)", map.columns[column]);
  for (const size_t row : rows) {
    grid.add("\n<tr><th title=\"{0}\"><span>{0}</span></th>", map.rows[row]);
    for (const size_t column : columns) {
      const float value = weight(row, column);
      grid.add(R"(<td style="--heat:{:.0f}%" title="{:.3f}">{}</td>)", 100 * value / peak, value,
               with_figures && value >= 0.005F ? fmt::format("{:.2f}", value) : "");
    }
  }
  Html scale("0 <i></i> {:.2f}", peak);
  if (rows.size() < map.rows.size()) scale.add(" · the heaviest {} of {} rows", rows.size(), map.rows.size());
  if (columns.size() < map.columns.size())
    scale.add(" · the heaviest {} of {} columns", columns.size(), map.columns.size());
  return Html(
      R"(<figure class="{}"><figcaption>{}</figcaption><div class="scrolls"><table class="heat">{}</table></div>)"
      R"(<p class="scale">{}</p></figure>)",
      with_figures ? "sparse" : "dense", map.title, grid, scale);
}

/// More maps come first, and then more facts copied from knowledge.
float interest_of(const Example& example) {
  float interest = 0;
  for (const ShownAnswer& shown : example.answers) {
    if (shown.heat_maps.empty()) continue;
    std::set<Origin> cited;
    for (const OutputToken& word : shown.answer.tokens) {
      if (word.origin.kind > Origin::kTurn) cited.insert(word.origin);
    }
    const auto copied = static_cast<float>(cited.size());
    interest += static_cast<float>(shown.heat_maps.size()) + copied / (1 + copied);
  }
  return interest;
}

}  // namespace

Html heat_maps_of(const Findings& findings) {
  if (findings.examples.empty()) return {};
  std::vector<float> interests;
  interests.reserve(findings.examples.size());
  for (const Example& example : findings.examples) interests.push_back(interest_of(example));
  Html cards;
  for (const size_t index : heaviest(interests, findings.examples.front().answers.size() == 1 ? 3 : 1)) {
    const auto& [sample, answers] = findings.examples[index];
    Html maps;
    for (const ShownAnswer& shown : answers) {
      Html figures;
      for (const HeatMap& map : shown.heat_maps) figures += figure_of(map);
      if (figures.empty()) continue;
      if (!shown.author.empty()) maps.add("<h4>{}</h4>", shown.author);
      maps.add(R"(<div class="maps">{}</div>)", figures);
    }
    if (!maps.empty())
      cards.add("<article class=\"card\">{}{}{}</article>\n", history_of(sample.context),
                gold_of(sample.response), maps);
  }
  if (cards.empty()) return note("The model has no heat map for these samples.");
  return Html(R"(<p class="key">Of the samples above, those with the most to show.</p>{})", cards);
}

}  // namespace polymath::report
