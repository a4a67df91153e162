#include <fmt/core.h>

#include "models/mske/model.hpp"
#include "samples/answer.hpp"
#include "samples/explanation.hpp"

namespace polymath::mske {
namespace {

constexpr size_t kEntriesShown = 12;
constexpr float kLeastPeak = 0.02;  ///< below it, a map would only magnify noise

std::string title_of(Origin::Kind kind) {
  const char* source = kind == Origin::kTriple ? "Triples" : kind == Origin::kPassage ? "Text" : "Infobox";
  return fmt::format("{}: the chance of copying each entry, along the gold response", source);
}

std::string label_of(const Context& context, Origin origin, std::string_view word) {
  if (origin.kind == Origin::kField)
    return fmt::format("{}: {}", context.spelling(context.fields[origin.index].key), word);
  return origin.kind == Origin::kTriple ? evidence_of(origin, context) : std::string(word);
}

}  // namespace

std::vector<HeatMap> MskeDialog::heat_maps(const Sample& sample) const {
  const auto any_batch = collate_with_targets({sample});
  const auto& batch = dynamic_cast<const MskeBatch&>(*any_batch);
  const Targets& gold = batch.gold;
  std::vector<std::string> words;
  words.reserve(sample.response.tokens.size());
  for (const auto& token : sample.response.tokens) words.push_back(token.text);
  words.resize(std::min(std::ssize(words), batch.targets));
  if (words.empty()) return {};

  const Memory memory = encode(batch, {});
  const Tensor inputs = words_(gold.inputs);
  const Tensor query = at::cat({run(memory, gold.timeline, inputs), inputs}, 1);
  const Tensor gates = mode_gates(memory, gold.samples, query);
  std::vector<HeatMap> maps;
  for (const CopyRoute& route : copy_routes(memory, gold.samples, query)) {
    const Entries& entries = *route.entries;
    if (&entries == &batch.references.front()) continue;
    const Tensor logs = (route.log_weights + gates.narrow(1, route.gate, 1)).narrow(0, 0, std::ssize(words));
    const Tensor probabilities = logs.exp().t().cpu().contiguous();  // [entries, words]
    const Tensor peaks = probabilities.amax(1);
    if (peaks.max().item<float>() < kLeastPeak) continue;
    HeatMap& map = maps.emplace_back(title_of(entries.origins.front().kind));
    map.columns = words;
    for (const size_t entry : heaviest({ops::floats(peaks), entries.origins.size()}, kEntriesShown)) {
      const auto word = batch.vocabularies.front().spelling(entries.columns[static_cast<int64_t>(entry)]);
      map.rows.push_back(label_of(sample.context, entries.origins[entry], word));
      const float* row = ops::floats(probabilities) + entry * words.size();
      map.weights.insert(map.weights.end(), row, row + words.size());
    }
  }
  return maps;
}

}  // namespace polymath::mske
