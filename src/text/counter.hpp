#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "text/vocabulary.hpp"

namespace polymath {

/// Counts words exactly in bounded memory: a corpus full of one-off names spills to temporary files.
class WordCounter {
 public:
  explicit WordCounter(size_t most_in_memory = 100'000);
  WordCounter(const WordCounter&) = delete;
  WordCounter& operator=(const WordCounter&) = delete;
  ~WordCounter();

  /// Dialogues are numbered from 1, and their words come together.
  void add(std::string_view word, int64_t dialogue);
  struct Counted {
    std::string word;
    int64_t uses;
    int64_t dialogues;
  };

  /// The most used first, with ties by spelling. Either call empties the counter.
  std::vector<Counted> commonest(int64_t most, int64_t least_dialogues);
  Vocabulary vocabulary(int64_t most, int64_t least_dialogues);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace polymath
