#include "models/kokhan/graph.hpp"

namespace polymath::kokhan {
namespace {

void link(std::vector<Edge>& edges, int32_t a, int32_t b) {
  edges.push_back({a, b});
  edges.push_back({b, a});
}

/// Returns each node's word.
std::vector<Word> add_history(Graph& graph, const Context& context, const Symbols& symbols,
                              int64_t most_words) {
  const int32_t last = count_of(context.turns) - 1;
  std::vector<Word> words;
  for (int32_t turn = last; turn >= 0 && std::ssize(words) < most_words; --turn) {
    const auto tokens = context.tokens_of(context.turns[turn].text);
    for (int64_t position = std::ssize(tokens) - 1; position >= 0 && std::ssize(words) < most_words;
         --position) {
      words.push_back(tokens[position].word);
      graph.nodes.push_back({.symbols = {symbols.word(context.spelling(words.back())),
                                         symbols.speaker(context.turns[turn].role), symbols.turn(last - turn),
                                         symbols.position(position)},
                             .origin = {Origin::kTurn, turn}});
    }
  }
  std::ranges::reverse(words);
  std::ranges::reverse(graph.nodes);
  // The encoder needs something to read.
  if (words.empty()) graph.nodes.push_back({.symbols = {kBegin}});
  graph.history_words = count_of(graph.nodes);
  return words;
}

void add_global_nodes(Graph& graph, const Context& context, const Symbols& symbols) {
  for (const Word table : context.tables) {
    const std::string_view name = context.spelling(table);
    const int32_t id = symbols.lexicon().tables.id(name);
    const auto node = count_of(graph.nodes);
    for (int32_t other = graph.history_words; other < node; ++other) link(graph.edges[kInterKb], other, node);
    graph.nodes.push_back({.symbols = {symbols.table(name)},
                           .table = id == kUnknown ? Graph::kUnseenTable : id - kSpecialWords});
  }
}

}  // namespace

Graph::Graph(const Context& context, const Symbols& symbols, int64_t most_history_words)
    : tags(context.strings.size(), kPad) {
  std::multimap<Word, int32_t> history_nodes;
  for (const Word word : add_history(*this, context, symbols, most_history_words))
    history_nodes.emplace(word, history_nodes.size());
  add_global_nodes(*this, context, symbols);

  std::vector<bool> names_a_row(tags.size());
  int32_t row_start = 0;
  for (int32_t index = 0; index < count_of(context.cells); ++index) {
    const auto& cell = context.cells[index];
    const auto node = count_of(nodes);
    const Context::Row& row = context.rows[cell.row];
    const bool starts_row = index == row.cells.begin;
    if (starts_row) row_start = node;
    const int32_t global = history_words + row.table;
    const int64_t value = symbols.word(context.spelling(cell.value));
    const int64_t tag =
        symbols.tag(tag_of(context.spelling(context.tables[row.table]), context.spelling(cell.column)));
    nodes.push_back({{starts_row ? value : nodes[row_start].symbols[0], tag, value},
                     cell.value,
                     {Origin::kCell, index},
                     nodes[global].table});

    // A value in several columns takes the tag of the one where it names a row, or else of the first.
    if (tags[cell.value] == kPad || (starts_row && !names_a_row[cell.value])) tags[cell.value] = tag;
    if (starts_row) names_a_row[cell.value] = true;

    link(edges[kIntraKb], global, node);
    for (int32_t other = row_start; other < node; ++other) link(edges[kIntraKb], other, node);
    for (auto [word, end] = history_nodes.equal_range(cell.value); word != end; ++word) {
      nodes[word->second].value = cell.value;
      link(edges[kDialogueKb], word->second, node);
    }
  }
}

}  // namespace polymath::kokhan
