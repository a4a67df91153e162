#include "report/run_record.hpp"

#include "common/json.hpp"
#include "common/lines.hpp"
#include "common/text.hpp"

namespace polymath::report {
namespace {

void add_start(RunRecord& run, const Json& event) {
  run.parameters = event.at("parameters").integer();
  run.ranks = event.at("ranks").integer();
  run.device = event.at("device").string();
  if (const auto pack = event.find("pack")) run.pack = pack->string();
  if (const auto oracle = event.find("oracle")) run.oracle = oracle->boolean();
}

void add_step(RunRecord& run, const Json& event) {
  run.steps = event.at("step").integer();
  const double rate = event.at("learning_rate").real();
  run.loss.add(run.steps, event.at("loss").real());
  run.learning_rate.add(run.steps, rate);
  if (run.last.number == 0) run.last.learning_rate = rate;
}

void add_epoch(RunRecord& run, const Json& event) {
  run.steps = event.at("step").integer();
  Epoch epoch{event.at("epoch").integer(), run.steps, event.at("learning_rate").real(),
              event.at("valid_perplexity").real()};
  run.perplexity.add(epoch.step, epoch.perplexity);
  if (const auto score = event.find("valid_bleu_4"))
    run.bleu_4.add(epoch.step, epoch.bleu_4.emplace(score->real()));
  if (const auto score = event.find("valid_entity_f1"))
    run.entity_f1.add(epoch.step, epoch.entity_f1.emplace(score->real()));
  if (epoch.learning_rate > 0 && epoch.learning_rate == run.last.learning_rate / 2)
    run.halvings.push_back(epoch);
  if (event.at("best").boolean()) run.best = epoch;
  run.last = epoch;
}

}  // namespace

RunRecord::RunRecord(const Path& run, size_t most_points)
    : folder(run),
      loss(most_points),
      learning_rate(most_points),
      perplexity(most_points),
      bleu_4(most_points),
      entity_f1(most_points) {
  if (const Path path = run / "run.json"; exists(path)) {
    const JsonDocument identity(read_file(path, kLongestLine), path.string());
    model = identity.root().at("model").string();
    fingerprint = identity.root().at("pack_fingerprint").string();
  }
  const Path path = run / "metrics.jsonl";
  if (!exists(path)) return;
  std::ifstream stream = open_input(path);
  int64_t number = 1;
  // A line without its end is being written, or was torn when a job was killed.
  for (std::string line; std::getline(stream, line) && !stream.eof(); ++number) {
    if (!line.starts_with('{') || !trim(line).ends_with('}')) continue;
    const JsonDocument json(line, path.string(), number);
    const Json event = json.root();
    const std::string& kind = event.at("event").string();
    if (kind == "start") add_start(*this, event);
    if (kind == "step") add_step(*this, event);
    if (kind == "epoch") add_epoch(*this, event);
    if (kind == "skip") ++skipped;
  }
}

}  // namespace polymath::report
