#include "decoding/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "decoding/consensus.hpp"
#include "models/model.hpp"

namespace polymath {
namespace {

constexpr float kForbidden = -std::numeric_limits<float>::infinity();

struct Candidate {
  double score;
  int64_t row;
  int64_t id;
};

/// The best few of the candidates offered.
class TopK {
 public:
  explicit TopK(int64_t size) : size_(size) {}

  void offer(int64_t row, double score_so_far, std::span<const float> log_probabilities) {
    for (int64_t id = 0; id < std::ssize(log_probabilities); ++id) {
      const double score = score_so_far + log_probabilities[id];
      if (!(score > threshold_)) continue;
      const auto worse =
          std::ranges::find_if(best_, [&](const Candidate& other) { return score > other.score + kTie; });
      best_.insert(worse, {score, row, id});
      if (std::ssize(best_) > size_) best_.pop_back();
      if (std::ssize(best_) == size_) threshold_ = best_.back().score + kTie;
    }
  }

  const std::vector<Candidate>& best() const { return best_; }

 private:
  int64_t size_;
  double threshold_ = kForbidden;
  std::vector<Candidate> best_;
};

class BeamSearch {
 public:
  BeamSearch(Decoder& decoder, int64_t samples, const SearchSettings& settings)
      : decoder_(decoder),
        special_(decoder.special_tokens()),
        settings_(settings),
        beams_(samples, Beam{settings.beam}) {
    for (int64_t sample = 0; sample < samples; ++sample) rows_.push_back({sample, sample, {}});
  }

  std::vector<Hypothesis> run() && {
    while (!rows_.empty()) step();
    std::vector<Hypothesis> answers;
    answers.reserve(beams_.size());
    for (Beam& beam : beams_) answers.push_back(std::move(beam.best).value_or(Hypothesis{}));
    return answers;
  }

 private:
  struct Beam {
    int64_t width;
    std::optional<Hypothesis> best;
  };
  /// A sample's rows lie together.
  struct Row {
    int64_t sample;
    int64_t parent;
    Hypothesis hypothesis;
  };

  void step() {
    std::vector<int64_t> parents;
    std::vector<int64_t> ids;
    for (const Row& row : rows_) {
      parents.push_back(row.parent);
      ids.push_back(row.hypothesis.last_id(special_));
    }
    const Tensor table = decoder_.advance(parents, ids).cpu().contiguous();
    const std::vector<Row> rows = std::exchange(rows_, {});
    for (int64_t row = 0; row < std::ssize(rows);) {
      const int64_t sample = rows[row].sample;
      TopK top(beams_[sample].width);
      for (; row < std::ssize(rows) && rows[row].sample == sample; ++row) {
        const std::span<float> next(ops::floats(table) + row * table.size(1), table.size(1));
        constrain(rows[row].hypothesis, special_, settings_, next);
        top.offer(row, rows[row].hypothesis.score, next);
      }
      for (const Candidate& candidate : top.best()) extend(rows[candidate.row], candidate);
    }
  }

  void extend(const Row& parent, const Candidate& candidate) {
    Hypothesis child = parent.hypothesis;
    child.score = candidate.score;
    const int64_t length = std::ssize(child.ids) + 1;
    child.extend(decoder_, special_, candidate.row, candidate.id);
    if (!child.is_finished(settings_)) {
      rows_.push_back({parent.sample, candidate.row, std::move(child)});
      return;
    }
    if (settings_.length_average) child.score /= static_cast<double>(length);
    Beam& beam = beams_[parent.sample];
    --beam.width;
    if (!beam.best || child.score > beam.best->score + kTie) beam.best = std::move(child);
  }

  Decoder& decoder_;
  SpecialTokens special_;
  const SearchSettings& settings_;
  std::vector<Beam> beams_;
  std::vector<Row> rows_;
};

}  // namespace

int64_t Hypothesis::last_id(const SpecialTokens& special) const {
  return ids.empty() ? special.start : ids.back();
}

void Hypothesis::extend(const Decoder& decoder, const SpecialTokens& special, int64_t row, int64_t id) {
  stopped = std::ranges::count(special.stop, id) > 0;
  if (stopped) return;
  ids.push_back(id);
  tokens.push_back(decoder.token(row, id));
}

void constrain(const Hypothesis& hypothesis, const SpecialTokens& special, const SearchSettings& settings,
               std::span<float> next) {
  for (const int64_t id : special.banned) next[id] = kForbidden;
  if (special.unknown && !settings.allow_unknown) next[*special.unknown] = kForbidden;
  for (const int64_t id : special.stop) {
    if (std::ssize(hypothesis.ids) < settings.min_words) next[id] = kForbidden;
  }
  if (settings.repeat_penalty == 0) return;
  for (auto id = hypothesis.ids.begin(); id != hypothesis.ids.end(); ++id) {
    if (std::find(hypothesis.ids.begin(), id, *id) == id)
      next[*id] -= static_cast<float>(settings.repeat_penalty);
  }
}

std::vector<Hypothesis> search(Decoder& decoder, int64_t samples, const SearchSettings& settings) {
  if (settings.draws == 0 || settings.beam > 1) return BeamSearch(decoder, samples, settings).run();
  std::vector<Hypothesis> answers;
  for (const std::vector<SampledAnswer>& sampled : draw_answers(decoder, samples, settings))
    answers.push_back(sampled.empty() ? Hypothesis{} : consensus_of(sampled));
  return answers;
}

}  // namespace polymath
