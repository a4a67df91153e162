// The decoder's loop on padded tensors. It does more arithmetic than MskeDialog::step, but nothing in it
// depends on the batch beyond its shape, so a GPU can replay it as one graph.

#include <algorithm>
#include <iterator>

#include "models/mske/model.hpp"

namespace polymath::mske {

Tensor MskeDialog::run_padded(const Memory& memory, const Targets& gold, const Tensor& inputs) const {
  const int64_t rows = ops::Graphed::padded(std::ssize(gold.spans));
  const Padding targets(gold.spans, rows, ops::Graphed::padded(std::ssize(gold.timeline.times)));
  std::vector<Span> samples(gold.spans.size());
  for (int32_t sample = 0; sample < std::ssize(samples); ++sample) samples[sample] = {sample, sample + 1};
  const Padding by_sample(samples, rows, 1);

  std::vector<const Reader*> reading;
  std::vector<Parameter*> parameters = cell_.parameters();
  parameters.push_back(selection_.weight);
  std::vector<Tensor> operands = {targets.pad(inputs), by_sample.pad(memory.last).squeeze(1),
                                  by_sample.pad(memory.read_gates).squeeze(1)};
  for (size_t index = 0; index < readers_.size(); ++index) {
    const Reader& reader = readers_[index];
    if (!reader.duties().read) continue;
    reading.push_back(&reader);
    std::ranges::copy(reader.reading_parameters(), std::back_inserter(parameters));
    const auto& [entries, states] = memory.references[index];
    const Padding padding(entries->spans, rows,
                          index == 0 ? config_.history_words : sources_[index - 1]->most_entries());
    // The padding is zeroed, so a sample that lacks the source reads zero.
    operands.push_back(padding.pad(states.defined() ? states : ops::zeros({1, reader.width()}))
                           .masked_fill(padding.is_padding().unsqueeze(2), 0));
    operands.push_back(padding.is_padding());
  }

  return targets.unpad(loop_(operands, parameters, [&](const std::vector<Tensor>& given) {
    Tensor state = given[1];
    std::vector<Tensor> outputs;
    for (const Tensor& word : given[0].unbind(1)) {
      std::vector<Tensor> readouts(reading.size());
      for (size_t index = 0; index < reading.size(); ++index) {
        readouts[index] = reading[index]->read_padded(given[3 + 2 * index], given[4 + 2 * index], state);
      }
      Tensor readout;
      std::tie(state, readout) = select_and_update(readouts, given[2], state, word);
      outputs.push_back(at::cat({state, readout}, 1));
    }
    return at::stack(outputs, 1);
  }));
}

}  // namespace polymath::mske
