#include "models/lm/grammar.hpp"

#include <algorithm>
#include <limits>

namespace polymath::lm {

Grammar::Grammar(const Bpe& tokenizer, int32_t stop) : tokenizer_(tokenizer) {
  for (int32_t id = 0; id < tokenizer.size(); ++id) {
    const std::string& bytes = tokenizer.bytes_of(id);
    if (id != stop) (bytes.empty() ? added_ : sorted_).push_back(id);
    if (bytes.find_first_of({kOpen, kClose}) != std::string::npos) opening_.push_back(id);
  }
  std::ranges::sort(sorted_, {}, [&](int32_t id) -> const std::string& { return tokenizer.bytes_of(id); });
}

bool Grammar::advance(OpenKey& key, std::string_view bytes, const References& references) {
  for (const char byte : bytes) {
    if (byte == kClose) {
      if (!key || !references.resolve(*key)) return false;
      key.reset();
    } else if (key || byte == kOpen) {
      key = key ? *key + byte : "";
      if (!references.has_key_starting(*key)) return false;
    }
  }
  return true;
}

void Grammar::collect(std::span<const int32_t> tokens, size_t depth, const OpenKey& key,
                      const References& references, std::vector<int32_t>& allowed) const {
  while (!tokens.empty() && tokenizer_.bytes_of(tokens.front()).size() == depth) {
    allowed.push_back(tokens.front());
    tokens = tokens.subspan(1);
  }
  while (!tokens.empty()) {
    const char byte = tokenizer_.bytes_of(tokens.front())[depth];
    const auto end = std::ranges::partition_point(
        tokens, [&](int32_t id) { return tokenizer_.bytes_of(id)[depth] == byte; });
    if (OpenKey next = key; advance(next, {&byte, 1}, references))
      collect({tokens.begin(), end}, depth + 1, next, references, allowed);
    tokens = {end, tokens.end()};
  }
}

void Grammar::forbid(std::span<float> scores, const OpenKey& key, const References& references) const {
  constexpr float kNever = -std::numeric_limits<float>::infinity();
  if (key) {
    std::vector<int32_t> allowed;
    collect(sorted_, 0, key, references, allowed);
    std::vector<float> kept;
    kept.reserve(allowed.size());
    for (const int32_t id : allowed) kept.push_back(scores[id]);
    std::ranges::fill(scores, kNever);
    for (size_t index = 0; index < allowed.size(); ++index) scores[allowed[index]] = kept[index];
    return;
  }
  std::ranges::fill(scores.subspan(tokenizer_.size()), kNever);
  for (const int32_t id : added_) scores[id] = kNever;
  for (const int32_t id : opening_) {
    if (OpenKey next; !advance(next, tokenizer_.bytes_of(id), references)) scores[id] = kNever;
  }
}

}  // namespace polymath::lm
