#include <algorithm>
#include <array>

#include "report/sections.hpp"

namespace polymath::report {
namespace {

constexpr auto kFigures = std::to_array<Figure>({
    {"Training loss", &RunRecord::loss, Scale::kRatios, false},
    {"Validation perplexity", &RunRecord::perplexity, Scale::kRatios, true},
    {"Learning rate", &RunRecord::learning_rate, Scale::kFromZero, false},
    {"Validation BLEU-4", &RunRecord::bleu_4, Scale::kLinear, true},
    {"Validation entity F1", &RunRecord::entity_f1, Scale::kLinear, true},
});

}  // namespace

Html curves_of(const std::vector<Line>& lines, bool oracle) {
  Html figures;
  for (const Figure& figure : kFigures) {
    const Html svg = chart(figure, lines);
    if (svg.empty()) continue;
    figures.add(R"(<figure class="card"><figcaption>{}{}</figcaption>{}</figure>)", figure.title,
                oracle_mark(oracle && figure.of_validation), svg);
  }
  if (figures.empty()) return note("No step has been logged yet.");

  Html key(lines.size() == 1
               ? Html("A dashed rule marks each halving of the learning rate, and a ring the best epoch.")
               : Html("A line is one seed, and ▼ marks each halving of its learning rate."));
  int64_t stride = 1;
  for (const Line& line : lines) stride = std::max(stride, line.run->loss.stride());
  if (stride > 1) {
    key.add(" A point of the loss is the mean of up to {} logged steps{}.", with_commas(stride),
            lines.size() == 1 ? ", and the band is their range" : "");
  }
  return Html(R"(<p class="key">{}</p><div class="charts">{}</div>)", key, figures);
}

}  // namespace polymath::report
