#include "models/weave/trail.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace polymath::weave {
namespace {

constexpr uint8_t kLongestRun = 16;
constexpr int32_t kWordsAhead = 12;
constexpr size_t kMostAnchors = 16;

constexpr int64_t bit(Flag flag, bool set = true) { return set ? int64_t{1} << flag : 0; }

}  // namespace

Trail::Trail(const Scene& scene)
    : scene_(&scene), said_(scene.entries()), runs_(scene.tokens.size()), agreements_(scene.rows.size()) {
  // An answer begins as the earlier turns did.
  for (int32_t token = 0; token < scene.sequences.front().end; ++token)
    runs_[token] = scene.tokens[token].word == Scene::kNone ? 1 : 0;
  fall_back_on_focus();
}

void Trail::say(int32_t choice) {
  known_as_ = choice;
  sources_.clear();
  follow_cells(choice);
  follow_tokens(choice);
  fall_back_on_focus();
}

void Trail::fall_back_on_focus() {
  if (sources_.empty() && scene_->focus != Scene::kNone)
    sources_.push_back(static_cast<int32_t>(scene_->tokens.size()) + scene_->focus);
}

int32_t Trail::nearness(const Scene::Cell& cell) const {
  int32_t nearness = 3 * agreements_[cell.row];
  for (const int32_t anchor : anchors_) {
    const Scene::Cell& last = scene_->cells[anchor];
    if (last.row == cell.row)
      nearness = std::max(nearness, 3 * agreements_[cell.row] + (last.list == cell.list ? 2 : 1));
  }
  return nearness;
}

// Of the cells that spell a value, those that go on from the last value are the likeliest.
void Trail::follow_cells(int32_t choice) {
  const auto& cells = scene_->cells;
  const auto first = static_cast<int32_t>(scene_->tokens.size());
  std::vector<int32_t> spelling;
  for (int32_t index = 0; index < std::ssize(cells); ++index) {
    if (cells[index].choice == choice && cells[index].is_value) spelling.push_back(index);
  }
  is_value_ = !spelling.empty();
  if (!is_value_) return;
  known_as_ = cells[spelling.front()].known_as;

  std::vector<int32_t> nearest;
  int32_t best = 0;
  for (const int32_t index : spelling) {
    const int32_t own = nearness(cells[index]);
    if (own > best) nearest.clear();
    best = std::max(best, own);
    if (own == best && nearest.size() < kMostAnchors) nearest.push_back(index);
  }
  int32_t counted_row = Scene::kNone;
  for (const int32_t index : spelling) {
    if (!said_[first + index] && std::exchange(counted_row, cells[index].row) != cells[index].row)
      ++agreements_[counted_row];
    said_[first + index] = true;
  }
  anchors_ = std::move(nearest);
  labels_said_.push_back(cells[anchors_.front()].label);
  for (const int32_t anchor : anchors_) sources_.push_back(first + anchor);
}

// One value stands for another of its column, so that an earlier turn can be followed as a pattern.
void Trail::follow_tokens(int32_t choice) {
  const auto& tokens = scene_->tokens;
  const int32_t label = is_value_ ? scene_->cells[anchors_.front()].label : 0;
  longest_run_ = 0;
  for (const Span sequence : scene_->sequences) {
    for (int32_t index = sequence.end - 1; index >= sequence.begin; --index) {
      const bool same = tokens[index].choice == choice;
      const int32_t before = index > sequence.begin ? runs_[index - 1] : 0;
      const bool alike = same || (label != 0 && tokens[index].label == label);
      runs_[index] = alike ? std::min<int32_t>(before + 1, kLongestRun) : 0;
      longest_run_ = std::max(longest_run_, runs_[index]);
      if (!same) continue;
      said_[index] = true;
      known_as_ = tokens[index].known_as;
    }
  }
  if (longest_run_ < (known_as_ == kUnknown ? 1 : 2)) return;
  for (int32_t index = 0; index < std::ssize(tokens); ++index) {
    if (runs_[index] != longest_run_) continue;
    if (!is_value_) sources_.push_back(index);
    if (longest_run_ >= 3) phrase_end_ = index;
  }
}

Bag<Trail::kClues> Trail::clues() const {
  int32_t said = 0;
  int32_t left = 0;
  for (const int32_t anchor : anchors_) {
    const Span list = scene_->cells[anchor].list;
    const auto begin = said_.begin() + std::ssize(scene_->tokens) + list.begin;
    const auto count = static_cast<int32_t>(std::count(begin, begin + list.size(), true));
    said = std::max(said, count);
    left = std::max(left, list.size() - count);
  }
  Bag<kClues> clues;
  clues.add(Clue::kLastWord, is_value_ ? 1 : 0);
  clues.add(Clue::kRun, std::bit_width(longest_run_));
  clues.add(Clue::kListSaid, std::min(said, 6));
  clues.add(Clue::kListLeft, std::min(left, 4));
  return clues;
}

void Trail::write_flags(std::span<int64_t> flags) const {
  for (int32_t index = 0; index < scene_->entries(); ++index) flags[index] = bit(kSaid, said_[index]);
  for (const Span sequence : scene_->sequences) {
    for (int32_t index = sequence.begin + 1; index < sequence.end; ++index) {
      const uint8_t run = runs_[index - 1];
      const bool ahead =
          phrase_end_ >= sequence.begin && index > phrase_end_ && index <= phrase_end_ + kWordsAhead;
      flags[index] |= bit(kFollowsOne, run >= 1) | bit(kFollowsTwo, run >= 2) | bit(kFollowsFour, run >= 4) |
                      bit(kAhead, ahead);
    }
  }
  if (anchors_.empty()) return;

  const auto& cells = scene_->cells;
  const size_t first = scene_->tokens.size();
  const auto mark = [&](Span some, int64_t bits) {
    for (int32_t index = some.begin; index < some.end; ++index) flags[first + index] |= bits;
  };
  const int32_t most = std::ranges::max(agreements_);
  for (size_t row = 0; row < agreements_.size(); ++row) {
    const Span own = scene_->rows[row].cells;
    if (agreements_[row] > 0)
      mark(own, bit(kRowNamed, said_[first + own.begin]) | bit(kRowAgrees, agreements_[row] == most));
  }
  for (const int32_t anchor : anchors_) {
    const Scene::Cell& cell = cells[anchor];
    mark(scene_->rows[cell.row].cells, bit(kSameRow));
    if (cell.row + 1 < std::ssize(scene_->rows)) mark(scene_->rows[cell.row + 1].cells, bit(kNextRow));
    mark(cell.list, bit(kSameList));
    int32_t next = anchor + 1;
    while (next < cell.list.end && said_[first + next]) ++next;
    if (next < cell.list.end) mark({next, next + 1}, bit(kNextInList));
  }
  for (size_t index = 0; index < cells.size(); ++index) {
    const int32_t label = cells[index].label;
    flags[first + index] |= bit(kSameColumn, label == labels_said_.back()) |
                            bit(kColumnSaid, std::ranges::count(labels_said_, label) > 0);
  }
}

}  // namespace polymath::weave
