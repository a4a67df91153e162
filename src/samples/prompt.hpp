#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <string>

#include "samples/sample.hpp"

// A log's dialogues often open with a system prompt, and a chat with the trained model often does not.
namespace polymath {

/// Finds the system prompt that nearly all dialogues open with.
class UsualPrompt {
 public:
  void add(const EncodedDialogue& dialogue);
  /// Empty unless over three quarters of the dialogues have it, and at least `least_dialogues`.
  std::string text(int64_t least_dialogues) const;

 private:
  boost::unordered_flat_map<uint64_t, int64_t> counts_;  ///< by a prompt's hash
  std::string commonest_;
  int64_t most_ = 0;
  int64_t dialogues_ = 0;
};

/// Hides the opening prompt for a quarter of all keys, so that a model does not come to need it.
/// A response that takes a number or a name from the prompt keeps it.
void drop_prompt(Sample& sample, uint64_t key);

}  // namespace polymath
