#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "evaluation/scores.hpp"
#include "samples/explanation.hpp"
#include "sharding/plan.hpp"

namespace polymath::report {

struct ReportOptions {
  Path folder;               ///< of a run or of a sweep
  std::optional<Path> data;  ///< to answer; the training's pack by default
  std::string split;
  int64_t answers = 20;
  Path out;
  bool writes = true;  ///< false on the ranks that only help to answer
};

/// What a report asks of a run's model. The caller supplies it, so that this folder needs no LibTorch.
struct TrainedModel {
  std::function<Selection(const Path& data, std::string_view split)> open;
  std::function<std::optional<Scores>(const Selection&)> evaluate;
  std::function<Explanation(const Sample&)> explain;
};
using ModelLoader = std::function<TrainedModel(const Path& run)>;

/// Writes one HTML page.
void write_report(const ReportOptions& options, const ModelLoader& load);

}  // namespace polymath::report
