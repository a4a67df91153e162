#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>

#include "common/errors.hpp"
#include "corpus/encoder.hpp"
#include "corpus/jsonl.hpp"

namespace polymath {

class Scratch {
 public:
  Scratch() {
    std::string pattern = (std::filesystem::temp_directory_path() / "polymath-XXXXXX").string();
    path_ = mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }
  Path write(const std::string& name, std::string_view text) const {
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

 private:
  Path path_;
};

/// The message with which the action refuses its input.
inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(it was not refused)";
}

inline Dialogue dialogue_of(std::string_view json) {
  const JsonDocument document(json, "test.jsonl", 1);
  return parse_dialogue(document.root());
}

inline std::shared_ptr<const EncodedDialogue> encoded(const Dialogue& dialogue,
                                                      TokenizerKind kind = TokenizerKind::kIcu) {
  Tokenizer tokenizer(kind);
  return std::make_shared<const EncodedDialogue>(encode(dialogue, tokenizer));
}

inline Sample sample_of(const std::shared_ptr<const EncodedDialogue>& dialogue, size_t index = 0,
                        int64_t number = 0) {
  return {dialogue, dialogue->samples.at(index), number};
}

}  // namespace polymath
