#include "samples/sample.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <ranges>

namespace polymath {
namespace {

// A context has at least so many turns and tokens of a long history, which is all that any model reads. The
// limit keeps a chat's cost linear in its length.
constexpr int32_t kTurnsKept = 64;
constexpr int32_t kTokensKept = 4096;

class ContextBuilder {
 public:
  ContextBuilder(const EncodedDialogue& dialogue, int32_t index, const KnowledgeStore* shared,
                 Retrievals retrievals)
      : dialogue_(dialogue), shared_(shared) {
    context.dialogue_id = dialogue.id();
    context.is_drill = dialogue.is_drill;
    intern("");  // kNoGap
    const EncodedDialogue::Retrieval& retrieval = dialogue.retrievals[index];
    add_history(std::span(dialogue.turns).first(retrieval.turn));
    dialogue.for_each_hit(retrieval, shared, [&](const KnowledgeStore& store, const Hit& hit) {
      for (int32_t item = hit.items.begin; item < hit.items.end; ++item) add(store, hit, item);
    });
    if (retrievals == Retrievals::kLast || dialogue.is_drill) return;
    std::vector<Context>& earlier = context.earlier;
    // A chat may be asked more than once for one turn, and the last time counts.
    const auto forget = [&](int32_t turn) {
      if (!earlier.empty() && earlier.back().turn() == turn) earlier.pop_back();
    };
    for (int32_t sample = index - index % kStretch; sample < index; ++sample) {
      Context own = context_of(dialogue, sample, shared);
      forget(own.turn());
      earlier.push_back(std::move(own));
    }
    forget(context.turn());
  }

  Context context;
  Interner intern{context.strings, 256};

 private:
  /// How a store's table is known in the context.
  struct TablePlace {
    int32_t table;
    int32_t first_row;  ///< its number
  };

  /// A token is its bytes and its spelling.
  Context::Text add_text(std::string_view text, const auto& tokens) {
    const int32_t first = count_of(context.tokens);
    int32_t done = 0;
    for (const auto [bytes, spelling] : tokens) {
      const Word gap = done == bytes.begin ? Context::kNoGap : intern(slice(text, Span{done, bytes.begin}));
      context.tokens.push_back({intern(spelling), gap});
      done = bytes.end;
    }
    return {context.strings.add(text), {first, count_of(context.tokens)}};
  }

  void add_history(std::span<const EncodedDialogue::Turn> turns) {
    size_t first = turns.size();
    for (int32_t kept = 0, tokens = 0; first > 0 && (kept < kTurnsKept || tokens < kTokensKept);) {
      kept += is_spoken(turns[--first].role) ? 1 : 0;
      tokens += turns[first].tokens.size();
    }
    context.first_turn = static_cast<int32_t>(
        std::ranges::count_if(turns.first(first), is_spoken, &EncodedDialogue::Turn::role));
    for (const auto& turn : turns.subspan(first)) {
      const auto tokens =
          slice(dialogue_.tokens, turn.tokens) | std::views::transform([&](const auto& token) {
            return std::pair(token.bytes, dialogue_.spelling(turn, token));
          });
      if (is_spoken(turn.role))
        context.turns.push_back({turn.role, add_text(dialogue_.strings[turn.text], tokens)});
    }
  }

  Context::Line line_of(const KnowledgeStore& store, const std::vector<KnowledgeStore::Line>& lines,
                        int32_t item) {
    return line_of(&store == shared_ ? store.location(lines[item])
                                     : Location{dialogue_.file, dialogue_.line});
  }

  Context::Line line_of(Location location) {
    if (location.file.empty()) return {};
    if (last_file_ == kNoWord || context.spelling(last_file_) != location.file)
      last_file_ = context.strings.add(location.file);
    return {last_file_, static_cast<int32_t>(location.line)};
  }

