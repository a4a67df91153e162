#pragma once

#include <fstream>
#include <string>

#include "common/json.hpp"
#include "training/state.hpp"

namespace polymath {

/// A run's metrics.jsonl, and the TensorBoard file that mirrors it.
class MetricsLog {
 public:
  /// Drops the events that came after `state`, since they are about to happen again.
  MetricsLog(const Path& run, const TrainingState& state);

  static Path path_in(const Path& run) { return run / "metrics.jsonl"; }

  /// Adds the time, and flushes the line.
  void write(JsonObject event);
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

/// The lines of a metrics.jsonl that are whole. A killed job may have left a torn one.
std::vector<std::string> read_events(const Path& run);

}  // namespace polymath
