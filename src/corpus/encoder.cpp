#include "corpus/encoder.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "corpus/count_of.hpp"
#include "corpus/cut_text.hpp"
#include "corpus/retrieval.hpp"
#include "corpus/shared/retriever.hpp"

namespace polymath {
namespace {

/// Calls `visit(name, whole)` for each name by which text can refer to the knowledge.
template <class Visit>
void for_each_name(const Knowledge& knowledge, Visit visit) {
  for (const Triple& triple : knowledge.triples) {
    visit(trim(triple.head), true);
    visit(trim(triple.tail), true);
  }
  for (const Text& text : knowledge.texts) visit(trim(text.title), false);
  for (const Infobox& box : knowledge.infoboxes) visit(trim(box.title), false);
  for (const Table& table : knowledge.tables) {
    for (const Row& row : table.rows) {
      for (const Attribute& column : row) {
        for (const std::string& value : column.values) visit(trim(value), true);
      }
    }
  }
}

class Encoder {
 public:
  Encoder(const Dialogue& dialogue, Tokenizer& tokenizer, const KnowledgeIndex* shared)
      : dialogue_(dialogue), tokenizer_(tokenizer), shared_(shared) {
    intern(dialogue.id);
    index_names();
    if (shared == nullptr) return;
    shared_retriever_.emplace(*shared);
    // The dialogue's own rows are numbered on from those of a shared table with the same name.
    for (const auto& table : shared->store().tables)
      state_of_table(shared->store().spelling(table.name)).rows = table.rows.size();
  }

  StoredDialogue run() && {
    add_knowledge(dialogue_.knowledge);
    for (size_t index = 0; index < dialogue_.turns.size(); ++index) {
      if (dialogue_.is_sample(index)) add_sample();
      add_knowledge(dialogue_.turns[index].knowledge);
      add_turn(dialogue_.turns[index]);
    }
    if (shared_ != nullptr) add_said_values();
    return {std::move(out_), std::move(picks_)};
  }

 private:
  struct WordState {
    int32_t name = -1;
    bool whole = false;  ///< whether knowledge seen so far keeps it in one piece
  };
  struct TableState {
    int32_t index;
    int32_t rows = 0;
  };

  Word intern(std::string_view spelling) {
    const auto [entry, is_new] = words_.try_emplace(spelling, out_.words());
    if (is_new) {
      out_.letters.insert(out_.letters.end(), spelling.begin(), spelling.end());
      out_.letter_ends.push_back(count_of(out_.letters));
      states_.emplace_back();
    }
    return entry->second;
  }

  void index_names() {
    const auto add = [&](std::string_view name, bool /*whole*/) { states_[intern(name)].name = 0; };
    for_each_name(dialogue_.knowledge, add);
    for (const Turn& turn : dialogue_.turns) for_each_name(turn.knowledge, add);

    std::vector<std::string> folded(out_.words());
    for (Word word = 0; word < out_.words(); ++word) {
      if (states_[word].name == 0) folded[word] = fold_case(out_.spelling(word));
    }
    names_ = NameIndex(folded);
    for (Word word = 0; word < out_.words(); ++word) states_[word].name = names_.number_of(folded[word]);
    visible_.assign(names_.size(), false);
    retriever_ = Retriever(names_.size());
  }

  int32_t name_of(std::string_view spelling) { return states_[intern(trim(spelling))].name; }

  CutText read(std::string_view text) { return {text, tokenizer_}; }

  size_t longest_whole_at(const CutText& passage, size_t offset) const {
    size_t longest = 0;
    passage.for_each_name_at(names_, offset, [&](int32_t /*name*/, size_t length) {
      const auto word = words_.find(passage.text().substr(offset, length));
      if (word != words_.end() && states_[word->second].whole) longest = length;
    });
    return shared_ != nullptr ? std::max(longest, shared_->whole_length_at(passage, offset)) : longest;
  }

  Span add_tokens(const CutText& passage) {
    const int32_t first = count_of(out_.tokens);
    size_t done = 0;
    for (const auto [begin, end] :
         passage.tokens([&](size_t offset) { return longest_whole_at(passage, offset); })) {
      out_.tokens.push_back({intern(passage.text().substr(begin, end - begin)), begin > done ? 1 : 0});
      done = end;
    }
    return {first, count_of(out_.tokens)};
  }

  /// A name hides the shorter ones inside it, but only once it is visible: a later turn's knowledge must
  /// not change what an earlier sample retrieves.
  void note_mentions(const CutText& passage) {
    size_t hidden_until = 0;
    for (size_t offset = 0; offset < passage.text().size(); next_character(passage.text(), offset)) {
      const bool hidden = offset < hidden_until;
      int32_t longest = -1;
      passage.for_each_name_at(names_, offset, [&](int32_t name, size_t length) {
        if (!visible_[name]) {
          retriever_.mention(name);
        } else if (!hidden) {
          longest = name;
          hidden_until = offset + length;
        }
      });
      if (longest >= 0) retriever_.mention(longest);
    }
  }

