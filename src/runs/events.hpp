#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runs/run_folder.hpp"

// The lines of a run's metrics.jsonl. docs/formats.md says what each key means.

namespace polymath {

struct StartEvent {
  static constexpr std::string_view kName = "start";

  int64_t parameters = 0;
  int64_t ranks = 0;
  std::string device;
  std::string collective;
  int64_t resumes_after = 0;
  std::vector<std::string> hosts;
  std::string pack;            ///< version 0.1 logged neither this
  std::optional<bool> oracle;  ///< nor this
  std::string job_id;
  std::string version;

  void fields(auto visit) {
    visit("parameters", parameters);
    visit("ranks", ranks);
    visit("device", device);
    visit("collective", collective);
    visit("resumes_after", resumes_after);
    visit("hosts", hosts);
    visit("pack", pack);
    visit("oracle", oracle);
    visit("job_id", job_id);
    visit("version", version);
  }
};

struct StepEvent {
  static constexpr std::string_view kName = "step";

  int64_t step = 0;
  double loss = 0;
  int64_t tokens = 0, samples = 0;
  double seconds = 0, data_seconds = 0, checkpoint_seconds = 0;
  double learning_rate = 0, gradient_norm = 0;

  void fields(auto visit) {
    visit("step", step);
    visit("loss", loss);
    visit("tokens", tokens);
    visit("samples", samples);
    visit("seconds", seconds);
    visit("data_seconds", data_seconds);
    visit("checkpoint_seconds", checkpoint_seconds);
    visit("learning_rate", learning_rate);
    visit("gradient_norm", gradient_norm);
  }
};

struct SkipEvent {
  static constexpr std::string_view kName = "skip";

  int64_t step = 0, skipped = 0;

  void fields(auto visit) {
    visit("step", step);
    visit("skipped", skipped);
  }
};

struct EpochEvent {
  static constexpr std::string_view kName = "epoch";

  int64_t epoch = 0, step = 0;
  double perplexity = 0;
  int64_t samples = 0;
  std::optional<double> bleu_4, entity_f1;
  double learning_rate = 0;  ///< after the schedule's decision
  bool best = false;

  void fields(auto visit) {
    visit("epoch", epoch);
    visit("step", step);
    visit("valid_perplexity", perplexity);
    visit("valid_samples", samples);
    visit("valid_bleu_4", bleu_4);
    visit("valid_entity_f1", entity_f1);
    visit("learning_rate", learning_rate);
    visit("best", best);
  }
};

using Event = std::variant<StartEvent, StepEvent, SkipEvent, EpochEvent>;

/// Hands over each event with its Unix time. It passes over a line that is being written, or that a killed
/// job tore.
void read_events(const RunFolder& run, const std::function<void(const Event&, double time)>& take);

/// Writes a run's metrics.jsonl, and the TensorBoard file that mirrors it.
class EventLog {
 public:
  /// Drops the events that came after `state`, since they are about to happen again.
  EventLog(const RunFolder& run, const TrainingState& state);

  /// Adds the time, and flushes the line.
  void write(const Event& event);
  /// Before a checkpoint, so that a power cut cannot leave one ahead of its metrics.
  void flush_to_disk() const { polymath::flush_to_disk(lines_.path); }

 private:
  struct Appender {
    Path path;
    std::ofstream stream;

    void start(const Path& file, std::string_view bytes);
    void append(std::string_view bytes);
  };

  Appender lines_;
  Appender board_;
};

}  // namespace polymath
