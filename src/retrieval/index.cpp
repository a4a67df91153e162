#include "retrieval/index.hpp"

#include <ranges>
#include <utility>

namespace polymath {

SharedKnowledge::SharedKnowledge(KnowledgeStore contents, TokenizerKind kind) : store(std::move(contents)) {
  Tokenizer tokenizer(kind);
  store.tokens.clear();
  index.update(tokenizer);
}

bool KnowledgeIndex::update(Tokenizer& tokenizer, const KnowledgeIndex* other) {
  index_names();
  if (store_.budget) rows_ = std::make_unique<const RowIndex>(*this, names_.size(), tokenizer);
  for (int32_t triple = indexed_.triples; triple < count_of(store_.triples); ++triple) {
    triples_[name_of(store_.triples[triple].head)][0].push_back(triple);
    triples_[name_of(store_.triples[triple].tail)][1].push_back(triple);
  }
  index_passages(tokenizer, other);
  for (int32_t box = indexed_.infoboxes; box < count_of(store_.infoboxes); ++box) {
    const auto [title, fields] = store_.infoboxes[box];
    infoboxes_[name_of(title)] = box;
    for (auto& field : std::span(store_.fields).subspan(fields.begin, fields.size()))
      field.tokens = add_tokens({store_.strings[field.value], tokenizer}, other);
  }
  const Extent before = std::exchange(indexed_, {count_of(store_.cells), count_of(store_.triples),
                                                 count_of(store_.passages), count_of(store_.infoboxes)});
  return before.triples < indexed_.triples || before.passages < indexed_.passages ||
         before.infoboxes < indexed_.infoboxes;
}

void KnowledgeIndex::index_names() {
  strings_.resize(store_.strings.size());
  std::vector<StringId> added;
  std::vector<std::string> folded;
  const auto add = [&](StringId id, Use use) {
    if (std::exchange(strings_[id].use, std::max(strings_[id].use, use)) != kOther) return;
    added.push_back(id);
    folded.push_back(fold_case(trim(store_.strings[id])));
  };
  for (const auto& cell : std::span(store_.cells).subspan(indexed_.cells)) add(cell.value, kCell);
  for (const auto& triple : std::span(store_.triples).subspan(indexed_.triples)) {
    add(triple.head, kTripleEnd);
    add(triple.tail, kTripleEnd);
  }
  for (const auto& passage : std::span(store_.passages).subspan(indexed_.passages))
    add(passage.title, kTitle);
  for (const auto& box : std::span(store_.infoboxes).subspan(indexed_.infoboxes)) add(box.title, kTitle);

  const std::vector<int32_t> names = names_.add(std::move(folded));
  spellings_.resize(names_.size(), kNoString);
  for (size_t index = 0; index < added.size(); ++index) {
    strings_[added[index]].name = names[index];
    strings_[added[index]].next = std::exchange(spellings_[names[index]], added[index]);
  }
}

void KnowledgeIndex::index_passages(Tokenizer& tokenizer, const KnowledgeIndex* other) {
  const auto segment = [&](StringId id) { return SegmentedText(store_.strings[id], tokenizer); };
  for (int32_t number = indexed_.passages; number < count_of(store_.passages); ++number) {
    KnowledgeStore::Passage& passage = store_.passages[number];
    const int32_t title = name_of(passage.title);
    for (ItemList old; !(old = passages_.with_title(title)).empty() && old.front() < indexed_.passages;) {
      const int32_t replaced = old.front();
      for (const StringId part : {passage.title, store_.passages[replaced].text})
        passages_.remove(replaced, title, segment(part));
    }
    const SegmentedText text = segment(passage.text);
    passage.tokens = add_tokens(text, other);
    passages_.add(number, title, text);
    for (const StringId part : {passage.title, passage.section}) passages_.add(number, title, segment(part));
  }
}

Span KnowledgeIndex::add_tokens(const SegmentedText& text, const KnowledgeIndex* other) {
  const int32_t first = count_of(store_.tokens);
  std::ranges::copy(tokenize(text, other), std::back_inserter(store_.tokens));
  return {first, count_of(store_.tokens)};
}

std::vector<Span> KnowledgeIndex::tokenize(const SegmentedText& text, const KnowledgeIndex* other) const {
  return text.tokens([&](size_t offset) {
    return std::max(value_length_at(text, offset),
                    other != nullptr ? other->value_length_at(text, offset) : 0);
  });
}

size_t KnowledgeIndex::value_length_at(const SegmentedText& text, size_t offset) const {
  size_t longest = 0;
  text.for_each_name_at(names_, offset, [&](int32_t name, size_t length) {
    if (use_of(name, text.text().substr(offset, length)) >= kTripleEnd) longest = std::max(longest, length);
  });
  return longest;
}

std::vector<Mention> KnowledgeIndex::mentions_in(const SegmentedText& text) const {
  std::vector<Mention> mentions;
  for (size_t offset = 0; offset < text.text().size();) {
    Mention longest{-1, {offset, offset}};
    text.for_each_name_at(names_, offset, [&](int32_t name, size_t length) {
      if (offset + length > longest.bytes.end) longest = {name, {offset, offset + length}};
    });
    if (longest.name >= 0) {
      offset = mentions.emplace_back(longest).bytes.end;
    } else {
      next_character(text.text(), offset);
    }
  }
  return mentions;
}

KnowledgeIndex::Use KnowledgeIndex::use_of(std::string_view spelling) const {
  const auto name = names_.find(fold_case(spelling));
  return name ? use_of(*name, spelling) : kOther;
}

KnowledgeIndex::Use KnowledgeIndex::use_of(int32_t name, std::string_view spelling) const {
  for (StringId id = spellings_[name]; id != kNoString; id = strings_[id].next) {
    if (store_.strings[id] == spelling) return strings_[id].use;
  }
  return kOther;
}

std::vector<int32_t> KnowledgeIndex::triples_of(int32_t name, size_t most) const {
  std::vector<int32_t> triples;
  for (const std::vector<int32_t>& list : triples_.at(name))
    std::ranges::copy(list | std::views::take(most - triples.size()), std::back_inserter(triples));
  return triples;
}

std::optional<int32_t> KnowledgeIndex::infobox_of(int32_t name) const {
  const auto found = infoboxes_.find(name);
  return found != infoboxes_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace polymath
