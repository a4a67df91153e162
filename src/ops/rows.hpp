#pragma once

#include "ops/parameter.hpp"

// Here and in the other headers of this folder, `ops::f` runs the tuned form where there is one for the
// device, and otherwise `ops::plain::f`, which states the same function in ATen and leaves its gradient to
// autograd.
namespace polymath::ops {

/// `rows` Wᵀ + b.
Tensor linear(const Tensor& rows, Parameter& weight, Parameter* bias = nullptr);

/// The sum of the table's rows for each `bag` ids in turn. The backward pass touches only those rows.
Tensor embed(Parameter& table, const Ids& ids, int64_t bag = 1);

/// A matrix's rows by number, with repeats allowed.
Tensor take_rows(const Tensor& matrix, const Ids& rows);

/// The matrix with `terms` added to some of its rows.
Tensor add_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms);

/// For each bitset in `flags` [rows, width], the sum of its bits' `weights` [rows, bits]: [rows, width].
Tensor sum_flagged(const Tensor& weights, const Ids& flags);

/// log softmax(`rows` Wᵀ + b) at each row's target: the output layer and its loss in one.
Tensor target_log_probabilities(const Tensor& rows, Parameter& weight, Parameter* bias, const Ids& targets);

namespace plain {
Tensor linear(const Tensor& rows, Parameter& weight, Parameter* bias = nullptr);
Tensor embed(Parameter& table, const Ids& ids, int64_t bag = 1);
Tensor take_rows(const Tensor& matrix, const Ids& rows);
Tensor add_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms);
Tensor target_log_probabilities(const Tensor& rows, Parameter& weight, Parameter* bias, const Ids& targets);
Tensor sum_flagged(const Tensor& weights, const Ids& flags);
}  // namespace plain

}  // namespace polymath::ops
