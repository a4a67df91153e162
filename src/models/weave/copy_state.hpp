#pragma once

#include <vector>

#include "models/weave/encoder_input.hpp"

namespace polymath::weave {

/// How an entry relates to the answer so far: one bit each.
enum Flag : uint8_t {
  kEmitted,
  kFollowsOne,  ///< it comes after the answer's last word in its own sequence
  kFollowsTwo,
  kFollowsFour,
  kAhead,    ///< it comes a little after the last phrase copied
  kSameRow,  ///< as the last value emitted
  kSameList,
  kNextInList,
  kSameColumn,
  kColumnEmitted,
  kNextRow,
  kRowNamed,
  kRowAgrees,  ///< no row holds more of the values emitted
  kFlags
};

/// What an answer has copied so far, as features for the pointer. Training and search share it.
class CopyState {
 public:
  static constexpr int64_t kFeatures = 4;

  explicit CopyState(const EncoderInput& input);

  void append(int32_t output_id);

  /// The last word's embedding id.
  int32_t embedded_as() const { return embedded_as_; }
  bool is_value() const { return is_value_; }
  /// The entries that the last word most likely came from. For a plain word, the row in focus.
  const std::vector<int32_t>& sources() const { return sources_; }

  FeatureBag<kFeatures> features() const;
  /// Writes a bitset of Flag for each entry.
  void write_flags(std::span<int64_t> flags) const;

 private:
  int32_t affinity(const EncoderInput::Cell& cell) const;
  void match_cells(int32_t output_id);
  void match_tokens(int32_t output_id);
  void default_to_focus();

  const EncoderInput* input_;
  int32_t embedded_as_ = kBegin;
  bool is_value_ = false;
  std::vector<int32_t> sources_;
  std::vector<bool> emitted_;  ///< of each entry
  std::vector<uint8_t> runs_;  ///< of each token: how many of the answer's last words end there
  uint8_t longest_run_ = 0;
  int32_t phrase_end_ = EncoderInput::kNone;
  std::vector<int32_t> anchors_;         ///< the cells of the last value emitted
  std::vector<int32_t> emitted_labels_;  ///< the column of each value emitted
  std::vector<int32_t> agreements_;      ///< of each row: how many of the values emitted it holds
};

}  // namespace polymath::weave
