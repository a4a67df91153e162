#pragma once

#include <vector>

#include "models/weave/scene.hpp"

namespace polymath::weave {

/// How an entry stands to the answer so far: one bit each.
enum Flag : uint8_t {
  kSaid,
  kFollowsOne,  ///< it comes after the answer's last word in its own sequence
  kFollowsTwo,
  kFollowsFour,
  kAhead,    ///< it comes a little after the last phrase copied
  kSameRow,  ///< as the last value said
  kSameList,
  kNextInList,
  kSameColumn,
  kColumnSaid,
  kNextRow,
  kRowNamed,
  kRowAgrees,  ///< no row holds more of the values said
  kFlags
};

/// Follows an answer through its scene, word by word. Training and search both use it, so they cannot differ.
class Trail {
 public:
  static constexpr int64_t kClues = 4;

  explicit Trail(const Scene& scene);

  void say(int32_t choice);

  /// Of the last word.
  int32_t known_as() const { return known_as_; }
  bool is_value() const { return is_value_; }
  /// The entries that the last word most likely came from. For a plain word, the row being talked of.
  const std::vector<int32_t>& sources() const { return sources_; }

  Bag<kClues> clues() const;
  /// For each entry.
  void write_flags(std::span<int64_t> flags) const;

 private:
  int32_t nearness(const Scene::Cell& cell) const;
  void follow_cells(int32_t choice);
  void follow_tokens(int32_t choice);
  void fall_back_on_focus();

  const Scene* scene_;
  int32_t known_as_ = kBegin;
  bool is_value_ = false;
  std::vector<int32_t> sources_;
  std::vector<bool> said_;     ///< of each entry
  std::vector<uint8_t> runs_;  ///< of each token: how many of the answer's last words end there
  uint8_t longest_run_ = 0;
  int32_t phrase_end_ = Scene::kNone;
  std::vector<int32_t> anchors_;      ///< the cells of the last value said
  std::vector<int32_t> labels_said_;  ///< the column of each value said
  std::vector<int32_t> agreements_;   ///< of each row: how many of the values said it holds
};

}  // namespace polymath::weave
