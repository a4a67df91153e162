#include "ops/gru.hpp"

#include <ranges>

#include "ops/cpu/matrix.hpp"
#include "ops/launch.hpp"
#include "ops/rows.hpp"

namespace polymath::ops {

Tensor plain::gru_step(const Tensor& from_input, const Tensor& from_state, const Tensor& state) {
  const std::vector<Tensor> input = from_input.chunk(3, 1);
  const std::vector<Tensor> hidden = from_state.chunk(3, 1);
  const Tensor reset = (input[0] + hidden[0]).sigmoid();
  const Tensor update = (input[1] + hidden[1]).sigmoid();
  const Tensor candidate = (input[2] + reset * hidden[2]).tanh();
  return candidate + update * (state - candidate);
}

Tensor plain::gru(const Tensor& from_inputs, const Tensor& first, Parameter& weight, Parameter& bias,
                  const Timeline& timeline) {
  Tensor state = first.index_select(0, timeline.sequences.tensor());
  std::vector<Tensor> states;
  for (const Tensor& input : timeline.by_time(from_inputs)) {
    state = state.narrow(0, 0, input.size(0));
    state = ops::gru_step(input, ops::linear(state, weight, &bias), state);
    states.push_back(state);
  }
  return at::cat(states).index_select(0, timeline.places.tensor());
}

Tensor gru_step(const Tensor& from_input, const Tensor& from_state, const Tensor& state) {
  if (!runtime().tuned) return plain::gru_step(from_input, from_state, state);
  const int64_t rows = state.size(0);
  const int64_t width = state.size(1);
  const Tensor input = from_input.detach().contiguous();
  const Tensor hidden = from_state.detach().contiguous();
  const Tensor before = state.detach().contiguous();
  const Tensor gates = empty({rows, 3 * width});
  const Tensor after = empty({rows, width});
  launch(GruForward{width, floats(input), floats(hidden), floats(before), floats(gates), floats(after)},
         rows);
  return record(after, {from_input, from_state, state}, {}, [=](const Tensor& gradient) {
    const Tensor grad_input = empty({rows, 3 * width});
    const Tensor grad_hidden = hidden.clone();
    const Tensor grad_state = gradient.clone();
    launch(GruBackward{width, floats(gates), floats(before), floats(grad_input), floats(grad_hidden),
                       floats(grad_state)},
           rows);
    return std::vector{grad_input, grad_hidden, grad_state};
  });
}

// What the backward pass needs is kept by place in the timeline, so that each time's rows lie together and
// the weight gradient is one matmul after the loop.
Tensor gru(const Tensor& from_inputs, const Tensor& first, Parameter& weight, Parameter& bias,
           const Timeline& timeline) {
  if (!tuned_for_cpu()) return plain::gru(from_inputs, first, weight, bias, timeline);
  const int64_t rows = from_inputs.size(0);
  const int64_t width = first.size(1);
  const int64_t wide = 3 * width;
  const Tensor input = from_inputs.detach().contiguous();
  const Tensor before = empty({rows, width});
  const Tensor hidden = empty({rows, wide});
  const Tensor gates = empty({rows, wide});
  const Tensor states = empty({rows, width});

  const cpu::PackedMatrix transposed({floats(weight.value()), 1, width}, width, wide);
  const Tensor starts = first.detach().index_select(0, timeline.sequences.tensor());
  const Span* previous = nullptr;
  for (const Span& time : timeline.times) {
    for (int64_t place = time.begin; place < time.end; ++place) {
      const int64_t rank = place - time.begin;
      const float* state = previous != nullptr
                               ? floats(states) + timeline.visits[previous->begin + rank] * width
                               : floats(starts) + rank * width;
      std::copy_n(state, width, floats(before) + place * width);
      std::copy_n(floats(bias.value()), wide, floats(hidden) + place * wide);
    }
    transposed.add_matmul({floats(before) + time.begin * width, width}, time.size(),
                          {floats(hidden) + time.begin * wide, wide});
    for (int64_t place = time.begin; place < time.end; ++place) {
      const int64_t row = timeline.visits[place];
      cpu::run(GruForward{width, floats(input) + row * wide, floats(hidden) + place * wide,
                          floats(before) + place * width, floats(gates) + place * wide,
                          floats(states) + row * width},
               1);
    }
    previous = &time;
  }

  return record(states, {from_inputs, first}, {&weight, &bias}, [=, &weight, &bias](const Tensor& gradient) {
    const cpu::PackedMatrix weights({floats(weight.value()), width}, wide, width);
    const Tensor grad_inputs = empty({rows, wide});
    const Tensor carried = zeros({timeline.sequences.size(), width});
    for (const Span time : timeline.times | std::views::reverse) {
      for (int64_t place = time.begin; place < time.end; ++place) {
        const int64_t row = timeline.visits[place];
        float* grad_state = floats(carried) + (place - time.begin) * width;
        cpu::add_column_sums(grad_state, floats(gradient) + row * width, 1, width);
        cpu::run(GruBackward{width, floats(gates) + place * wide, floats(before) + place * width,
                             floats(grad_inputs) + row * wide, floats(hidden) + place * wide, grad_state},
                 1);
      }
      weights.add_matmul({floats(hidden) + time.begin * wide, wide}, time.size(), {floats(carried), width});
    }
    weight.add_matmul(hidden, before);
    cpu::add_column_sums(floats(bias.gradient()), floats(hidden), rows, wide);
    return std::vector{grad_inputs,
                       empty(carried.sizes()).index_copy_(0, timeline.sequences.tensor(), carried)};
  });
}

}  // namespace polymath::ops
