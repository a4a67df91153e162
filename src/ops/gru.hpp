#pragma once

#include "ops/parameter.hpp"
#include "ops/ragged.hpp"

// Gates lie as in PyTorch: reset, update, candidate.
namespace polymath::ops {

/// One step, from both sides' projections [rows, 3 hidden] and the state [rows, hidden].
Tensor gru_step(const Tensor& from_input, const Tensor& from_state, const Tensor& state);

/// The state after each row of whole sequences, from projected inputs [rows, 3 hidden] and `first` states.
Tensor gru(const Tensor& from_inputs, const Tensor& first, Parameter& weight, Parameter& bias,
           const Timeline& timeline);

namespace plain {
Tensor gru_step(const Tensor& from_input, const Tensor& from_state, const Tensor& state);
Tensor gru(const Tensor& from_inputs, const Tensor& first, Parameter& weight, Parameter& bias,
           const Timeline& timeline);
}  // namespace plain

}  // namespace polymath::ops
