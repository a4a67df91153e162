#include "text/counter.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include "common/errors.hpp"
#include "common/hash.hpp"

namespace polymath {
namespace {

constexpr size_t kPartitions = 64;

void check_file(bool succeeded) {
  if (!succeeded) fail("cannot keep word counts in a temporary file: {}", std::strerror(errno));
}

}  // namespace

void WordCounter::add(std::string_view word, int64_t dialogue) {
  // Only between dialogues, or one would be counted twice.
  if (std::exchange(dialogue_, dialogue) != dialogue && counts_.size() > most_in_memory_) spill();
  const auto found = counts_.find(word);
  Count& count = found != counts_.end() ? found->second : counts_[std::string(word)];
  ++count.uses;
  if (std::exchange(count.last_dialogue, dialogue) != dialogue) ++count.dialogues;
}

// A record is a word's uses, dialogues and length, and then its bytes.
void WordCounter::spill() {
  while (partitions_.size() < kPartitions)
    check_file(partitions_.emplace_back(std::tmpfile(), std::fclose) != nullptr);
  for (const auto& [word, count] : counts_) {
    FILE* file = partitions_[mix(0, word) % kPartitions].get();
    const std::array<int64_t, 3> header = {count.uses, count.dialogues, std::ssize(word)};
    check_file(std::fwrite(&header, sizeof header, 1, file) == 1 &&
               std::fwrite(word.data(), 1, word.size(), file) == word.size());
  }
  counts_.clear();
}

void WordCounter::read_back(FILE* partition) {
  check_file(std::fseek(partition, 0, SEEK_SET) == 0);
  for (std::array<int64_t, 3> header{}; std::fread(&header, sizeof header, 1, partition) == 1;) {
    const auto [uses, dialogues, length] = header;
    std::string word(length, '\0');
    check_file(std::fread(word.data(), 1, word.size(), partition) == word.size());
    Count& total = counts_[word];
    total.uses += uses;
    total.dialogues += dialogues;
  }
  check_file(std::ferror(partition) == 0);
}

std::vector<WordCounter::Counted> WordCounter::commonest(int64_t most, int64_t least_dialogues) {
  if (!partitions_.empty()) spill();
  std::vector<Counted> best;
  const auto keep_best = [&] {
    for (const auto& [word, count] : counts_) {
      if (count.dialogues >= least_dialogues) best.push_back({word, count.uses, count.dialogues});
    }
    counts_.clear();
    std::ranges::sort(best, {},
                      [](const Counted& one) { return std::pair(-one.uses, std::string_view(one.word)); });
    best.resize(std::min(std::ssize(best), most));
  };
  keep_best();
  for (const auto& partition : std::exchange(partitions_, {})) {
    read_back(partition.get());
    keep_best();
  }
  return best;
}

Vocabulary WordCounter::vocabulary(int64_t most, int64_t least_dialogues) {
  std::vector<std::string> words;
  for (Counted& one : commonest(most, least_dialogues)) words.push_back(std::move(one.word));
  return Vocabulary(std::move(words));
}

}  // namespace polymath
