#include "models/pretraining.hpp"

#include <cmath>
#include <numeric>

#include "common/errors.hpp"
#include "common/hash.hpp"
#include "common/log.hpp"
#include "common/progress.hpp"
#include "text/word_vectors.hpp"

namespace polymath {
namespace {

constexpr float kMargin = 1;
constexpr float kRate = 0.01F;

float squared_length(std::span<const float> vector) {
  return std::transform_reduce(vector.begin(), vector.end(), vector.begin(), 0.0F);
}

/// Without this the margin could be met just by growing the norms.
void clip_to_unit_norm(std::span<float> vector) {
  const float shrink = 1 / std::sqrt(std::max(1.0F, squared_length(vector)));
  for (float& value : vector) value *= shrink;
}

}  // namespace

std::vector<TripleIds> collect_triples(const Dataset& dataset, std::span<const int64_t> samples,
                                       const Lexicon& lexicon) {
  std::vector<TripleIds> triples;
  if (lexicon.entities.words().empty()) return triples;
  Progress progress("reading triples", "dialogues", dataset.dialogues());
  size_t distinct = 1U << 16U;
  int32_t last = -1;
  for (const int64_t sample : samples) {
    const int32_t number = dataset.entries()[sample].dialogue;
    if (std::exchange(last, number) == number) continue;
    const auto dialogue = dataset.dialogue(number);
    const auto add = [&](const KnowledgeStore& store, std::span<const KnowledgeStore::Triple> some) {
      for (const auto& [head, relation, tail] : some) {
        const TripleIds ids = {lexicon.entities.id(store.strings[head]),
                               lexicon.relations.id(store.strings[relation]),
                               lexicon.entities.id(store.strings[tail])};
        if (std::ranges::count(ids, kUnknown) == 0) triples.push_back(ids);
      }
    };
    add(dialogue->knowledge, dialogue->knowledge.triples);
    for (const Hit& hit : dialogue->hits) {
      if (hit.scope == Hit::kShared && hit.is_triples())
        add(*dataset.shared(), slice(dataset.shared()->triples, hit.items));
    }
    // Dialogues repeat each other's triples; memory should follow the distinct ones.
    if (triples.size() > 2 * distinct) {
      sort_distinct(triples);
      distinct = std::max(distinct, triples.size());
    }
    progress.update(number);
  }
  sort_distinct(triples);
  return triples;
}

void train_transe(std::vector<TripleIds> triples, EmbeddingRows entities, EmbeddingRows relations,
                  int64_t epochs, uint64_t seed) {
  if (triples.empty()) return;
  const int64_t width = entities.width;
  const auto distance = [&](const TripleIds& triple, std::vector<float>& gap) {
    const auto head = entities[triple[0]], relation = relations[triple[1]], tail = entities[triple[2]];
    for (int64_t i = 0; i < width; ++i) gap[i] = head[i] + relation[i] - tail[i];
    return squared_length(gap);
  };
  const auto sgd_step = [&](const TripleIds& triple, const std::vector<float>& gap, float rate) {
    const auto head = entities[triple[0]], relation = relations[triple[1]], tail = entities[triple[2]];
    for (int64_t i = 0; i < width; ++i) {
      head[i] -= 2 * rate * gap[i];
      relation[i] -= 2 * rate * gap[i];
      tail[i] += 2 * rate * gap[i];
    }
    clip_to_unit_norm(head);
    clip_to_unit_norm(tail);
  };

  Random random(mix(seed, "transe"));
  Progress progress("TransE", "epochs", epochs);
  const int64_t real_entities = std::ssize(entities.values) / width - kSpecialWords;
  std::vector<float> true_gap(width);
  std::vector<float> false_gap(width);
  for (int64_t epoch = 0; epoch < epochs; ++epoch) {
    random.shuffle(triples);
    for (const TripleIds& triple : triples) {
      TripleIds corrupted = triple;
      const int64_t end = 2 * random.below(2);
      corrupted[end] = static_cast<int32_t>(kSpecialWords + random.below(real_entities));
      if (distance(triple, true_gap) + kMargin <= distance(corrupted, false_gap)) continue;
      sgd_step(triple, true_gap, kRate);
      sgd_step(corrupted, false_gap, -kRate);
    }
    progress.update(epoch + 1);
  }
  log::info("TransE trained on {} triples", triples.size());
}

void load_word_vectors(const Path& path, const Vocabulary& words, EmbeddingRows table) {
  int64_t found = 0;
  const auto wanted = [&](std::string_view word) { return words.id(word) != kUnknown; };
  read_word_vectors(path, wanted, [&](std::string_view word, std::span<const float> vector) {
    if (std::ssize(vector) != table.width) {
      refuse("{}: its vectors have {} numbers, and the model's words have {}", path.string(), vector.size(),
             table.width);
    }
    std::ranges::copy(vector, table[words.id(word)].begin());
    ++found;
  });
  if (found == 0) refuse("{}: has none of the vocabulary's words", path.string());
  log::info("{} has vectors for {} of the {} words", path.string(), found, words.words().size());
}

}  // namespace polymath
