#include <algorithm>
#include <limits>

#include "models/kokhan/model.hpp"
#include "ops/attention.hpp"
#include "ops/rows.hpp"

namespace polymath::kokhan {

/// Searches over sketches. Choosing a tag emits the likeliest entity that the answer has not named yet, and
/// once there is none, no tag can be chosen.
class KokHan::Search final : public WordDecoder {
 public:
  Search(const KokHan& model, const KokHanBatch& batch)
      : model_(model),
        symbols_(model.symbols_),
        batch_(batch),
        memory_(model.encode(batch, {})),
        state_(memory_.first_state) {
    for (int64_t sample = 0; sample < std::ssize(batch.contexts); ++sample) rows_.push_back({sample});
  }

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& words) override {
    std::vector<Row> rows;
    for (size_t index = 0; index < parents.size(); ++index) {
      Row& row = rows.emplace_back(rows_[parents[index]]);
      if (words[index] >= symbols_.first_tag() && row.choice != nullptr)
        row.named.push_back(row.choice->value);
    }
    rows_ = std::move(rows);
    state_ = model_.decoder_.step(model_.embedding_(Ids(words)), ops::take_rows(state_, Ids(parents)));  // 8
    point();

    logits_ = model_.generator_(state_).narrow(1, 0, symbols_.end_of_tags()).cpu().contiguous();  // 9
    for (int64_t row = 0; row < std::ssize(rows_); ++row) mask_logits(rows_[row], ops::row_of(logits_, row));
    return logits_.log_softmax(1);
  }

  OutputToken token(int64_t row, int64_t word) const override {
    if (word < symbols_.first_tag())
      return {std::string(symbols_.lexicon().words.spelling(static_cast<int32_t>(word))), {}};
    const Graph::Node& node = *rows_[row].choice;
    return {std::string(batch_.contexts[rows_[row].sample].spelling(node.value)), node.origin};
  }

  std::optional<Gates> gates(int64_t row) const override {
    const Tensor next = logits_[row].softmax(0);
    Gates gates{next.slice(0, 0, symbols_.first_tag()).sum().item<float>()};
    if (const Graph::Node* choice = rows_[row].choice)
      gates[choice->origin.kind] = next.slice(0, symbols_.first_tag()).sum().item<float>();
    return gates;
  }

 private:
  struct Row {
    int64_t sample;
    std::vector<Word> named;
    const Graph::Node* choice = nullptr;  ///< what a tag would emit next
  };

  std::span<const Graph::Node* const> candidates_of(const Row& row) const {
    return slice(batch_.candidates.details, batch_.candidates.spans[row.sample]);
  }

  // Equation 10.
  void point() {
    std::vector<int64_t> samples(rows_.size());
    std::ranges::transform(rows_, samples.begin(), &Row::sample);
    const auto [subset, blocks] = Lookup(samples, batch_.candidates.spans);
    if (subset.empty()) return;
    const int64_t width = batch_.candidates.longest;
    const Tensor weights =
        ops::block_scores(subset.take(state_), memory_.candidates, blocks, width).softmax(1).cpu();
    for (int64_t index = 0; index < subset.rows().size(); ++index)
      choose(rows_[subset.rows()[index]], ops::floats(weights) + index * width);
  }

  /// The entity with the most weight over all its nodes, by its heaviest node.
  void choose(Row& row, const float* weights) {
    const auto candidates = candidates_of(row);
    totals_.assign(batch_.contexts[row.sample].strings.size(), 0);
    for (size_t index = 0; index < candidates.size(); ++index)
      totals_[candidates[index]->value] += weights[index];
    for (const Word named : row.named) totals_[named] = -1;
    row.choice = nullptr;
    float heaviest = 0;
    for (size_t index = 0; index < candidates.size(); ++index) {
      const Word value = candidates[index]->value;
      if (totals_[value] < 0) continue;
      const bool better =
          row.choice == nullptr ||
          (value == row.choice->value ? is_clearly_likelier(weights[index], heaviest)
                                      : is_clearly_likelier(totals_[value], totals_[row.choice->value]));
      if (!better) continue;
      heaviest = weights[index];
      row.choice = candidates[index];
    }
  }

  void mask_logits(const Row& row, std::span<float> logits) const {
    constexpr float kNever = -std::numeric_limits<float>::infinity();
    if (row.choice == nullptr) std::ranges::fill(logits.subspan(symbols_.first_tag()), kNever);
    // As in training, a value of these tables is emitted by a tag and never as a word.
    for (const Graph::Node* node : candidates_of(row)) {
      if (node->origin.kind == Origin::kCell && node->symbols[2] != kUnknown)
        logits[node->symbols[2]] = kNever;
    }
  }

  const KokHan& model_;
  const Symbols& symbols_;
  const KokHanBatch& batch_;
  Memory memory_;
  Tensor state_;
  Tensor logits_;  ///< [rows, words and tags], on the host
  std::vector<Row> rows_;
  std::vector<float> totals_;
};

std::unique_ptr<Decoder> KokHan::start_decoding(const Batch& batch) const {
  return std::make_unique<Search>(*this, dynamic_cast<const KokHanBatch&>(batch));
}

}  // namespace polymath::kokhan
