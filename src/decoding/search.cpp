#include "decoding/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "corpus/vocabulary.hpp"
#include "decoding/consensus.hpp"
#include "models/model.hpp"

namespace polymath {
namespace {

constexpr float kForbidden = -std::numeric_limits<float>::infinity();

struct Candidate {
  double score;
  int64_t row;
  int64_t word;
};

/// The best few of the candidates offered.
class Shortlist {
 public:
  explicit Shortlist(int64_t size) : size_(size) {}

  void offer(int64_t row, double score_so_far, std::span<const float> log_probabilities) {
    for (int64_t word = 0; word < std::ssize(log_probabilities); ++word) {
      const double score = score_so_far + log_probabilities[word];
      if (!(score > bar_)) continue;
      const auto worse =
          std::ranges::find_if(best_, [&](const Candidate& other) { return score > other.score + kTie; });
      best_.insert(worse, {score, row, word});
      if (std::ssize(best_) > size_) best_.pop_back();
      if (std::ssize(best_) == size_) bar_ = best_.back().score + kTie;
    }
  }

  const std::vector<Candidate>& best() const { return best_; }

 private:
  int64_t size_;
  double bar_ = kForbidden;
  std::vector<Candidate> best_;
};

class BeamSearch {
 public:
  BeamSearch(Decoder& decoder, int64_t samples, const SearchSettings& settings)
      : decoder_(decoder), settings_(settings), beams_(samples, Beam{settings.beam}) {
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
    std::vector<int64_t> words;
    for (const Row& row : rows_) {
      parents.push_back(row.parent);
      words.push_back(row.hypothesis.last_word());
    }
    const Tensor table = decoder_.advance(parents, words).cpu().contiguous();
    const std::vector<Row> rows = std::exchange(rows_, {});
    for (int64_t row = 0; row < std::ssize(rows);) {
      const int64_t sample = rows[row].sample;
      Shortlist shortlist(beams_[sample].width);
      for (; row < std::ssize(rows) && rows[row].sample == sample; ++row) {
        const std::span<float> next(ops::floats(table) + row * table.size(1), table.size(1));
        constrain(rows[row].hypothesis, settings_, next);
        shortlist.offer(row, rows[row].hypothesis.score, next);
      }
      for (const Candidate& candidate : shortlist.best()) extend(rows[candidate.row], candidate);
    }
  }

  void extend(const Row& parent, const Candidate& candidate) {
    Hypothesis child = parent.hypothesis;
    child.score = candidate.score;
    const int64_t length = std::ssize(child.words) + 1;
    if (candidate.word != kEnd) {
      child.words.push_back(candidate.word);
      child.said.push_back(decoder_.say(candidate.row, candidate.word));
      if (length < settings_.max_words) {
        rows_.push_back({parent.sample, candidate.row, std::move(child)});
        return;
      }
    }
    if (settings_.length_average) child.score /= static_cast<double>(length);
    Beam& beam = beams_[parent.sample];
    --beam.width;
    if (!beam.best || child.score > beam.best->score + kTie) beam.best = std::move(child);
  }

  Decoder& decoder_;
  const SearchSettings& settings_;
  std::vector<Beam> beams_;
  std::vector<Row> rows_;
};

}  // namespace

int64_t Hypothesis::last_word() const { return words.empty() ? int64_t{kBegin} : words.back(); }

void SearchSettings::declare(Settings& settings) {
  settings.add("search.beam", beam).within(1, 1000).may_change_on_resume();
  settings.add("search.draws", draws).within(0, 1000).may_change_on_resume();
  settings.add("search.temperature", temperature).within(0.01, 100).may_change_on_resume();
  settings.add("search.max_words", max_words).within(1, 4096).may_change_on_resume();
  settings.add("search.min_words", min_words).within(0, 4096).may_change_on_resume();
  settings.add("search.repeat_penalty", repeat_penalty).within(0, 1e9).may_change_on_resume();
  settings.add("search.length_average", length_average).may_change_on_resume();
  settings.add("search.allow_unknown", allow_unknown).may_change_on_resume();
  settings.add("search.batch", batch).within(1, 65'536).may_change_on_resume();
}

void constrain(const Hypothesis& hypothesis, const SearchSettings& settings, std::span<float> next) {
  next[kPad] = next[kBegin] = kForbidden;
  if (!settings.allow_unknown) next[kUnknown] = kForbidden;
  if (std::ssize(hypothesis.words) < settings.min_words) next[kEnd] = kForbidden;
  if (settings.repeat_penalty == 0) return;
  for (auto word = hypothesis.words.begin(); word != hypothesis.words.end(); ++word) {
    if (std::find(hypothesis.words.begin(), word, *word) == word)
      next[*word] -= static_cast<float>(settings.repeat_penalty);
  }
}

std::vector<Hypothesis> search(Decoder& decoder, int64_t samples, const SearchSettings& settings) {
  if (settings.draws == 0 || settings.beam > 1) return BeamSearch(decoder, samples, settings).run();
  std::vector<Hypothesis> answers;
  for (const std::vector<Drawn>& drawn : draw_answers(decoder, samples, settings))
    answers.push_back(drawn.empty() ? Hypothesis{} : consensus_of(drawn));
  return answers;
}

}  // namespace polymath
