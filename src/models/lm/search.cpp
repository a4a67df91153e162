#include "models/lm/filling.hpp"
#include "models/lm/model.hpp"

namespace polymath::lm {

/// Each hypothesis is a leaf of the prompts' tree, so those of a beam share their keys and values.
class LanguageModel::Search final : public Decoder {
 public:
  Search(const LanguageModel& model, const LmBatch& batch)
      : model_(model), batch_(batch), tree_(batch.tree), words_(model.lexicon_.tokenizer) {
    for (const int64_t node : batch.prompt_ends) rows_.push_back({rows_.size(), node});
  }

  SpecialTokens special_tokens() const override {
    return {.start = kStart, .stop = {model_.base_.chat().footer().front()}};
  }

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& ids) override {
    const std::vector<Row> before = std::exchange(rows_, {});
    std::vector<int64_t> nodes;
    for (size_t index = 0; index < parents.size(); ++index) {
      Row& row = rows_.emplace_back(before[parents[index]]);
      if (ids[index] != kStart) {
        row.node = tree_.append(row.node, ids[index]);
        Grammar::advance(row.key, bytes_of(ids[index]), batch_.references[row.sample]);
      }
      nodes.push_back(row.node);
    }
    const Network& network = model_.network_;
    Tensor table = network.logits(network.states(tree_, nodes, cache_)).log_softmax(1).cpu();
    for (int64_t row = 0; row < std::ssize(rows_); ++row)
      model_.grammar_.forbid(ops::row_of(table, row), rows_[row].key, batch_.references[rows_[row].sample]);
    return table;
  }

  OutputToken token(int64_t /*row*/, int64_t id) const override { return {bytes_of(id)}; }

  void finish(int64_t row, std::vector<OutputToken>& tokens) override {
    const size_t sample = rows_[row].sample;
    tokens = fill_references(joined(tokens), batch_.references[sample], batch_.contexts[sample], words_);
  }

 private:
  static constexpr int64_t kStart = -1;

  struct Row {
    size_t sample;
    int64_t node;
    OpenKey key;
  };

  const std::string& bytes_of(int64_t id) const {
    return model_.base_.tokenizer().bytes_of(static_cast<int32_t>(id));
  }

  const LanguageModel& model_;
  const LmBatch& batch_;
  TokenTree tree_;
  KeyValueCache cache_;
  std::vector<Row> rows_;
  Tokenizer words_;
};

std::unique_ptr<Decoder> LanguageModel::start_decoding(const Batch& batch) const {
  return std::make_unique<Search>(*this, dynamic_cast<const LmBatch&>(batch));
}

}  // namespace polymath::lm
