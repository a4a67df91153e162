#include "models/weave/row_clues.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "corpus/shared/numbers.hpp"

namespace polymath::weave {
namespace {

/// 0 for never, then 1 to 6, and coarser from there.
int32_t level_of_age(int32_t ago) { return ago <= 6 ? ago : 7 + (ago - 7) / 4; }

/// The least and the greatest amount of a column.
struct Extremes {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void add(double amount) {
    least = std::min(least, amount);
    most = std::max(most, amount);
  }
  int32_t rank(double amount) const { return 1 + (amount == least ? 1 : 0) + (amount == most ? 2 : 0); }
};

class RowClues {
 public:
  RowClues(Scene& scene, const Evidence& evidence, const Symbols& symbols)
      : scene_(scene),
        evidence_(evidence),
        history_(evidence.history),
        symbols_(symbols),
        fits_(scene.rows.size()) {
    for (const std::string& value : evidence.values) {
      values_.push_back(evidence.index.number_of(value));
      amounts_.push_back(amount_in(value));
    }
    for (int32_t row = 0; row < std::ssize(scene.rows); ++row) tables_[scene.rows[row].table].push_back(row);
  }

  void add_structure() {
    for (int32_t index = 0; index < std::ssize(scene_.cells); ++index) {
      Scene::Cell& cell = scene_.cells[index];
      cell.clues.add(cell.label);
      cell.clues.add(cell.label_name);
      cell.clues.add(Clue::kRole, (cell.is_value ? (is_name(index) ? 0 : 1) : 2) +
                                      (cell.origin.kind == Origin::kTriple ? 3 : 0));
      cell.clues.add(Clue::kListPlace, index - cell.list.begin);
      cell.clues.add(Clue::kListLength, cell.list.size());
    }
    for (const auto& [table, rows] : tables_) {
      for (int32_t place = 0; place < std::ssize(rows); ++place) {
        scene_.rows[rows[place]].clues.add(Clue::kRowPlace, place);
        scene_.rows[rows[place]].clues.add(Clue::kTableRows, std::min<int64_t>(std::ssize(rows), 5));
      }
    }
  }

  /// A token stands for the cell that it spells, a row's name before any other, and is told how many cells of
  /// tables do.
  void label_tokens() {
    std::vector<int32_t> holders(evidence_.index.size());
    std::vector<int32_t> cell_of(evidence_.index.size(), Scene::kNone);
    for (int32_t index = 0; index < std::ssize(scene_.cells); ++index) {
      if (scene_.cells[index].origin.kind == Origin::kCell) ++holders[values_[index]];
      int32_t& held = cell_of[values_[index]];
      if (held == Scene::kNone || (is_name(index) && !is_name(held))) held = index;
    }
    for (const auto& [words, value] : history_.named) {
      for (int32_t word = words.begin; word < words.end; ++word) {
        if (place_of(word) == Scene::kNone) continue;
        Scene::Token& token = scene_.tokens[place_of(word)];
        const Scene::Cell& cell = scene_.cells[cell_of[value]];
        token.label = cell.label;
        token.clues.add(cell.label);
        token.clues.add(cell.label_name);
        token.clues.add(Clue::kSpellsCell, is_name(cell_of[value]) ? 0 : std::max(1, holders[value]));
      }
    }
  }

  void add_mentions() {
    for (int32_t index = 0; index < std::ssize(scene_.cells); ++index) {
      Scene::Cell& cell = scene_.cells[index];
      const History::Mention& mention = mention_of(index);
      cell.mention = place_of(mention.token);
      cell.clues.add(Clue::kMentioned, level_of_age(mention.ago));
      cell.clues.add(Clue::kAsked, level_of_age(mention.asked_ago));
      fits_[cell.row].now += mention.ago == 1 ? 1 : 0;
      fits_[cell.row].ever += mention.asked_ago > 0 ? 1 : 0;
    }
    std::vector<int32_t> all(scene_.rows.size());
    std::iota(all.begin(), all.end(), 0);
    rank_by_recency(all, Clue::kRecency);
    for (const auto& [table, rows] : tables_) rank_by_recency(rows, Clue::kRecencyInTable);
    int32_t latest = -1;
    for (Scene::Row& row : scene_.rows) {
      const History::Mention& mention = mention_of(row.cells.begin);
      row.clues.add(Clue::kNamed, level_of_age(mention.ago));
      if (mention.token > latest) scene_.focus = row.cells.begin;
      latest = std::max(latest, mention.token);
    }
  }

