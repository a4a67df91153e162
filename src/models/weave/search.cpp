#include <algorithm>

#include "models/weave/model.hpp"
#include "ops/rows.hpp"

namespace polymath::weave {

/// Searches over the extended vocabulary. All routes to one word add up, and so do the members.
class Weave::Search final : public WordDecoder {
 public:
  Search(const Weave& model, const WeaveBatch& batch)
      : model_(model), vocabulary_(model.lexicon_.words), batch_(batch) {
    for (const Network& member : model.members_)
      states_.push_back(memories_.emplace_back(member.encode(batch, {})).first_states);
    for (int64_t sample = 0; sample < std::ssize(batch.inputs); ++sample) {
      rows_.push_back({sample, CopyState(batch.inputs[sample])});
      most_extended_ = std::max(most_extended_, std::ssize(batch.inputs[sample].extended_words));
    }
  }

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& words) override {
    std::vector<Row> rows;
    StepWriter writer(batch_, std::ssize(parents), model_.config_.copy_state);
    for (size_t index = 0; index < parents.size(); ++index) {
      Row& row = rows.emplace_back(rows_[parents[index]]);
      if (words[index] != kBegin) row.state.append(static_cast<int32_t>(words[index]));
      writer.add(row.sample, row.state);
    }
    rows_ = std::move(rows);
    run_members(writer.finish({}), Ids(parents));

    const Tensor probabilities = at::cat({generated_, at::zeros({std::ssize(rows_), most_extended_})}, 1);
    for (int64_t row = 0; row < std::ssize(rows_); ++row) add_copies(row, ops::row_of(probabilities, row));
    return probabilities.log_();
  }

  OutputToken token(int64_t row, int64_t word) const override {
    const EncoderInput& input = input_of(row);
    const bool is_extended = word >= vocabulary_.size();
    const Context& context = batch_.contexts[rows_[row].sample];
    OutputToken token{std::string(is_extended
                                      ? context.spelling(input.extended_words[word - vocabulary_.size()])
                                      : vocabulary_.spelling(static_cast<int32_t>(word)))};
    float heaviest = is_extended ? -1 : ops::row_of(generated_, row)[word];
    for (int32_t index = 0; index < input.entries(); ++index) {
      const EncoderInput::Entry& entry = input.entry(index);
      if (!entry.copyable || entry.output_id != word || !is_clearly_likelier(routes_of(row)[index], heaviest))
        continue;
      heaviest = routes_of(row)[index];
      token.origin = entry.origin;
    }
    return token;
  }

  std::optional<Gates> gates(int64_t row) const override {
    Gates gates{};
    gates[Origin::kVocabulary] = routes_of(row)[batch_.width];
    for (int32_t index = 0; index < input_of(row).entries(); ++index)
      gates[input_of(row).entry(index).origin.kind] += routes_of(row)[index];
    return gates;
  }

 private:
  struct Row {
    int64_t sample;
    CopyState state;
  };

  const EncoderInput& input_of(int64_t row) const { return batch_.inputs[rows_[row].sample]; }
  const float* routes_of(int64_t row) const { return ops::floats(routes_) + row * (batch_.width + 1); }

  void run_members(const Steps& steps, const Ids& parents) {
    for (size_t member = 0; member < states_.size(); ++member) {
      const Network& network = model_.members_[member];
      states_[member] = ops::take_rows(states_[member], parents);
      const Network::DecoderOutput output = network.advance(states_[member], steps, memories_[member]);
      const Tensor routes = output.routes.softmax(1) / std::ssize(states_);
      const Tensor generated =
          network.vocabulary_logits(output.readout).softmax(1).mul_(routes.narrow(1, batch_.width, 1));
      routes_ = member == 0 ? routes : routes_.add_(routes);
      generated_ = member == 0 ? generated : generated_.add_(generated);
    }
    routes_ = routes_.cpu();
    generated_ = generated_.cpu();
  }

  /// The probability of a route that training masks counts as <unk>.
  void add_copies(int64_t row, std::span<float> probabilities) const {
    const EncoderInput& input = input_of(row);
    for (const int32_t word : input.banned_words)
      probabilities[kUnknown] += std::exchange(probabilities[word], 0);
    for (int32_t index = 0; index < input.entries(); ++index) {
      const EncoderInput::Entry& entry = input.entry(index);
      probabilities[entry.copyable ? entry.output_id : kUnknown] += routes_of(row)[index];
    }
  }

  const Weave& model_;
  const Vocabulary& vocabulary_;
  const WeaveBatch& batch_;
  std::vector<Network::Memory> memories_;  ///< of each member
  std::vector<Tensor> states_;
  std::vector<Row> rows_;
  int64_t most_extended_ = 0;
  Tensor routes_;     ///< [rows, width + 1]
  Tensor generated_;  ///< [rows, vocabulary]
};

std::unique_ptr<Decoder> Weave::start_decoding(const Batch& batch) const {
  return std::make_unique<Search>(*this, dynamic_cast<const WeaveBatch&>(batch));
}

}  // namespace polymath::weave
