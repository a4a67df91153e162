#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "report/curve.hpp"

namespace polymath::report {

struct Epoch {
  int64_t number = 0;
  int64_t step = 0;
  double learning_rate = 0;  ///< after the schedule's decision
  double perplexity = 0;
  std::optional<double> bleu_4, entity_f1;
};

/// What a run folder says of its training, without a look at the model. Any of its files may be missing.
struct RunRecord {
  static constexpr size_t kMostPoints = 600;

  explicit RunRecord(const Path& run, size_t most_points = kMostPoints);

  Path folder;
  std::string model;
  std::string fingerprint;  ///< of the pack

  // As of the last start. Logs of version 0.1 name no pack, and do not say whether it was an oracle.
  int64_t parameters = 0;
  int64_t ranks = 0;
  std::string device;
  Path pack;
  std::optional<bool> oracle;

  int64_t steps = 0;  ///< as far as they are logged
  int64_t skipped = 0;
  Curve loss, learning_rate, perplexity, bleu_4, entity_f1;
  std::vector<Epoch> halvings;
  Epoch last;
  std::optional<Epoch> best;
};

}  // namespace polymath::report
