#include "models/weave/copy_state.hpp"

#include <bit>

namespace polymath::weave {
namespace {

constexpr uint8_t kLongestRun = 16;
constexpr int32_t kWordsAhead = 12;
constexpr size_t kMostAnchors = 16;

constexpr int64_t bit(Flag flag, bool set = true) { return set ? int64_t{1} << flag : 0; }

}  // namespace

CopyState::CopyState(const EncoderInput& input)
    : input_(&input), emitted_(input.entries()), runs_(input.tokens.size()), agreements_(input.rows.size()) {
  // An answer begins as the earlier turns did.
  for (int32_t token = 0; token < input.sequences.front().end; ++token)
    runs_[token] = input.tokens[token].word == EncoderInput::kNone ? 1 : 0;
  default_to_focus();
}

void CopyState::append(int32_t output_id) {
  embedded_as_ = output_id;
  sources_.clear();
  match_cells(output_id);
  match_tokens(output_id);
  default_to_focus();
}

void CopyState::default_to_focus() {
  if (sources_.empty() && input_->focus != EncoderInput::kNone)
    sources_.push_back(count_of(input_->tokens) + input_->focus);
}

int32_t CopyState::affinity(const EncoderInput::Cell& cell) const {
  int32_t bonus = 0;
  for (const int32_t anchor : anchors_) {
    const EncoderInput::Cell& last = input_->cells[anchor];
    if (last.row == cell.row) bonus = std::max(bonus, last.list == cell.list ? 2 : 1);
  }
  return 3 * agreements_[cell.row] + bonus;
}

// Of the cells that spell a value, those that continue from the last value are the likeliest.
void CopyState::match_cells(int32_t output_id) {
  const auto& cells = input_->cells;
  const auto first = count_of(input_->tokens);
  std::vector<int32_t> spelling;
  for (int32_t index = 0; index < std::ssize(cells); ++index) {
    if (cells[index].output_id == output_id && cells[index].is_value) spelling.push_back(index);
  }
  is_value_ = !spelling.empty();
  if (!is_value_) return;
  embedded_as_ = cells[spelling.front()].embedded_as;

  std::vector<int32_t> nearest;
  int32_t best = 0;
  for (const int32_t index : spelling) {
    const int32_t own = affinity(cells[index]);
    if (own > best) nearest.clear();
    best = std::max(best, own);
    if (own == best && nearest.size() < kMostAnchors) nearest.push_back(index);
  }
  int32_t counted_row = EncoderInput::kNone;
  for (const int32_t index : spelling) {
    if (!emitted_[first + index] && std::exchange(counted_row, cells[index].row) != cells[index].row)
      ++agreements_[counted_row];
    emitted_[first + index] = true;
  }
  anchors_ = std::move(nearest);
  emitted_labels_.push_back(cells[anchors_.front()].label);
  for (const int32_t anchor : anchors_) sources_.push_back(first + anchor);
}

// One value stands for another of its column, so that an earlier turn can be followed as a pattern.
void CopyState::match_tokens(int32_t output_id) {
  const auto& tokens = input_->tokens;
  const int32_t label = is_value_ ? input_->cells[anchors_.front()].label : 0;
  longest_run_ = 0;
  for (const Span sequence : input_->sequences) {
    for (int32_t index = sequence.end - 1; index >= sequence.begin; --index) {
      const bool same = tokens[index].output_id == output_id;
      const int32_t before = index > sequence.begin ? runs_[index - 1] : 0;
      const bool alike = same || (label != 0 && tokens[index].label == label);
      runs_[index] = alike ? std::min<int32_t>(before + 1, kLongestRun) : 0;
      longest_run_ = std::max(longest_run_, runs_[index]);
      if (!same) continue;
      emitted_[index] = true;
      embedded_as_ = tokens[index].embedded_as;
    }
  }
  if (longest_run_ < (embedded_as_ == kUnknown ? 1 : 2)) return;
  for (int32_t index = 0; index < std::ssize(tokens); ++index) {
    if (runs_[index] != longest_run_) continue;
    if (!is_value_) sources_.push_back(index);
    if (longest_run_ >= 3) phrase_end_ = index;
  }
}

FeatureBag<CopyState::kFeatures> CopyState::features() const {
  int32_t emitted = 0, left = 0;
  for (const int32_t anchor : anchors_) {
    const Span list = input_->cells[anchor].list;
    const auto begin = emitted_.begin() + std::ssize(input_->tokens) + list.begin;
    const auto count = static_cast<int32_t>(std::count(begin, begin + list.size(), true));
    emitted = std::max(emitted, count);
    left = std::max(left, list.size() - count);
  }
  FeatureBag<kFeatures> features;
  features.add(Feature::kLastWord, is_value_ ? 1 : 0);
  features.add(Feature::kRun, std::bit_width(longest_run_));
  features.add(Feature::kListEmitted, std::min(emitted, 6));
  features.add(Feature::kListLeft, std::min(left, 4));
  return features;
}

void CopyState::write_flags(std::span<int64_t> flags) const {
  for (int32_t index = 0; index < input_->entries(); ++index) flags[index] = bit(kEmitted, emitted_[index]);
  for (const Span sequence : input_->sequences) {
    for (int32_t index = sequence.begin + 1; index < sequence.end; ++index) {
      const uint8_t run = runs_[index - 1];
      const bool ahead =
          phrase_end_ >= sequence.begin && index > phrase_end_ && index <= phrase_end_ + kWordsAhead;
      flags[index] |= bit(kFollowsOne, run >= 1) | bit(kFollowsTwo, run >= 2) | bit(kFollowsFour, run >= 4) |
                      bit(kAhead, ahead);
    }
  }
  if (anchors_.empty()) return;

  const auto& cells = input_->cells;
  const size_t first = input_->tokens.size();
  const auto mark = [&](Span some, int64_t bits) {
    for (int32_t index = some.begin; index < some.end; ++index) flags[first + index] |= bits;
  };
  const int32_t most = std::ranges::max(agreements_);
  for (size_t row = 0; row < agreements_.size(); ++row) {
    const Span own = input_->rows[row].cells;
    if (agreements_[row] > 0)
      mark(own, bit(kRowNamed, emitted_[first + own.begin]) | bit(kRowAgrees, agreements_[row] == most));
  }
  for (const int32_t anchor : anchors_) {
    const EncoderInput::Cell& cell = cells[anchor];
    mark(input_->rows[cell.row].cells, bit(kSameRow));
    if (cell.row + 1 < std::ssize(input_->rows)) mark(input_->rows[cell.row + 1].cells, bit(kNextRow));
    mark(cell.list, bit(kSameList));
    int32_t next = anchor + 1;
    while (next < cell.list.end && emitted_[first + next]) ++next;
    if (next < cell.list.end) mark({next, next + 1}, bit(kNextInList));
  }
  for (size_t index = 0; index < cells.size(); ++index) {
    const int32_t label = cells[index].label;
    flags[first + index] |= bit(kSameColumn, label == emitted_labels_.back()) |
                            bit(kColumnEmitted, std::ranges::count(emitted_labels_, label) > 0);
  }
}

}  // namespace polymath::weave
