#include "corpus/encoder.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "corpus/names.hpp"
#include "corpus/retrieval.hpp"

namespace polymath {
namespace {

template <class T>
int32_t count(const std::vector<T>& items) {
  return static_cast<int32_t>(items.size());
}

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
  Encoder(const Dialogue& dialogue, Tokenizer& tokenizer) : dialogue_(dialogue), tokenizer_(tokenizer) {
    intern(dialogue.id);
    index_names();
  }

  EncodedDialogue run() && {
    add_knowledge(dialogue_.knowledge);
    for (size_t index = 0; index < dialogue_.turns.size(); ++index) {
      if (dialogue_.is_sample(index)) add_sample();
      add_knowledge(dialogue_.turns[index].knowledge);
      add_turn(dialogue_.turns[index]);
    }
    return std::move(out_);
  }

 private:
  struct WordState {
    int32_t name = -1;
    bool whole = false;  ///< whether knowledge seen so far keeps it in one piece
  };
  /// A text with what both searches for names need of it.
  struct Passage {
    std::string_view text;
    std::string folded;
    std::vector<Piece> words;
  };

  Word intern(std::string_view spelling) {
    const auto [entry, is_new] = words_.try_emplace(spelling, out_.words());
    if (is_new) {
      out_.letters.insert(out_.letters.end(), spelling.begin(), spelling.end());
      out_.letter_ends.push_back(count(out_.letters));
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

  Passage read(std::string_view text) { return {text, fold_case(text), tokenizer_.cut(text)}; }

  template <class Found>
  void for_each_name_at(const Passage& passage, size_t offset, Found found) const {
    names_.for_each_prefix(std::string_view(passage.folded).substr(offset), [&](int32_t name, size_t length) {
      if (tokenizer_.stands_alone(passage.text, passage.words, {offset, offset + length}))
        found(name, length);
    });
  }

  size_t longest_whole_at(const Passage& passage, size_t offset) const {
    size_t longest = 0;
    for_each_name_at(passage, offset, [&](int32_t /*name*/, size_t length) {
      const auto word = words_.find(passage.text.substr(offset, length));
      if (word != words_.end() && states_[word->second].whole) longest = length;
    });
    return longest;
  }

  Span add_tokens(const Passage& passage) {
    const int32_t first = count(out_.tokens);
    size_t done = 0;
    const auto emit = [&](size_t begin, size_t end) {
      if (begin >= end) return;
      out_.tokens.push_back({intern(passage.text.substr(begin, end - begin)), begin > done ? 1 : 0});
      done = end;
    };
    for (const Piece& word : passage.words) {
      for (size_t offset = std::max(word.begin, done); offset < word.end;) {
        if (const size_t length = longest_whole_at(passage, offset); length > 0) {
          emit(std::max(word.begin, done), offset);
          emit(offset, offset + length);
          offset = done;
        } else {
          next_character(passage.text, offset);
        }
      }
      emit(std::max(word.begin, done), word.end);
    }
    return {first, count(out_.tokens)};
  }

  /// A name hides the shorter ones inside it, but only once it is visible: a later turn's knowledge must
  /// not change what an earlier sample retrieves.
  void note_mentions(const Passage& passage) {
    size_t hidden_until = 0;
    for (size_t offset = 0; offset < passage.text.size(); next_character(passage.text, offset)) {
      const bool hidden = offset < hidden_until;
      int32_t longest = -1;
      for_each_name_at(passage, offset, [&](int32_t name, size_t length) {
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
      retriever_.offer_text(name_of(text.title), {count(out_.texts) - 1, count(out_.texts)});
    }
    for (const Infobox& box : knowledge.infoboxes) add_infobox(box);
    for (const Table& table : knowledge.tables) add_table(table);
  }

  void add_infobox(const Infobox& box) {
    const int32_t first = count(out_.fields);
    for (const auto& [key, values] : box.attributes) {
      for (const std::string& value : values) {
        const Span tokens = add_tokens(read(value));
        if (!tokens.empty()) out_.fields.push_back({intern(box.title), intern(key), tokens});
      }
    }
    if (count(out_.fields) > first) retriever_.offer_infobox(name_of(box.title), {first, count(out_.fields)});
  }

  void add_table(const Table& table) {
    const Word name = intern(table.name);
    const auto [entry, is_new] = tables_.try_emplace(name, TableState{count(out_.tables)});
    if (is_new) out_.tables.push_back(name);
    auto& [index, rows] = entry->second;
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
    const Passage passage = read(turn.text);
    const Span tokens = add_tokens(passage);
    if (turn.entities) {
      for (const std::string& entity : *turn.entities) out_.tokens.push_back({intern(trim(entity)), 0});
    }
    out_.turns.push_back({turn.speaker, tokens, {tokens.end, count(out_.tokens)}, turn.entities ? 1 : 0});
    note_mentions(passage);
  }

  void add_sample() {
    const int32_t first = count(out_.facts);
    for (const auto& fact : retriever_.facts()) out_.facts.push_back(fact);
    out_.samples.push_back({.turn = count(out_.turns),
                            .facts = {first, count(out_.facts)},
                            .text = retriever_.text(),
                            .fields = retriever_.infobox(),
                            .tables = {0, count(out_.tables)},
                            .cells = {0, count(out_.cells)}});
  }

  struct TableState {
    int32_t index;
    int32_t rows = 0;
  };

  const Dialogue& dialogue_;
  Tokenizer& tokenizer_;
  EncodedDialogue out_;
  boost::unordered_flat_map<std::string_view, Word> words_;
  std::vector<WordState> states_;
  boost::unordered_flat_map<Word, TableState> tables_;
  NameIndex names_;
  std::vector<bool> visible_;
  Retriever retriever_{0};
};

}  // namespace

EncodedDialogue encode(const Dialogue& dialogue, Tokenizer& tokenizer) {
  return Encoder(dialogue, tokenizer).run();
}

}  // namespace polymath