  void add(const KnowledgeStore& store, const Hit& hit, int32_t item) {
    const auto word = [&](StringId id) { return intern(store.strings[id]); };
    const auto text = [&](StringId id, Span tokens) {
      const auto spelled = [&](Span bytes) { return std::pair(bytes, slice(store.strings[id], bytes)); };
      return add_text(store.strings[id], slice(store.tokens, tokens) | std::views::transform(spelled));
    };
    switch (hit.kind) {
      case Hit::kTables:
        add_table(store, hit.scope, item);
        break;
      case Hit::kCells:
        add_cell(store, hit.scope, item);
        break;
      case Hit::kTriples:
      case Hit::kReversedTriples: {
        const auto [head, relation, tail] = store.triples[item];
        // A dialogue's own are numbered on from the shared ones.
        const int32_t earlier = hit.scope == Hit::kOwn && shared_ != nullptr ? count_of(shared_->triples) : 0;
        context.triples.push_back({word(head), word(relation), word(tail), hit.kind == Hit::kReversedTriples,
                                   earlier + item, line_of(store, store.triple_lines, item),
                                   hit.scope == Hit::kShared});
        break;
      }
      case Hit::kPassages: {
        const KnowledgeStore::Passage& passage = store.passages[item];
        context.passages.push_back({word(passage.title), text(passage.text, passage.tokens),
                                    line_of(store, store.passage_lines, item), hit.scope == Hit::kShared});
        break;
      }
      case Hit::kFields: {
        const auto [key, value, tokens] = store.fields[item];
        const int32_t box = store.infobox_of(item);
        context.fields.push_back({word(store.infoboxes[box].title), word(key), text(value, tokens),
                                  line_of(store, store.infobox_lines, box), hit.scope == Hit::kShared});
        break;
      }
    }
  }

  void add_table(const KnowledgeStore& store, Hit::Scope scope, int32_t index) {
    const KnowledgeStore::Table& table = store.tables[index];
    const auto [entry, is_new] =
        next_rows_.try_emplace(intern(store.strings[table.name]), TablePlace{count_of(context.tables), 0});
    if (is_new) context.tables.push_back(entry->first);
    places_[scope].resize(store.tables.size());
    places_[scope][index] = entry->second;
    entry->second.first_row += table.rows.size();
  }

  void add_cell(const KnowledgeStore& store, Hit::Scope scope, int32_t cell) {
    if (scope != row_scope_ || cell < row_cells_.begin || cell >= row_cells_.end) {
      const int32_t row = store.row_of(cell);
      const auto [table, cells] = store.rows[row];
      const TablePlace place = places_[scope].at(table);
      const int32_t first = count_of(context.cells);
      context.rows.push_back({place.table,
                              place.first_row + row - store.tables[table].rows.begin,
                              {first, first},
                              line_of(store, store.row_lines, row),
                              scope == Hit::kShared,
                              cells.size()});
      row_scope_ = scope;
      row_cells_ = cells;
    }
    const auto [column, value] = store.cells[cell];
    const auto own_line = store.cell_lines.find(cell);
    context.cells.push_back({count_of(context.rows) - 1, intern(store.strings[column]),
                             intern(store.strings[value]),
                             own_line != store.cell_lines.end() ? line_of(store.location(own_line->second))
                                                                : context.rows.back().line});
    ++context.rows.back().cells.end;
  }

  const EncodedDialogue& dialogue_;
  const KnowledgeStore* shared_;
  std::array<std::vector<TablePlace>, 2> places_;          ///< by scope, then by the store's table
  boost::unordered_flat_map<Word, TablePlace> next_rows_;  ///< by name: where another table of it would go
  Hit::Scope row_scope_ = Hit::kOwn;                       ///< of the last row
  Span row_cells_;                                         ///< likewise, in its store
  Word last_file_ = kNoWord;
};

}  // namespace

Context context_of(const EncodedDialogue& dialogue, int32_t index, const KnowledgeStore* shared,
                   Retrievals retrievals) {
  return std::move(ContextBuilder(dialogue, index, shared, retrievals).context);
}

Sample sample_of(const EncodedDialogue& dialogue, int32_t index, const KnowledgeStore* shared,
                 Retrievals retrievals) {
  ContextBuilder builder(dialogue, index, shared, retrievals);
  const auto token_of = [&](std::string_view text) {
    return Response::Token{std::string(text), builder.intern.find(text)};
  };
  const EncodedDialogue::Turn& turn = dialogue.turns[dialogue.retrievals[index].turn];
  Response response{.text = std::string(dialogue.strings[turn.text]),
                    .labelled = turn.labelled != 0,
                    .is_lookup = dialogue.is_drill};
  for (int32_t done = 0; const auto& token : slice(dialogue.tokens, turn.tokens)) {
    response.tokens.push_back(token_of(dialogue.spelling(turn, token)));
    response.tokens.back().gap =
        slice(response.text, Span{std::exchange(done, token.bytes.end), token.bytes.begin});
    if (!response.labelled && token.is_value != 0) response.entities.push_back(response.tokens.back());
  }
  for (const StringId entity : slice(dialogue.entities, turn.entities))
    response.entities.push_back(token_of(dialogue.strings[entity]));
  return {std::move(builder.context), std::move(response)};
}

}  // namespace polymath
