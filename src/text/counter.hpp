#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "text/string_pool.hpp"
#include "text/vocabulary.hpp"

namespace polymath {

/// Counts words exactly in bounded memory: a corpus full of one-off names spills to temporary files.
class WordCounter {
 public:
  explicit WordCounter(size_t most_in_memory = 100'000) : most_in_memory_(most_in_memory) {}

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
  struct Count {
    int64_t uses = 0, dialogues = 0, last_dialogue = 0;
  };

  void spill();
  void read_back(FILE* partition);

  size_t most_in_memory_;
  int64_t dialogue_ = 0;
  boost::unordered_flat_map<std::string, Count, StringHash, std::equal_to<>> counts_;
  std::vector<std::unique_ptr<FILE, int (*)(FILE*)>> partitions_;  ///< by the words' hash; none until a spill
};

}  // namespace polymath