  void add_overlaps() {
    for (int32_t index = 0; index < std::ssize(scene_.cells); ++index) {
      Scene::Cell& cell = scene_.cells[index];
      cell.clues.add(Clue::kOverlap, history_.last_turn.overlap(evidence_.values[index]));
      cell.clues.add(Clue::kEarlierOverlap, history_.asked_earlier.overlap(evidence_.values[index]));
      cell.clues.add(Clue::kColumnAsked, history_.last_turn.overlap(loosely(cell.column)));
    }
  }

  /// Which way a comparison should go is for the network to read from the words around the amount.
  void add_comparisons() {
    const auto& asked = history_.amounts;
    for (int32_t index = 0; index < std::ssize(scene_.cells); ++index) {
      const std::optional<double> known = amounts_[index];
      if (!known || asked.empty()) continue;
      const double own = *known;
      const auto distance = [&](const History::Amount& other) {
        return std::abs(own - other.value) / (std::abs(own) + std::abs(other.value) + 1);
      };
      const History::Amount& nearest = *std::ranges::min_element(asked, {}, distance);
      Scene::Cell& cell = scene_.cells[index];
      cell.compared = place_of(nearest.token);
      const int32_t side = own == nearest.value ? 0 : (own < nearest.value ? 1 : 2);
      cell.clues.add(Clue::kComparison, side + (distance(nearest) > 0.5 ? 3 : 0));

      int32_t range = 0;
      for (size_t low = 0; low + 1 < asked.size(); ++low) {
        if (asked[low + 1].token - asked[low].token > 3 || asked[low + 1].value <= asked[low].value) continue;
        range = std::max(range, asked[low].value <= own && own <= asked[low + 1].value ? 2 : 1);
      }
      cell.clues.add(Clue::kRange, range);
      if (range == 2 && mention_of(index).ago != 1) ++fits_[cell.row].now;
    }
  }

  /// After all that counts towards a row's fit.
  void add_fits(bool with_ranks) {
    for (const auto& [table, rows] : tables_) {
      Fit best;
      int32_t best_sum = 0;
      for (const int32_t row : rows) {
        best = {std::max(best.now, fits_[row].now), std::max(best.ever, fits_[row].ever)};
        best_sum = std::max(best_sum, fits_[row].sum());
      }
      std::vector<int32_t> fitting;
      std::ranges::copy_if(rows, std::back_inserter(fitting),
                           [&](int32_t row) { return fits_[row].sum() == best_sum; });
      for (const int32_t row : rows) {
        auto& clues = scene_.rows[row].clues;
        clues.add(Clue::kFitNow, std::min(fits_[row].now, 4));
        clues.add(Clue::kFitNowBehind, best.now == 0 ? 3 : std::min(best.now - fits_[row].now, 2));
        clues.add(Clue::kFitEverBehind, best.ever == 0 ? 3 : std::min(best.ever - fits_[row].ever, 2));
      }
      for (const int32_t row : fitting) {
        const int64_t place = row == fitting.front() ? 0 : 6;
        scene_.rows[row].clues.add(Clue::kFittingRows, place + std::min<int64_t>(std::ssize(fitting), 6) - 1);
      }
      if (!with_ranks) continue;
      rank_amounts(rows, Clue::kRank);
      rank_amounts(fitting, Clue::kRankAmongFitting);
    }
  }

