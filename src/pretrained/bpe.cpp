#include "pretrained/bpe.hpp"

#include <array>
#include <queue>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"

namespace polymath {
namespace {

/// The file spells a printable byte as itself, and the others as the characters from U+0100 on.
std::optional<std::string> bytes_spelled(std::string_view spelling) {
  static const std::vector<int> kBytes = [] {
    std::vector<int> bytes(256, -1);
    for (int byte = 0; byte < 256; ++byte) {
      const bool is_printable = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
      (is_printable ? bytes[byte] : bytes.emplace_back()) = byte;
    }
    return bytes;
  }();
  std::string bytes;
  for (size_t offset = 0; offset < spelling.size();) {
    const int32_t character = next_character(spelling, offset);
    if (character < 0 || character >= std::ssize(kBytes) || kBytes[character] < 0) return std::nullopt;
    bytes += static_cast<char>(kBytes[character]);
  }
  return bytes;
}

int32_t id_in(const Json& json) {
  constexpr int64_t kMostTokens = 1 << 22;
  if (json.integer() < 0 || json.integer() >= kMostTokens) json.refuse("is no token's id");
  return static_cast<int32_t>(json.integer());
}

/// A token of a word that is being merged. One that has joined its left neighbour has no id.
struct Symbol {
  static constexpr int32_t kGone = -1;

  int32_t id;
  int32_t previous;
  int32_t next;
  size_t end;
};

}  // namespace

Bpe::Bpe(const Json& tokenizer) : pre_tokenizer_(tokenizer) {
  const Json model = tokenizer.at("model");
  if (const auto type = model.find("type"); type && type->string() != "BPE")
    type->refuse(fmt::format("{} is not supported, but only BPE", quote(type->string())));
  for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (const auto affix = model.find(key); affix && !affix->string().empty())
      affix->refuse("is not supported");
  }
  const auto ignores_merges = model.find("ignore_merges");
  takes_whole_words_ = ignores_merges && ignores_merges->boolean();

  const auto spelling_at = [&](int32_t id) -> std::string& {
    if (id >= size()) spellings_.resize(id + 1);
    return spellings_[id];
  };
  for (const Json& token : model.at("vocab").members())
    spelling_at(id_in(token)) = bytes_spelled(token.key()).value_or("");
  for (const Json& token : tokenizer.at("added_tokens").items()) {
    added_[id_in(token.at("id"))] = token.at("content").string();
    spelling_at(id_in(token.at("id"))).clear();
  }
  for (int32_t id = 0; id < size(); ++id) {
    if (!spellings_[id].empty()) ids_[spellings_[id]] = id;
  }
  read_merges(model.at("merges"));
}

void Bpe::read_merges(const Json& merges) {
  for (int32_t rank = 0; const Json& merge : merges.items()) {
    std::vector<std::string_view> sides;
    if (merge.is(JsonKind::kString)) {
      sides = split_on_blanks(merge.string());
    } else {
      for (const Json& side : merge.items()) sides.emplace_back(side.string());
    }
    if (sides.size() != 2) merge.refuse("is no pair of tokens");
    const std::string left = bytes_spelled(sides[0]).value_or(""),
                      right = bytes_spelled(sides[1]).value_or("");
    // What would make an added token is left unmerged.
    if (ids_.contains(left) && ids_.contains(right) && ids_.contains(left + right))
      merges_[{ids_.at(left), ids_.at(right)}] = {rank, ids_.at(left + right)};
    ++rank;
  }
}

void Bpe::merge_word(std::string_view word, size_t offset, std::vector<Token>& tokens) const {
  std::vector<Symbol> symbols;
  for (size_t index = 0; index < word.size(); ++index) {
    const auto place = static_cast<int32_t>(symbols.size());
    if (const auto byte = ids_.find(word.substr(index, 1)); byte != ids_.end())
      symbols.push_back({byte->second, place - 1, place + 1, offset + index + 1});
  }
  const auto count = static_cast<int32_t>(symbols.size());
  const auto merge_at = [&](int32_t left) {
    const bool has_pair = left >= 0 && symbols[left].next < count;
    return has_pair ? merges_.find({symbols[left].id, symbols[symbols[left].next].id}) : merges_.end();
  };
  using Candidate = std::pair<int32_t, int32_t>;  // rank and place
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  const auto offer = [&](int32_t left) {
    if (const auto merge = merge_at(left); merge != merges_.end())
      candidates.emplace(merge->second.rank, left);
  };
  for (int32_t left = 0; left < count; ++left) offer(left);
  while (!candidates.empty()) {
    const auto [rank, left] = candidates.top();
    candidates.pop();
    const auto merge = merge_at(left);
    if (merge == merges_.end() || merge->second.rank != rank) continue;
    Symbol& right = symbols[symbols[left].next];
    symbols[left] = {merge->second.id, symbols[left].previous, right.next, right.end};
    right.id = Symbol::kGone;
    if (right.next < count) symbols[right.next].previous = left;
    offer(symbols[left].previous);
    offer(left);
  }
  for (const Symbol& symbol : symbols) {
    if (symbol.id != Symbol::kGone) tokens.push_back({symbol.id, symbol.end});
  }
}

std::vector<Bpe::Token> Bpe::tokenize(std::string_view text) const {
  std::vector<Token> tokens;
  for (size_t offset = 0; const std::string_view word : pre_tokenizer_.split(text)) {
    if (const auto whole = takes_whole_words_ ? ids_.find(word) : ids_.end(); whole != ids_.end()) {
      tokens.push_back({whole->second, offset + word.size()});
    } else {
      merge_word(word, offset, tokens);
    }
    offset += word.size();
  }
  return tokens;
}

std::vector<int32_t> Bpe::encode(std::string_view text) const {
  std::vector<int32_t> ids;
  for (const Token& token : tokenize(normalize(text))) ids.push_back(token.id);
  return ids;
}

std::optional<int32_t> Bpe::added_token(const std::string& content) const {
  for (const auto& [id, spelling] : added_) {
    if (spelling == content) return id;
  }
  return std::nullopt;
}

std::string Bpe::decode(std::span<const int32_t> ids) const {
  std::string text;
  for (const int32_t id : ids) text += added_.contains(id) ? added_.at(id) : spellings_[id];
  return text;
}

}  // namespace polymath
