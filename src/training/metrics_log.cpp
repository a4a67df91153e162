#include "training/metrics_log.hpp"

#include <cerrno>
#include <chrono>
#include <cstring>

#include "common/errors.hpp"
#include "training/tensorboard.hpp"

namespace polymath {
namespace fs = std::filesystem;
namespace {

double now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<double>(std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count()) /
         1000;
}

bool has_happened(const Json& event, const TrainingState& state) {
  const std::string& kind = event.at("event").string();
  if (kind == "epoch") return event.at("epoch").integer() <= state.schedule.epochs;
  if (kind == "step" || kind == "skip") return event.at("step").integer() <= state.step;
  return true;
}

std::string board_records(const Json& event) {
  std::string records;
  const auto plot = [&](std::string_view tag, double value) {
    records += tensorboard::scalar_record(event.at("time").real(), event.at("step").integer(), tag,
                                          static_cast<float>(value));
  };
  const std::string& kind = event.at("event").string();
  if (kind == "step") {
    for (const std::string key : {"loss", "learning_rate", "gradient_norm"})
      plot("train/" + key, event.at(key).real());
    plot("train/tokens_per_second", event.at("tokens").real() / event.at("seconds").real());
  } else if (kind == "epoch") {
    for (const std::string key : {"perplexity", "bleu_4", "entity_f1"}) {
      if (const auto value = event.find("valid_" + key)) plot("valid/" + key, value->real());
    }
  }
  return records;
}

}  // namespace

std::vector<std::string> read_events(const Path& run) {
  std::vector<std::string> events;
  std::ifstream stream(MetricsLog::path_in(run));
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    if (line.starts_with('{') && line.ends_with('}')) events.push_back(line);
  }
  return events;
}

MetricsLog::MetricsLog(const Path& run, const TrainingState& state) {
  std::string lines;
  std::string records = tensorboard::first_record(now());
  int64_t number = 0;
  for (const std::string& line : read_events(run)) {
    const JsonDocument event(line, path_in(run).string(), ++number);
    if (!has_happened(event.root(), state)) continue;
    lines += line + "\n";
    records += board_records(event.root());
  }
  lines_.start(path_in(run), lines);

  // A new name, because a running TensorBoard would not read a rewritten file again.
  const Path folder = run / "tensorboard";
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".polymath") fs::remove(entry.path());
  }
  board_.start(folder / fmt::format("events.out.tfevents.{:.3f}.polymath", now()), records);
}

void MetricsLog::write(JsonObject event) {
  const std::string line = event.add("time", now()).text();
  lines_.append(line + "\n");
  const JsonDocument parsed(line, lines_.path.string());
  board_.append(board_records(parsed.root()));
}

void MetricsLog::Appender::start(const Path& file, std::string_view bytes) {
  path = file;
  write_file(path, bytes);
  stream.open(path, std::ios::binary | std::ios::app);
}

void MetricsLog::Appender::append(std::string_view bytes) {
  if (!(stream << bytes).flush()) fail("cannot write {}: {}", path.string(), std::strerror(errno));
}

}  // namespace polymath
