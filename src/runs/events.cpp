#include "runs/events.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstring>

#include "common/errors.hpp"
#include "common/json_record.hpp"
#include "common/text.hpp"
#include "runs/tensorboard.hpp"

namespace polymath {
namespace {

double now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<double>(std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count()) /
         1000;
}

std::string line_of(const Event& event, double time) {
  const auto write = [](const auto& one) { return json_of(one, JsonObject().add("event", one.kName)); };
  return std::visit(write, event).add("time", time).text() + "\n";
}

bool has_happened(const Event& event, const TrainingState& state) {
  if (const auto* epoch = std::get_if<EpochEvent>(&event)) return epoch->epoch <= state.schedule.epochs;
  if (const auto* step = std::get_if<StepEvent>(&event)) return step->step <= state.step;
  if (const auto* skip = std::get_if<SkipEvent>(&event)) return skip->step <= state.step;
  return true;
}

std::string board_records(const Event& event, double time) {
  std::string records;
  const auto plot = [&](int64_t step, std::string_view tag, std::optional<double> value) {
    if (value && std::isfinite(*value))
      records += tensorboard::scalar_record(time, step, tag, static_cast<float>(*value));
  };
  if (const auto* step = std::get_if<StepEvent>(&event)) {
    plot(step->step, "train/loss", step->loss);
    plot(step->step, "train/learning_rate", step->learning_rate);
    plot(step->step, "train/gradient_norm", step->gradient_norm);
    plot(step->step, "train/tokens_per_second", static_cast<double>(step->tokens) / step->seconds);
  } else if (const auto* epoch = std::get_if<EpochEvent>(&event)) {
    plot(epoch->step, "valid/perplexity", epoch->valid_perplexity);
    plot(epoch->step, "valid/bleu_4", epoch->valid_bleu_4);
    plot(epoch->step, "valid/entity_f1", epoch->valid_entity_f1);
  }
  return records;
}

}  // namespace

void read_events(const RunFolder& run, const std::function<void(const Event&, double)>& take) {
  const Path path = run.events_file();
  if (!exists(path)) return;
  std::ifstream stream = open_input(path);
  int64_t number = 1;
  for (std::string line; std::getline(stream, line) && !stream.eof(); ++number) {
    if (!line.starts_with('{') || !trim(line).ends_with('}')) continue;
    const JsonDocument document(line, path.string(), number);
    const Json json = document.root();
    const std::string& name = json.at("event").string();
    const double time = json.find("time") ? json.at("time").real() : 0;
    if (name == StartEvent::kName) take(record_from<StartEvent>(json), time);
    if (name == StepEvent::kName) take(record_from<StepEvent>(json), time);
    if (name == SkipEvent::kName) take(record_from<SkipEvent>(json), time);
    if (name == EpochEvent::kName) take(record_from<EpochEvent>(json), time);
  }
}

EventLog::EventLog(const RunFolder& run, const TrainingState& state) {
  std::string lines;
  std::string records = tensorboard::first_record(now());
  read_events(run, [&](const Event& event, double time) {
    if (!has_happened(event, state)) return;
    lines += line_of(event, time);
    records += board_records(event, time);
  });
  lines_.start(run.events_file(), lines);

  // A new name, because a running TensorBoard would not read a rewritten file again.
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(run.tensorboard_folder(), absent)) {
    if (entry.path().extension() == ".polymath") std::filesystem::remove(entry.path());
  }
  board_.start(run.tensorboard_folder() / fmt::format("events.out.tfevents.{:.3f}.polymath", now()), records);
}

void EventLog::write(const Event& event) {
  const double time = now();
  lines_.append(line_of(event, time));
  board_.append(board_records(event, time));
}

void EventLog::Appender::start(const Path& file, std::string_view bytes) {
  path = file;
  write_file(path, bytes);
  stream.open(path, std::ios::binary | std::ios::app);
}

void EventLog::Appender::append(std::string_view bytes) {
  if (!(stream << bytes).flush()) fail("cannot write {}: {}", path.string(), std::strerror(errno));
}

}  // namespace polymath
