#include "models/mske/reader.hpp"

#include "ops/attention.hpp"

namespace polymath::mske {

Reader::Reader(ParameterSet& parameters, const std::string& name, int64_t width, const Config& config,
               Uses uses)
    : uses_(uses), width_(width) {
  const int64_t hidden = config.hidden;
  if (uses.gated) {
    summary_query_ = Linear(parameters, name + ".summary_query", hidden, width, Bias::kNo);
    summary_value_ = Linear(parameters, name + ".summary_value", width, hidden, Bias::kNo);
    relevance_in_ = Linear(parameters, name + ".relevance.0", 2 * hidden, hidden, Bias::kYes);
    relevance_out_ = Linear(parameters, name + ".relevance.2", hidden, 1, Bias::kYes);
  }
  if (uses.read) {
    read_query_ = Linear(parameters, name + ".read_query", hidden, width, Bias::kNo);
    read_value_ = Linear(parameters, name + ".read_value", width, config.readout, Bias::kNo);
  }
  const int64_t query = hidden + config.readout + config.word;
  if (uses.copied) copy_query_ = Linear(parameters, name + ".copy_query", query, width, Bias::kNo);
}

Tensor Reader::log_relevance(const Reference& reference, const Blocks& blocks, const Tensor& last,
                             const Tensor& projected_last) const {
  const Tensor summary =
      summary_value_(ops::attend(summary_query_(last), reference.states, reference.states, blocks));
  const Tensor inner = at::elu(relevance_in_(at::cat({projected_last, summary}, 1)));
  return at::log_sigmoid(relevance_out_(inner)).squeeze(1);
}

Tensor Reader::read(const Reference& reference, const Blocks& blocks, const Tensor& state) const {
  return read_value_(ops::attend(read_query_(state), reference.states, reference.states, blocks));
}

Tensor Reader::read_padded(const Tensor& states, const Tensor& is_padding, const Tensor& state) const {
  const Tensor scores =
      states.bmm(read_query_(state).unsqueeze(2)).squeeze(2).masked_fill(is_padding, kMasked);
  return read_value_(scores.softmax(1).unsqueeze(1).bmm(states).squeeze(1));
}

Tensor Reader::copy(const Reference& reference, const Blocks& blocks, const Tensor& query) const {
  return ops::block_scores(copy_query_(query), reference.states, blocks, reference.entries->longest)
      .log_softmax(1);
}

}  // namespace polymath::mske
