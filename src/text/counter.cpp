#include "text/counter.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "common/errors.hpp"
#include "common/hash.hpp"
#include "text/string_pool.hpp"

namespace polymath {
namespace {

constexpr size_t kPartitions = 64;

struct Count {
  int64_t uses = 0;
  int64_t dialogues = 0;
};

/// The counts of the words with one hash, in no order and with repeats.
class Partition {
 public:
  void write(const std::string& word, const Count& count) {
    if (!file_) file_.reset(std::tmpfile());
    const Header header{count, word.size()};
    check(file_ && std::fwrite(&header, sizeof header, 1, file_.get()) == 1 &&
          std::fwrite(word.data(), 1, word.size(), file_.get()) == word.size());
  }

  template <class Take>
  void drain(Take take) {
    if (!file_) return;
    check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    for (Header header{}; std::fread(&header, sizeof header, 1, file_.get()) == 1;) {
      std::string word(header.length, '\0');
      check(std::fread(word.data(), 1, word.size(), file_.get()) == word.size());
      take(word, header.count);
    }
    check(std::ferror(file_.get()) == 0);
    file_.reset();
  }

 private:
  struct Header {
    Count count;
    size_t length;
  };

  static void check(bool succeeded) {
    if (!succeeded) fail("cannot keep word counts in a temporary file: {}", std::strerror(errno));
  }

  struct Close {
    void operator()(FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<FILE, Close> file_;
};

}  // namespace

struct WordCounter::State {
  struct Entry : Count {
    int64_t last_dialogue = 0;
  };

  size_t most_in_memory = 0;
  int64_t dialogue = 0;
  bool spilled = false;
  boost::unordered_flat_map<std::string, Entry, StringHash, std::equal_to<>> counts;
  std::array<Partition, kPartitions> partitions;

  void spill() {
    for (const auto& [word, count] : counts) partitions[mix(0, word) % kPartitions].write(word, count);
    counts.clear();
    spilled = true;
  }
};

WordCounter::WordCounter(size_t most_in_memory) : state_(new State{most_in_memory}) {}

WordCounter::~WordCounter() = default;

void WordCounter::add(std::string_view word, int64_t dialogue) {
  State& state = *state_;
  // Only between dialogues, or one would be counted twice.
  if (std::exchange(state.dialogue, dialogue) != dialogue && state.counts.size() > state.most_in_memory)
    state.spill();
  auto found = state.counts.find(word);
  State::Entry& entry = found != state.counts.end() ? found->second : state.counts[std::string(word)];
  ++entry.uses;
  if (std::exchange(entry.last_dialogue, dialogue) != dialogue) ++entry.dialogues;
}

std::vector<WordCounter::Counted> WordCounter::commonest(int64_t most, int64_t least_dialogues) {
  State& state = *state_;
  if (state.spilled) state.spill();
  std::vector<Counted> best;
  for (Partition& partition : state.partitions) {
    partition.drain([&](const std::string& word, const Count& count) {
      Count& total = state.counts[word];
      total.uses += count.uses;
      total.dialogues += count.dialogues;
    });
    if (state.counts.empty()) continue;
    for (const auto& [word, count] : state.counts) {
      if (count.dialogues >= least_dialogues) best.push_back({word, count.uses, count.dialogues});
    }
    state.counts.clear();
    std::ranges::sort(best, {},
                      [](const Counted& one) { return std::pair(-one.uses, std::string_view(one.word)); });
    best.resize(std::min(std::ssize(best), most));
  }
  return best;
}

Vocabulary WordCounter::vocabulary(int64_t most, int64_t least_dialogues) {
  std::vector<std::string> words;
  for (Counted& one : commonest(most, least_dialogues)) words.push_back(std::move(one.word));
  return Vocabulary(std::move(words));
}

}  // namespace polymath
