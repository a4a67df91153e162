#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "corpus/cut_text.hpp"
#include "corpus/shared/row_index.hpp"

namespace polymath {

/// A name that a turn says.
struct Mention {
  int32_t name;
  Piece piece;
};

/// Finds shared knowledge by what a text says. It is built in memory wherever samples are retrieved, which
/// training does not do. Threads may use it at once.
class KnowledgeIndex {
 public:
  /// Also cuts the store's texts and fields into tokens.
  KnowledgeIndex(KnowledgeStore store, TokenizerKind kind);

  const KnowledgeStore& store() const { return *store_; }
  std::shared_ptr<const KnowledgeStore> shared_store() const { return store_; }

  /// A name is a value, a triple's end or a title, in any letter case.
  int32_t name_of(Word word) const { return name_of_[word]; }
  /// In order. A name hides the shorter ones inside it.
  std::vector<Mention> mentions_in(const CutText& text) const;

  /// Of the longest value or triple's end that stands at `offset` in its exact case, or zero.
  size_t whole_length_at(const CutText& text, size_t offset) const;
  /// The value or triple's end of just this spelling.
  std::optional<Word> find_whole(std::string_view spelling) const;
  /// The first cell with a value, or -1.
  int32_t cell_of(Word word) const { return cell_of_[word]; }

  const RowIndex& rows() const { return *rows_; }
  /// Those with the name as their head come first.
  ItemList triples_of(int32_t name) const { return triples_.of(name); }
  const CluePostings& texts_by_title() const { return texts_; }
  const WordIndex& texts_by_word() const { return text_words_; }
  ItemList infoboxes_of(int32_t name) const { return infoboxes_.of(name); }

 private:
  void index_names();
  void index_triples();
  void index_texts(Tokenizer& tokenizer);
  void index_infoboxes(Tokenizer& tokenizer);
  Span add_tokens(Word body, Tokenizer& tokenizer);
  std::optional<Word> find_whole(int32_t name, std::string_view spelling) const;

  std::shared_ptr<KnowledgeStore> store_;
  NameIndex names_;
  std::vector<int32_t> name_of_;
  std::vector<int32_t> cell_of_;
  Postings whole_words_;  ///< by name
  std::unique_ptr<const RowIndex> rows_;
  Postings triples_;
  CluePostings texts_;
  WordIndex text_words_;
  Postings infoboxes_;
};

}  // namespace polymath
