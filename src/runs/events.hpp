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
  std::string pack;                 ///< version 0.1 logged neither this
  std::optional<bool> oracle;       ///< nor this
  std::optional<std::string> from;  ///< the run whose weights a new one took
  std::string job_id;
  std::string version;
};
BOOST_DESCRIBE_STRUCT(StartEvent, (),
                      (parameters, ranks, device, collective, resumes_after, hosts, pack, oracle, from,
                       job_id, version))

struct StepEvent {
  static constexpr std::string_view kName = "step";

  int64_t step = 0;
  double loss = 0;
  int64_t tokens = 0, samples = 0;
  double seconds = 0, data_seconds = 0, checkpoint_seconds = 0;
  double learning_rate = 0, gradient_norm = 0;
};
BOOST_DESCRIBE_STRUCT(StepEvent, (),
                      (step, loss, tokens, samples, seconds, data_seconds, checkpoint_seconds, learning_rate,
                       gradient_norm))

struct SkipEvent {
  static constexpr std::string_view kName = "skip";

  int64_t step = 0, skipped = 0;
};
BOOST_DESCRIBE_STRUCT(SkipEvent, (), (step, skipped))

struct EpochEvent {
  static constexpr std::string_view kName = "epoch";

  int64_t epoch = 0, step = 0;
  double valid_perplexity = 0;
  int64_t valid_samples = 0;
  std::optional<double> valid_bleu_4, valid_entity_f1;
  double learning_rate = 0;  ///< after the schedule's decision
  bool best = false;
};
BOOST_DESCRIBE_STRUCT(EpochEvent, (),
                      (epoch, step, valid_perplexity, valid_samples, valid_bleu_4, valid_entity_f1,
                       learning_rate, best))

using Event = std::variant<StartEvent, StepEvent, SkipEvent, EpochEvent>;

/// Streams the events with their Unix times. It skips a line that is incomplete.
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
