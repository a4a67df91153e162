#include <algorithm>
#include <map>
#include <numeric>

#include "models/mske/model.hpp"
#include "ops/rows.hpp"

namespace polymath::mske {

/// Equation 16 in full, over the dynamic vocabulary.
class MskeDialog::Search final : public WordDecoder {
 public:
  Search(const MskeDialog& model, const MskeBatch& batch)
      : model_(model),
        batch_(batch),
        fixed_(model.lexicon_.words),
        memory_(model.encode(batch, {})),
        state_(memory_.last),
        samples_(batch.contexts.size()) {
    std::iota(samples_.begin(), samples_.end(), 0);
    for (const auto& vocabulary : batch.vocabularies)
      own_columns_ = std::max(own_columns_, vocabulary.own_columns());
  }

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& words) override {
    std::vector<int64_t> samples, inputs;
    for (size_t row = 0; row < parents.size(); ++row) {
      samples.push_back(samples_[parents[row]]);
      inputs.push_back(words[row] < fixed_.size()
                           ? words[row]
                           : fixed_.id(batch_.vocabularies[samples.back()].spelling(words[row])));
    }
    samples_ = std::move(samples);
    const Ids owners(samples_);
    const Tensor word = model_.words_(Ids(inputs));
    const auto [state, readout] = model_.step(memory_, samples_, ops::take_rows(memory_.read_gates, owners),
                                              ops::take_rows(state_, Ids(parents)), word);
    state_ = state;

    const Tensor query = at::cat({state, readout, word}, 1);
    const Tensor gates = model_.mode_gates(memory_, owners, query).exp();
    const Tensor generated = model_.generator_out_(at::elu(model_.generator_in_(query))).softmax(1);
    const Tensor mixture =
        at::cat({generated.mul_(gates.narrow(1, 0, 1)), ops::zeros({query.size(0), own_columns_})}, 1);
    generated_ = generated.cpu();
    copies_.clear();
    for (const CopyRoute& route : model_.copy_routes(memory_, owners, query)) {
      const Tensor shares = route.subset.spread(route.log_weights.exp()) * gates.narrow(1, route.gate, 1);
      mixture.scatter_add_(1, route.entries->columns_of(owners), shares);
      copies_.push_back({route.entries, shares.cpu()});
    }
    return mixture.log_();
  }

  OutputToken token(int64_t row, int64_t word) const override {
    const int64_t sample = samples_[row];
    std::map<Origin, float> shares;
    shares[{}] = word < fixed_.size() ? ops::row_of(generated_, row)[word] : -1;
    for (const auto& [entries, copied] : copies_) {
      const Span span = entries->spans[sample];
      for (int64_t entry = 0; entry < span.size(); ++entry) {
        if (entries->columns[sample * entries->longest + entry] != word) continue;
        shares[entries->origins[span.begin + entry]] += ops::floats(copied)[row * entries->longest + entry];
      }
    }
    auto largest = shares.begin();
    for (auto share = largest; share != shares.end(); ++share) {
      if (is_clearly_likelier(share->second, largest->second)) largest = share;
    }
    return {std::string(batch_.vocabularies[sample].spelling(word)), largest->first};
  }

  std::optional<Gates> gates(int64_t row) const override {
    Gates gates{generated_[row].sum().item<float>()};
    for (const auto& [entries, copied] : copies_) {
      const Span span = entries->spans[samples_[row]];
      if (!span.empty()) gates[entries->origins[span.begin].kind] += copied[row].sum().item<float>();
    }
    return gates;
  }

 private:
  struct Copy {
    const Entries* entries;
    Tensor shares;  ///< [rows, longest], on the host
  };

  const MskeDialog& model_;
  const MskeBatch& batch_;
  const Vocabulary& fixed_;
  Memory memory_;
  Tensor state_;
  std::vector<int64_t> samples_;  ///< of each row
  int64_t own_columns_ = 0;
  Tensor generated_;  ///< [rows, vocabulary]: the probability of generating each word, on the host
  std::vector<Copy> copies_;
};

std::unique_ptr<Decoder> MskeDialog::start_decoding(const Batch& batch) const {
  return std::make_unique<Search>(*this, dynamic_cast<const MskeBatch&>(batch));
}

}  // namespace polymath::mske
