#include "corpus/shared/picks.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <numeric>

namespace polymath {
namespace {

class Filler {
 public:
  Filler(const EncodedDialogue& own, const Picks& picks, const KnowledgeStore& store)
      : own_(own), picks_(picks), store_(store), out_(own) {
    for (Word word = 0; word < own.words(); ++word) words_.emplace(own.spelling(word), word);
    out_.samples.clear();
    out_.facts.clear();
    out_.cells.clear();
    // The dialogue's own triples are numbered on from the shared ones.
    out_.triple_numbers.resize(own.triples.size());
    std::iota(out_.triple_numbers.begin(), out_.triple_numbers.end(), count_of(store.triples));
  }

  EncodedDialogue run(Span samples) && {
    for (int32_t sample = samples.begin; sample < samples.end; ++sample) {
      EncodedDialogue::Sample view = own_.samples[sample];
      const Picks::Sample& picked = picks_.samples[sample];
      view.facts = add_facts(view.facts, slice(picks_.facts, picked.facts));
      view.cells = add_cells(view.cells, slice(picks_.runs, picked.runs));
      if (picked.text != Picks::kNone) view.text = add_text(store_.texts[picked.text]);
      if (picked.infobox != Picks::kNone) view.fields = add_fields(store_.infoboxes[picked.infobox]);
      out_.samples.push_back(view);
    }
    add_cells({0, count_of(own_.cells)}, picks_.said);
    return std::move(out_);
  }

 private:
  Word intern(std::string_view spelling) {
    const auto [entry, is_new] = words_.try_emplace(spelling, out_.words());
    if (is_new) {
      out_.letters.insert(out_.letters.end(), spelling.begin(), spelling.end());
      out_.letter_ends.push_back(count_of(out_.letters));
    }
    return entry->second;
  }

  Word borrow(Word shared) { return intern(store_.spelling(shared)); }

  Span add_facts(Span own, std::span<const EncodedDialogue::Fact> shared) {
    const int32_t first = count_of(out_.facts);
    for (const auto& fact : slice(own_.facts, own)) out_.facts.push_back(fact);
    for (const auto [number, copies_head] : shared) {
      const auto [entry, is_new] = triples_.try_emplace(number, count_of(out_.triples));
      if (is_new) {
        const auto [head, relation, tail] = store_.triples[number];
        out_.triples.push_back({borrow(head), borrow(relation), borrow(tail)});
        out_.triple_numbers.push_back(number);
      }
      out_.facts.push_back({entry->second, copies_head});
    }
    return {first, count_of(out_.facts)};
  }

  Span add_cells(Span own, std::span<const Picks::Run> shared) {
    const int32_t first = count_of(out_.cells);
    for (const auto& cell : slice(own_.cells, own)) out_.cells.push_back(cell);
    for (const auto& [row, cells] : shared) {
      const int32_t table = store_.rows[row].table;
      for (const auto [column, value] : slice(store_.cells, cells))
        out_.cells.push_back({table, row - store_.tables[table].rows.begin, borrow(column), borrow(value)});
    }
    return {first, count_of(out_.cells)};
  }

  Span add_tokens(Word body, Span tokens) {
    const int32_t first = count_of(out_.tokens);
    int32_t done = 0;
    for (const Span bytes : slice(store_.tokens, tokens)) {
      out_.tokens.push_back(
          {intern(store_.spelling(body).substr(bytes.begin, bytes.size())), bytes.begin > done ? 1 : 0});
      done = bytes.end;
    }
    return {first, count_of(out_.tokens)};
  }

  Span add_text(const KnowledgeStore::Text& text) {
    out_.texts.push_back({borrow(text.title), add_tokens(text.body, text.tokens)});
    return {count_of(out_.texts) - 1, count_of(out_.texts)};
  }

  Span add_fields(const KnowledgeStore::Infobox& box) {
    const int32_t first = count_of(out_.fields);
    for (const auto& field : slice(store_.fields, box.fields))
      out_.fields.push_back({borrow(box.title), borrow(field.key), add_tokens(field.value, field.tokens)});
    return {first, count_of(out_.fields)};
  }

  const EncodedDialogue& own_;
  const Picks& picks_;
  const KnowledgeStore& store_;
  EncodedDialogue out_;
  boost::unordered_flat_map<std::string_view, Word> words_;
  boost::unordered_flat_map<int32_t, int32_t> triples_;  ///< from the store's numbers to the dialogue's
};

}  // namespace

EncodedDialogue fill_in(const EncodedDialogue& own, const Picks& picks, const KnowledgeStore& store,
                        Span samples) {
  return Filler(own, picks, store).run(samples);
}

}  // namespace polymath