  /// A cell links its row to those that it names. A row is told of the link from the row named latest.
  void add_links() {
    std::vector<bool> names_row(evidence_.index.size());
    for (const Scene::Row& row : scene_.rows) names_row[values_[row.cells.begin]] = true;
    std::vector<const Scene::Cell*> links(evidence_.index.size());
    const auto named = [&](const Scene::Cell* cell) {
      return mention_of(scene_.rows[cell->row].cells.begin);
    };
    for (int32_t index = 0; index < std::ssize(scene_.cells); ++index) {
      Scene::Cell& cell = scene_.cells[index];
      if (is_name(index) || !names_row[values_[index]]) continue;
      cell.clues.add(Clue::kNamesRow, 0);
      const Scene::Cell*& link = links[values_[index]];
      if (named(&cell).token > (link == nullptr ? -1 : named(link).token)) link = &cell;
    }
    for (Scene::Row& row : scene_.rows) {
      const Scene::Cell* link = links[values_[row.cells.begin]];
      if (link == nullptr) continue;
      row.clues.add(Clue::kLinked, level_of_age(named(link).ago));
      row.clues.add(symbols_.link({link->label, link->label_name}));
    }
  }

 private:
  /// How many of a row's cells the last turn asks for, and how many any turn of the other side has.
  struct Fit {
    int32_t now = 0;
    int32_t ever = 0;
    int32_t sum() const { return now + ever; }
  };

  bool is_name(int32_t cell) const { return scene_.rows[scene_.cells[cell].row].cells.begin == cell; }
  const History::Mention& mention_of(int32_t cell) const { return history_.mentions[values_[cell]]; }

  int32_t place_of(int32_t token) const {
    const auto found = evidence_.places.find(token);
    return found == evidence_.places.end() ? Scene::kNone : found->second;
  }

  /// Rows of one name share a rank.
  void rank_by_recency(std::vector<int32_t> rows, Clue clue) {
    const auto named_at = [&](int32_t row) { return mention_of(scene_.rows[row].cells.begin).token; };
    std::erase_if(rows, [&](int32_t row) { return named_at(row) < 0; });
    std::ranges::sort(rows, std::greater(), named_at);
    int32_t rank = 0;
    for (size_t index = 0; index < rows.size(); ++index) {
      if (index > 0 && named_at(rows[index]) != named_at(rows[index - 1])) ++rank;
      scene_.rows[rows[index]].clues.add(clue, std::min(rank, 4));
    }
  }

  void rank_amounts(const std::vector<int32_t>& rows, Clue clue) {
    std::map<std::string_view, Extremes> columns;
    const auto for_each_amount = [&](auto visit) {
      for (const int32_t row : rows) {
        for (int32_t cell = scene_.rows[row].cells.begin; cell < scene_.rows[row].cells.end; ++cell) {
          if (const auto amount = amounts_[cell]) visit(scene_.cells[cell], *amount);
        }
      }
    };
    for_each_amount([&](const Scene::Cell& cell, double amount) { columns[cell.column].add(amount); });
    for_each_amount(
        [&](Scene::Cell& cell, double amount) { cell.clues.add(clue, columns[cell.column].rank(amount)); });
  }

  Scene& scene_;
  const Evidence& evidence_;
  const History& history_;
  const Symbols& symbols_;
  std::vector<int32_t> values_;  ///< of each cell, by its number in the index
  std::vector<std::optional<double>> amounts_;
  std::map<int32_t, std::vector<int32_t>> tables_;  ///< the rows of each
  std::vector<Fit> fits_;
};

}  // namespace

void add_row_clues(Scene& scene, const Evidence& evidence, const Symbols& symbols, const Recipe& recipe) {
  RowClues clues(scene, evidence, symbols);
  clues.add_structure();
  clues.label_tokens();
  if (recipe.mentions) clues.add_mentions();
  if (recipe.overlap) clues.add_overlaps();
  if (recipe.numbers) clues.add_comparisons();
  clues.add_fits(recipe.numbers);
  if (recipe.links) clues.add_links();
}

}  // namespace polymath::weave
