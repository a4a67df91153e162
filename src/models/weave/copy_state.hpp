#pragma once

#include <vector>

#include "models/weave/encoder_input.hpp"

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

/// What an answer has copied so far, as features for the pointer. Training and search both use it, so they
/// cannot differ.
class CopyState {
 public:
  static constexpr int64_t kFeatures = 4;

  explicit CopyState(const EncoderInput& input);

  void append(int32_t output_id);

  /// Of the last word.
  int32_t embedded_as() const { return embedded_as_; }
  bool is_value() const { return is_value_; }
  /// The entries that the last word most likely came from. For a plain word, the row being talked of.
  const std::vector<int32_t>& sources() const { return sources_; }

  FeatureBag<kFeatures> features() const;
  /// For each entry.
  void write_flags(std::span<int64_t> flags) const;

 private:
  int32_t nearness(const EncoderInput::Cell& cell) const;
  void follow_cells(int32_t output_id);
  void follow_tokens(int32_t output_id);
  void fall_back_on_focus();

  const EncoderInput* input_;
  int32_t embedded_as_ = kBegin;
  bool is_value_ = false;
  std::vector<int32_t> sources_;
  std::vector<bool> said_;     ///< of each entry
  std::vector<uint8_t> runs_;  ///< of each token: how many of the answer's last words end there
  uint8_t longest_run_ = 0;
  int32_t phrase_end_ = EncoderInput::kNone;
  std::vector<int32_t> anchors_;      ///< the cells of the last value said
  std::vector<int32_t> labels_said_;  ///< the column of each value said
  std::vector<int32_t> agreements_;   ///< of each row: how many of the values said it holds
};

}  // namespace polymath::weave
