#include "corpus/shared/index.hpp"

#include <algorithm>

namespace polymath {

KnowledgeIndex::KnowledgeIndex(KnowledgeStore store, TokenizerKind kind)
    : store_(std::make_shared<KnowledgeStore>(std::move(store))) {
  Tokenizer tokenizer(kind);
  store_->tokens.clear();
  index_names();
  rows_ = std::make_unique<const RowIndex>(*store_, name_of_, names_.size(), tokenizer);
  index_triples();
  index_texts(tokenizer);
  index_infoboxes(tokenizer);
}

void KnowledgeIndex::index_names() {
  enum Use : uint8_t { kOther, kTitle, kWhole };
  std::vector<Use> uses(store_->words(), kOther);
  cell_of_.assign(store_->words(), -1);
  for (const auto& text : store_->texts) uses[text.title] = kTitle;
  for (const auto& box : store_->infoboxes) uses[box.title] = kTitle;
  for (const auto& triple : store_->triples) uses[triple.head] = uses[triple.tail] = kWhole;
  for (int32_t cell = count_of(store_->cells) - 1; cell >= 0; --cell) {
    uses[store_->cells[cell].value] = kWhole;
    cell_of_[store_->cells[cell].value] = cell;
  }

  std::vector<std::pair<std::string, Word>> folded;
  for (Word word = 0; word < store_->words(); ++word) {
    if (uses[word] != kOther) folded.emplace_back(fold_case(store_->spelling(word)), word);
  }
  std::ranges::sort(folded);
  std::vector<std::string> names;
  std::vector<Postings::Entry> whole;
  name_of_.assign(store_->words(), -1);
  for (auto& [name, word] : folded) {
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
    name_of_[word] = count_of(names) - 1;
    if (uses[word] == kWhole) whole.push_back({name_of_[word], word});
  }
  names_ = NameIndex(std::move(names));
  whole_words_ = {names_.size(), whole};
}

void KnowledgeIndex::index_triples() {
  const auto& triples = store_->triples;
  std::vector<Postings::Entry> ends;
  ends.reserve(2 * triples.size());
  for (int32_t triple = 0; triple < count_of(triples); ++triple)
    ends.push_back({name_of(triples[triple].head), triple});
  for (int32_t triple = 0; triple < count_of(triples); ++triple)
    ends.push_back({name_of(triples[triple].tail), triple});
  triples_ = {names_.size(), ends};
}

void KnowledgeIndex::index_texts(Tokenizer& tokenizer) {
  std::vector<Postings::Entry> titles;
  for (int32_t number = 0; number < count_of(store_->texts); ++number) {
    auto& text = store_->texts[number];
    text.tokens = add_tokens(text.body, tokenizer);
    titles.push_back({name_of(text.title), number});
    for (const Word part : {text.title, text.section, text.body})
      text_words_.add(number, store_->spelling(part), tokenizer);
  }
  texts_ = {names_.size(), count_of(store_->texts), titles};
  text_words_.finish(count_of(store_->texts));
}

void KnowledgeIndex::index_infoboxes(Tokenizer& tokenizer) {
  for (auto& field : store_->fields) field.tokens = add_tokens(field.value, tokenizer);
  std::vector<Postings::Entry> titles;
  for (const auto& box : store_->infoboxes) titles.push_back({name_of(box.title), count_of(titles)});
  infoboxes_ = {names_.size(), titles};
}

Span KnowledgeIndex::add_tokens(Word body, Tokenizer& tokenizer) {
  const int32_t first = count_of(store_->tokens);
  const CutText text(store_->spelling(body), tokenizer);
  for (const auto [begin, end] : text.tokens([&](size_t offset) { return whole_length_at(text, offset); }))
    store_->tokens.push_back({static_cast<int32_t>(begin), static_cast<int32_t>(end)});
  return {first, count_of(store_->tokens)};
}

std::vector<Mention> KnowledgeIndex::mentions_in(const CutText& text) const {
  std::vector<Mention> mentions;
  for (size_t offset = 0; offset < text.text().size();) {
    std::optional<Mention> longest;
    text.for_each_name_at(names_, offset,
                          [&](int32_t name, size_t length) { longest = {name, {offset, offset + length}}; });
    if (longest) {
      offset = mentions.emplace_back(*longest).piece.end;
    } else {
      next_character(text.text(), offset);
    }
  }
  return mentions;
}

size_t KnowledgeIndex::whole_length_at(const CutText& text, size_t offset) const {
  size_t longest = 0;
  text.for_each_name_at(names_, offset, [&](int32_t name, size_t length) {
    if (find_whole(name, text.text().substr(offset, length))) longest = length;
  });
  return longest;
}

std::optional<Word> KnowledgeIndex::find_whole(std::string_view spelling) const {
  const int32_t name = names_.number_of(fold_case(spelling));
  return name < names_.size() ? find_whole(name, spelling) : std::nullopt;
}

std::optional<Word> KnowledgeIndex::find_whole(int32_t name, std::string_view spelling) const {
  for (const Word word : whole_words_.of(name)) {
    if (store_->spelling(word) == spelling) return word;
  }
  return std::nullopt;
}

}  // namespace polymath
