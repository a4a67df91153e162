#include "decoding/search.hpp"

#include <utility>

#include "common/hash.hpp"
#include "decoding/consensus.hpp"
#include "models/model.hpp"

namespace polymath {
namespace {

constexpr float kForbidden = -std::numeric_limits<float>::infinity();

/// A hypothesis, in one row of the decoder.
struct Branch {
  int64_t sample;
  int64_t parent;    ///< its row in the step before
  int64_t draws;     ///< when sampling, how many draws share it
  uint64_t key = 0;  ///< a hash of its ids, which seeds its next draw
  Hypothesis hypothesis;
};

/// The unfinished hypotheses of a search, step by step. A sample's rows lie together.
class Frontier {
 public:
  Frontier(Decoder& decoder, int64_t samples, const SearchSettings& settings)
      : decoder_(decoder), special_(decoder.special_tokens()), settings_(settings) {
    for (int64_t sample = 0; sample < samples; ++sample) next_.push_back({sample, sample, settings.draws});
  }

  bool empty() const { return next_.empty(); }
  const std::vector<Branch>& rows() const { return rows_; }

  /// Makes the children of the last step the rows. Returns their constrained log-probabilities: [rows, ids].
  Tensor advance() {
    rows_ = std::exchange(next_, {});
    std::vector<int64_t> parents, ids;
    for (const Branch& row : rows_) {
      parents.push_back(row.parent);
      ids.push_back(row.hypothesis.ids.empty() ? special_.start : row.hypothesis.ids.back());
    }
    Tensor table = decoder_.advance(parents, ids).cpu().contiguous();
    for (int64_t row = 0; row < std::ssize(rows_); ++row)
      constrain(rows_[row].hypothesis.ids, ops::row_of(table, row));
    return table;
  }

  /// Returns the child of `row` by `id` if it is finished, and otherwise keeps it for the next step.
  std::optional<Hypothesis> extend(int64_t row, int64_t id, double score, int64_t draws = 0) {
    Hypothesis child = rows_[row].hypothesis;
    child.score = score;
    child.stopped = std::ranges::count(special_.stop, id) > 0;
    if (!child.stopped) {
      child.ids.push_back(id);
      child.tokens.push_back(decoder_.token(row, id));
    }
    if (child.stopped || std::ssize(child.ids) >= settings_.max_words) {
      decoder_.finish(row, child.tokens);
      return child;
    }
    next_.push_back({rows_[row].sample, row, draws, mix(rows_[row].key, id), std::move(child)});
    return std::nullopt;
  }

 private:
  void constrain(const std::vector<int64_t>& ids, std::span<float> next) const {
    for (const int64_t id : special_.banned) next[id] = kForbidden;
    if (special_.unknown && !settings_.allow_unknown) next[*special_.unknown] = kForbidden;
    for (const int64_t id : special_.stop) {
      if (std::ssize(ids) < settings_.min_words) next[id] = kForbidden;
    }
    if (settings_.repeat_penalty == 0) return;
    for (auto id = ids.begin(); id != ids.end(); ++id) {
      if (std::find(ids.begin(), id, *id) == id) next[*id] -= static_cast<float>(settings_.repeat_penalty);
    }
  }

  Decoder& decoder_;
  SpecialTokens special_;
  const SearchSettings& settings_;
  std::vector<Branch> rows_, next_;
};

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

std::vector<Hypothesis> beam_search(Decoder& decoder, int64_t samples, const SearchSettings& settings) {
  std::vector<Hypothesis> best(samples);
  std::vector<int64_t> finished(samples);
  for (Frontier frontier(decoder, samples, settings); !frontier.empty();) {
    const Tensor table = frontier.advance();
    const std::vector<Branch>& rows = frontier.rows();
    for (int64_t row = 0; row < std::ssize(rows);) {
      const int64_t sample = rows[row].sample;
      const auto length = static_cast<double>(rows[row].hypothesis.ids.size() + 1);
      TopK top(settings.beam - finished[sample]);
      for (; row < std::ssize(rows) && rows[row].sample == sample; ++row)
        top.offer(row, rows[row].hypothesis.score, ops::row_of(table, row));
      for (const Candidate& candidate : top.best()) {
        std::optional<Hypothesis> answer = frontier.extend(candidate.row, candidate.id, candidate.score);
        if (!answer) continue;
        if (settings.length_average) answer->score /= length;
        if (finished[sample] == 0 || answer->score > best[sample].score + kTie)
          best[sample] = std::move(*answer);
        ++finished[sample];
      }
    }
  }
  return best;
}

/// Systematic sampling: even steps of cumulative probability vary less than independent draws.
template <class Take>
void sample_systematically(int64_t draws, double offset, std::span<const float> probabilities, Take take) {
  double total = 0;
  for (const float probability : probabilities) total += probability;
  const double scale = static_cast<double>(draws) / total;
  double sum = 0;
  for (int64_t id = 0, given = 0; id < std::ssize(probabilities) && given < draws; ++id) {
    sum += probabilities[id];
    const auto reached = std::min(draws, static_cast<int64_t>(sum * scale + offset));
    if (reached > given) take(id, reached - std::exchange(given, reached));
  }
}

}  // namespace

std::vector<std::vector<SampledAnswer>> draw_answers(Decoder& decoder, int64_t samples,
                                                     const SearchSettings& settings) {
  std::vector<std::vector<SampledAnswer>> answers(samples);
  for (Frontier frontier(decoder, samples, settings); !frontier.empty();) {
    const Tensor tempered = (frontier.advance() / settings.temperature).softmax(1).nan_to_num_();
    for (int64_t row = 0; row < std::ssize(frontier.rows()); ++row) {
      const Branch& branch = frontier.rows()[row];
      const double offset = 0.001 + 0.998 * Random(branch.key).uniform();
      sample_systematically(branch.draws, offset, ops::row_of(tempered, row), [&](int64_t id, int64_t draws) {
        if (auto answer = frontier.extend(row, id, /*score=*/0, draws))
          answers[branch.sample].push_back({std::move(*answer), draws});
      });
    }
  }
  return answers;
}

std::vector<Hypothesis> search(Decoder& decoder, int64_t samples, const SearchSettings& settings) {
  if (settings.draws == 0 || settings.beam > 1) return beam_search(decoder, samples, settings);
  std::vector<Hypothesis> answers;
  for (const std::vector<SampledAnswer>& sampled : draw_answers(decoder, samples, settings))
    answers.push_back(sampled.empty() ? Hypothesis{} : consensus_of(sampled));
  return answers;
}

}  // namespace polymath