  void add_knowledge(const Knowledge& knowledge) {
    for_each_name(knowledge, [&](std::string_view name, bool whole) {
      WordState& state = states_[intern(name)];
      state.whole |= whole;
      visible_[state.name] = true;
    });
    for (const Triple& triple : knowledge.triples) {
      const auto [head, relation, tail] = out_.triples.emplace_back(EncodedDialogue::Triple{
          intern(trim(triple.head)), intern(trim(triple.relation)), intern(trim(triple.tail))});
      retriever_.offer_triple(states_[head].name, states_[tail].name);
    }
    for (const Text& text : knowledge.texts) {
      out_.texts.push_back({intern(text.title), add_tokens(read(text.paragraph))});
      if (out_.texts.back().tokens.empty()) continue;
      retriever_.offer_text(name_of(text.title), {count_of(out_.texts) - 1, count_of(out_.texts)});
    }
    for (const Infobox& box : knowledge.infoboxes) add_infobox(box);
    for (const Table& table : knowledge.tables) add_table(table);
  }

  void add_infobox(const Infobox& box) {
    const int32_t first = count_of(out_.fields);
    for (const auto& [key, values] : box.attributes) {
      for (const std::string& value : values) {
        const Span tokens = add_tokens(read(value));
        if (!tokens.empty()) out_.fields.push_back({intern(box.title), intern(key), tokens});
      }
    }
    if (count_of(out_.fields) > first)
      retriever_.offer_infobox(name_of(box.title), {first, count_of(out_.fields)});
  }

  TableState& state_of_table(std::string_view name) {
    const auto [entry, is_new] = tables_.try_emplace(intern(name), TableState{count_of(out_.tables)});
    if (is_new) out_.tables.push_back(entry->first);
    return entry->second;
  }

  void add_table(const Table& table) {
    auto& [index, rows] = state_of_table(table.name);
    for (const Row& row : table.rows) {
      for (const auto& [column, values] : row) {
        for (const std::string& value : values) {
          if (!trim(value).empty()) out_.cells.push_back({index, rows, intern(column), intern(trim(value))});
        }
      }
      ++rows;
    }
  }

  void add_turn(const Turn& turn) {
    const CutText passage = read(turn.text);
    const Span tokens = add_tokens(passage);
    if (turn.entities) {
      for (const std::string& entity : *turn.entities) out_.tokens.push_back({intern(trim(entity)), 0});
    }
    out_.turns.push_back({turn.speaker, tokens, {tokens.end, count_of(out_.tokens)}, turn.entities ? 1 : 0});
    note_mentions(passage);
    if (shared_retriever_) shared_retriever_->hear(passage, turn.speaker);
  }

  void add_sample() {
    const int32_t first = count_of(out_.facts);
    for (const auto& fact : retriever_.facts()) out_.facts.push_back(fact);
    out_.samples.push_back({.turn = count_of(out_.turns),
                            .facts = {first, count_of(out_.facts)},
                            .text = retriever_.text(),
                            .fields = retriever_.infobox(),
                            .tables = {0, count_of(out_.tables)},
                            .cells = {0, count_of(out_.cells)}});
    if (!shared_retriever_) return;
    shared_retriever_->pick(picks_);
    // A sample has one text and one infobox, and the dialogue's own come first.
    if (!out_.samples.back().text.empty()) picks_.samples.back().text = Picks::kNone;
    if (!out_.samples.back().fields.empty()) picks_.samples.back().infobox = Picks::kNone;
  }

  void add_said_values() {
    const KnowledgeStore& store = shared_->store();
    std::vector<bool> seen(out_.words());
    for (const auto& turn : out_.turns) {
      for (const auto& token : slice(out_.tokens, turn.tokens)) {
        if (seen[token.word]) continue;
        seen[token.word] = true;
        const auto word = shared_->find_whole(out_.spelling(token.word));
        const int32_t cell = word ? shared_->cell_of(*word) : -1;
        if (cell >= 0) picks_.said.push_back({store.row_of(cell), {cell, cell + 1}});
      }
    }
  }

  const Dialogue& dialogue_;
  Tokenizer& tokenizer_;
  const KnowledgeIndex* shared_;
  EncodedDialogue out_;
  Picks picks_;
  boost::unordered_flat_map<std::string_view, Word> words_;
  std::vector<WordState> states_;
  boost::unordered_flat_map<Word, TableState> tables_;
  NameIndex names_;
  std::vector<bool> visible_;
  Retriever retriever_{0};
  std::optional<SharedRetriever> shared_retriever_;
};

}  // namespace

EncodedDialogue encode(const Dialogue& dialogue, Tokenizer& tokenizer) {
  return encode(dialogue, tokenizer, nullptr).own;
}

StoredDialogue encode(const Dialogue& dialogue, Tokenizer& tokenizer, const KnowledgeIndex* shared) {
  return Encoder(dialogue, tokenizer, shared).run();
}

}  // namespace polymath
