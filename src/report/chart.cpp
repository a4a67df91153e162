#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>

#include "report/axis.hpp"
#include "report/pages.hpp"

namespace polymath::report {
namespace {

constexpr double kWidth = 360, kHeight = 250;
constexpr double kLeft = 54, kRight = 344, kTop = 20, kBottom = 214;
constexpr double kLabelWidth = 13;
constexpr size_t kMostDots = 40;

/// What a chart shows.
struct Figure {
  std::string_view title;
  Curve RunRecord::* curve;
  Scale scale;
  bool of_validation;
};

constexpr auto kFigures = std::to_array<Figure>({
    {"Training loss", &RunRecord::loss, Scale::kRatios, false},
    {"Validation perplexity", &RunRecord::perplexity, Scale::kRatios, true},
    {"Learning rate", &RunRecord::learning_rate, Scale::kFromZero, false},
    {"Validation BLEU-4", &RunRecord::bleu_4, Scale::kLinear, true},
    {"Validation entity F1", &RunRecord::entity_f1, Scale::kLinear, true},
});

struct Plot {
  Axis x, y;

  Html frame() const {
    Html svg;
    for (const double tick : y.ticks()) {
      svg.add(R"(<path class="grid" d="M{0} {2:.1f}H{1}"/>)", kLeft, kRight, y.place(tick));
      svg.add(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", kLeft - 8, y.place(tick) + 4,
              label_of(tick));
    }
    for (const double tick : x.ticks())
      svg.add(R"(<text x="{:.1f}" y="{}">{}</text>)", x.place(tick), kBottom + 17, label_of(tick));
    svg.add(R"(<path class="base" d="M{} {}H{}"/>)", kLeft, kBottom, kRight);
    svg.add(R"(<text x="{}" y="{}">step</text>)", (kLeft + kRight) / 2, kHeight - 3);
    if (y.is_logarithmic())
      svg.add(R"(<text x="{}" y="{}" text-anchor="start">log scale</text>)", 0, kHeight - 3);
    return svg;
  }

  Html trace(const auto& points, double Curve::Point::* value) const {
    Html list;
    for (const Curve::Point& point : points)
      list.add("{:.1f},{:.1f} ", x.place(point.step), y.place(point.*value));
    return list;
  }

  Html line(const Curve& curve, bool alone) const {
    const auto& points = curve.points();
    Html svg;
    if (alone && curve.stride() > 1) {
      svg.add(R"(<polygon class="band" points="{}{}"/>)", trace(points, &Curve::Point::high),
              trace(std::views::reverse(points), &Curve::Point::low));
    }
    svg.add(R"(<polyline points="{}"/>)", trace(points, &Curve::Point::mean));
    if (points.size() > (alone ? kMostDots : 1)) return svg;
    for (const Curve::Point& point : points) {
      svg.add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"><title>{:.4g} at step {:.0f}</title></circle>)",
              x.place(point.step), y.place(point.mean), point.mean, point.step);
    }
    return svg;
  }

  double height_at(const Curve& curve, int64_t step) const {
    const auto distance = [&](const Curve::Point& point) {
      return std::abs(point.step - static_cast<double>(step));
    };
    return y.place(std::ranges::min(curve.points(), {}, distance).mean);
  }

  /// Rules across the chart of one run, or marks on its line among others. Close rules share a label.
  Html halvings(const Curve& curve, const std::vector<EpochEvent>& epochs, bool alone) const {
    Html svg;
    double free_from = 0;
    for (const EpochEvent& epoch : epochs) {
      const double at = x.place(static_cast<double>(epoch.step));
      Html mark = alone ? Html(R"(<path class="rule" d="M{:.1f} {}V{}"/>)", at, kTop, kBottom)
                        : Html(R"(<path d="M{:.1f} {:.1f}l-5 -9h10z"/>)", at, height_at(curve, epoch.step));
      if (alone && at >= free_from) {
        mark.add(R"(<text x="{:.1f}" y="{}">½</text>)", at, kTop - 5);
        free_from = at + kLabelWidth;
      }
      svg.add(R"(<g class="halving"><title>halved to {:g} after epoch {}, step {}</title>{}</g>)",
              epoch.learning_rate, epoch.epoch, epoch.step, mark);
    }
    return svg;
  }

  Html best(const Curve& curve, const EpochEvent& epoch) const {
    return Html(
        R"(<circle class="best" cx="{:.1f}" cy="{:.1f}" r="7"><title>the best epoch, {}</title></circle>)",
        x.place(static_cast<double>(epoch.step)), height_at(curve, epoch.step), epoch.epoch);
  }
};

/// An SVG of one curve of each run against its steps, with the halvings marked. Empty if there is no point.
Html chart(const Figure& figure, const std::vector<Line>& lines) {
  const auto [title, curve, scale, of_validation] = figure;
  const bool alone = lines.size() == 1;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  int64_t steps = 0;
  for (const Line& line : lines) {
    steps = std::max(steps, line.run->steps);
    for (const Curve::Point& point : (line.run->*curve).points()) {
      low = std::min(low, alone ? point.low : point.mean);
      high = std::max(high, alone ? point.high : point.mean);
    }
  }
  if (low > high) return {};

  const Plot plot{Axis::of_steps(static_cast<double>(steps), kLeft, kRight),
                  Axis::of_values(low, high, scale, kBottom, kTop)};
  Html svg = plot.frame();
  for (const auto& [run, name, style] : lines) {
    const Curve& own = run->*curve;
    if (own.points().empty()) continue;
    Html marks = plot.halvings(own, run->halvings, alone);
    if (const std::optional<EpochEvent> best = run->best; best && alone && of_validation)
      marks += plot.best(own, *best);
    svg.add(R"(<g class="line {}"><title>{}</title>{}{}</g>)", classes_of(style), name, plot.line(own, alone),
            marks);
  }
  return Html(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", kWidth,
              kHeight, title, svg);
}

}  // namespace

std::string classes_of(size_t style) {
  constexpr size_t kColours = 8, kDashes = 3;
  return fmt::format("colour{} dash{}", style % kColours, style / kColours % kDashes);
}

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
