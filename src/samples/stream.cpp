#include "samples/stream.hpp"

#include <future>
#include <set>

#include "common/errors.hpp"
#include "common/machine.hpp"
#include "common/progress.hpp"

namespace polymath {
namespace {

/// An entity that is no value may be a run of tokens, with or without spaces.
bool has_run(std::string_view text, std::span<const Span> tokens, std::string_view entity) {
  for (size_t first = 0; first < tokens.size(); ++first) {
    std::string_view rest = entity;
    for (size_t at = first; at < tokens.size() && rest.starts_with(slice(text, tokens[at])); ++at) {
      rest = trim(rest.substr(tokens[at].size()));
      if (rest.empty()) return true;
    }
  }
  return false;
}

bool holds(const KnowledgeStore& store, const Hit& hit, std::string_view entity) {
  const auto is_it = [&](StringId id) { return store.strings[id] == entity; };
  const auto any_of = [&](const auto& items, auto test) {
    return std::ranges::any_of(slice(items, hit.items), test);
  };
  const auto is_in = [&](StringId text, Span tokens) {
    return has_run(store.strings[text], slice(store.tokens, tokens), entity);
  };
  if (hit.kind == Hit::kTables) return false;
  if (hit.kind == Hit::kCells)
    return any_of(store.cells, [&](const auto& cell) { return is_it(cell.value); });
  if (hit.kind == Hit::kPassages)
    return any_of(store.passages, [&](const auto& passage) { return is_in(passage.text, passage.tokens); });
  if (hit.kind == Hit::kFields)
    return any_of(store.fields, [&](const auto& field) { return is_in(field.value, field.tokens); });
  return any_of(store.triples, [&](const auto& triple) { return is_it(triple.head) || is_it(triple.tail); });
}

constexpr size_t kBlockBytes = 1U << 19U;
constexpr int64_t kMostWorkers = 8;  // beyond this, the one writer is the limit

struct Line {
  DialogueLine source;
  EncodedDialogue dialogue;
  Coverage coverage;
  bool oracle = false;
};

std::vector<Line> read_block(DialogueReader& reader) {
  std::vector<Line> block;
  for (size_t bytes = 0; bytes < kBlockBytes;) {
    auto line = reader.next();
    if (!line) break;
    bytes += line->text.size();
    block.push_back({std::move(*line)});
  }
  return block;
}

std::vector<Line> encode_block(std::vector<Line> block, const Encoding& encoding) {
  Tokenizer tokenizer(encoding.tokenizer);
  for (Line& line : block) {
    const Dialogue dialogue = line.source.parse();
    line.dialogue = encode(dialogue, encoding, tokenizer);
    line.dialogue.file = line.source.file->string();
    line.dialogue.line = line.source.number;
    line.coverage = Coverage::of(line.dialogue, encoding);
    line.oracle = dialogue.oracle;
  }
  return block;
}

}  // namespace

Coverage Coverage::of(const EncodedDialogue& dialogue, const Encoding& encoding) {
  const KnowledgeStore& own = dialogue.knowledge;
  boost::unordered_flat_set<std::string_view> own_ends;
  for (const auto& triple : own.triples)
    own_ends.insert({own.strings[triple.head], own.strings[triple.tail]});
  const auto is_end = [&](std::string_view word) {
    return own_ends.contains(word) ||
           (encoding.shared && encoding.shared->index.use_of(word) == KnowledgeIndex::kTripleEnd);
  };

  Coverage coverage;
  for (const auto& retrieval : dialogue.retrievals) {
    const auto& turn = dialogue.turns[retrieval.turn];
    std::set<std::string_view> gold;
    for (const StringId entity : slice(dialogue.entities, turn.entities))
      gold.insert(dialogue.strings[entity]);
    for (const auto& token : slice(dialogue.tokens, turn.labelled != 0 ? Span() : turn.tokens)) {
      if (token.is_value != 0 || is_end(dialogue.spelling(turn, token)))
        gold.insert(dialogue.spelling(turn, token));
    }
    coverage.entities += std::ssize(gold);
    dialogue.for_each_hit(
        retrieval, encoding.shared_store(), [&](const KnowledgeStore& store, const Hit& hit) {
          coverage.found += static_cast<int64_t>(
              std::erase_if(gold, [&](std::string_view entity) { return holds(store, hit, entity); }));
        });
  }
  return coverage;
}

StreamSummary encode_file(const DialogueFiles& files, const Encoding& encoding,
                          const std::function<void(EncodedDialogue&)>& take) {
  DialogueReader reader(files);
  Progress progress(files.name(), "MiB", files.bytes() >> 20U);
  StreamSummary summary;
  UniqueIds ids;
  std::deque<std::future<std::vector<Line>>> pending;

  const auto take_oldest = [&] {
    for (Line& line : pending.front().get()) {
      ids.add(line.dialogue.id(), line.source);
      ++summary.dialogues;
      summary.samples += std::ssize(line.dialogue.retrievals);
      summary.without_samples += line.dialogue.retrievals.empty() ? 1 : 0;
      summary.oracle |= line.oracle;
      summary.coverage.entities += line.coverage.entities;
      summary.coverage.found += line.coverage.found;
      take(line.dialogue);
    }
    pending.pop_front();
    progress.update(reader.bytes_read() >> 20U);
  };
  for (auto block = read_block(reader); !block.empty(); block = read_block(reader)) {
    pending.push_back(std::async(std::launch::async, encode_block, std::move(block), std::cref(encoding)));
    if (std::ssize(pending) > std::min(usable_cores(), kMostWorkers)) take_oldest();
  }
  while (!pending.empty()) take_oldest();

  if (summary.dialogues == 0) refuse("{}: the split is empty", files.name());
  if (summary.samples == 0) {
    refuse("{}: the split is empty of samples: no dialogue has a system or assistant turn after another turn",
           files.name());
  }
  return summary;
}

}  // namespace polymath
