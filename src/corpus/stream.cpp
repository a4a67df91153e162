#include "corpus/stream.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <deque>
#include <future>

#include "common/errors.hpp"
#include "common/hash.hpp"
#include "common/lines.hpp"
#include "common/machine.hpp"
#include "common/progress.hpp"
#include "common/text.hpp"
#include "corpus/encoder.hpp"
#include "corpus/jsonl.hpp"

namespace polymath {
namespace {

constexpr size_t kBlockBytes = 1U << 19U;
constexpr int64_t kMostWorkers = 8;  // beyond this, the one writer is the limit

struct Line {
  int64_t number;
  std::string text;
  EncodedDialogue dialogue;
  bool oracle = false;
};

std::vector<Line> read_block(LineReader& reader) {
  std::vector<Line> block;
  for (size_t bytes = 0; bytes < kBlockBytes;) {
    const auto text = reader.next();
    if (!text) break;
    block.push_back({reader.number(), std::string(*text)});
    bytes += text->size();
  }
  return block;
}

std::vector<Line> encode_block(std::vector<Line> block, const Path& path, TokenizerKind kind) {
  Tokenizer tokenizer(kind);
  for (Line& line : block) {
    const JsonDocument json(line.text, path.string(), line.number);
    const Dialogue dialogue = parse_dialogue(json.root());
    line.dialogue = encode(dialogue, tokenizer);
    line.oracle = dialogue.oracle;
  }
  return block;
}

}  // namespace

StreamSummary encode_file(const Path& path, TokenizerKind tokenizer,
                          const std::function<void(EncodedDialogue&)>& take) {
  LineReader reader(path);
  const auto bytes = static_cast<int64_t>(is_regular_file(path) ? file_size(path) : 0);
  Progress progress(path.filename().string(), "MiB", bytes >> 20U);
  StreamSummary summary;
  boost::unordered_flat_map<uint64_t, int64_t> line_of_id;
  std::deque<std::future<std::vector<Line>>> pending;

  const auto take_oldest = [&] {
    for (Line& line : pending.front().get()) {
      if (const auto [first, is_new] = line_of_id.try_emplace(mix(0, line.dialogue.id()), line.number);
          !is_new) {
        refuse("{}:{}: the id {} is repeated from line {}", path.string(), line.number,
               quote(line.dialogue.id()), first->second);
      }
      ++summary.dialogues;
      summary.samples += std::ssize(line.dialogue.samples);
      summary.without_samples += line.dialogue.samples.empty() ? 1 : 0;
      summary.oracle |= line.oracle;
      take(line.dialogue);
    }
    pending.pop_front();
    progress.update(reader.bytes_read() >> 20U);
  };
  for (auto block = read_block(reader); !block.empty(); block = read_block(reader)) {
    pending.push_back(std::async(std::launch::async, encode_block, std::move(block), path, tokenizer));
    if (std::ssize(pending) > std::min(usable_cores(), kMostWorkers)) take_oldest();
  }
  while (!pending.empty()) take_oldest();

  if (summary.dialogues == 0) refuse("{}: the split is empty", path.string());
  if (summary.samples == 0) {
    refuse("{}: the split is empty of samples: no dialogue has a system turn after another turn",
           path.string());
  }
  return summary;
}

}  // namespace polymath
