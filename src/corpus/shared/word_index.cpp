#include "corpus/shared/word_index.hpp"

#include <unicode/uchar.h>

#include <utility>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "corpus/count_of.hpp"

namespace polymath {

void WordIndex::add(int32_t item, std::string_view text, Tokenizer& tokenizer) {
  const std::string folded = fold_case(text);
  for (const auto [begin, end] : tokenizer.cut(text)) {
    size_t second = begin;
    if (!u_isalnum(next_character(folded, second)) || second == end) continue;
    entries_.push_back(
        {keys_.try_emplace(folded.substr(begin, end - begin), count_of(keys_)).first->second, item});
  }
}

void WordIndex::finish(int32_t items) { postings_ = {count_of(keys_), items, std::exchange(entries_, {})}; }

std::optional<int32_t> WordIndex::find(std::string_view folded) const {
  const auto found = keys_.find(folded);
  return found != keys_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace polymath
