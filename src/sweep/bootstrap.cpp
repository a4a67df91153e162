#include "sweep/bootstrap.hpp"

#include <algorithm>

#include "common/hash.hpp"
#include "sweep/sweep.hpp"

namespace polymath::sweep {
namespace {

template <class Counts, class Visit>
void for_each_count(Counts& counts, Visit visit) {
  visit(counts.samples);
  for (auto& matches : counts.bleu.matches) visit(matches);
  for (auto& total : counts.bleu.totals) visit(total);
  visit(counts.bleu.reference_words);
  visit(counts.rouge_sum);
  visit(counts.entities.found);
  visit(counts.entities.missed);
  visit(counts.entities.invented);
}

}  // namespace

void DialogueOverlaps::save(const Path& path) const {
  std::vector<std::vector<double>> rows;
  for (const Overlap& dialogue : dialogues) {
    std::vector<double>& row = rows.emplace_back();
    for_each_count(dialogue, [&](auto count) { row.push_back(static_cast<double>(count)); });
  }
  write_file(path, JsonObject().add("samples", samples).add("dialogues", rows).text() + "\n");
}

DialogueOverlaps DialogueOverlaps::load(const Path& path) {
  const JsonDocument json(read_file(path, kLargestRecord), path.string());
  DialogueOverlaps overlaps{json.root().at("samples").string()};
  for (const Json& row : json.root().at("dialogues").items()) {
    const std::vector<Json> counts = row.items();
    size_t next = 0;
    for_each_count(overlaps.dialogues.emplace_back(), [&]<class T>(T& count) {
      if (next == counts.size()) row.refuse("has too few counts");
      count = static_cast<T>(counts[next++].real());
    });
  }
  return overlaps;
}

Resampled resample(const DialogueOverlaps& overlaps) {
  const int64_t size = std::ssize(overlaps.dialogues);
  Resampled scores;
  for (int draw = 0; draw <= kResamples; ++draw) {
    Random random(mix(draw, "bootstrap"));
    Overlap sum;
    for (int64_t index = 0; index < size; ++index)
      sum += overlaps.dialogues[draw == 0 ? index : random.below(size)];
    scores[kBleu4].push_back(sum.bleu.score());
    scores[kRougeL].push_back(sum.rouge());
    scores[kEntityF1].push_back(sum.entities.f1());
  }
  return scores;
}

Difference compare(std::span<const std::pair<const Resampled*, const Resampled*>> pairs, Tested score) {
  std::vector<double> differences(kResamples + 1);
  for (const auto& [ours, theirs] : pairs) {
    for (size_t draw = 0; draw < differences.size(); ++draw)
      differences[draw] +=
          ((*ours)[score][draw] - (*theirs)[score][draw]) / static_cast<double>(pairs.size());
  }
  const std::span draws = std::span(differences).subspan(1);
  std::ranges::sort(draws);
  const auto rarer_side = std::min(std::ranges::count_if(draws, [](double draw) { return draw <= 0; }),
                                   std::ranges::count_if(draws, [](double draw) { return draw >= 0; }));
  constexpr size_t kTail = kResamples / 40;
  // Adding one keeps p above zero, which a finite number of resamples cannot establish.
  return {differences.front(), draws[kTail], draws[kResamples - 1 - kTail],
          std::min(1.0, 2 * static_cast<double>(rarer_side + 1) / (kResamples + 1))};
}

}  // namespace polymath::sweep
