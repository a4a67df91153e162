#include "ops/projection.hpp"

#include "ops/cpu/kernels.hpp"
#include "ops/onednn.hpp"

namespace polymath::ops {
namespace {

using onednn::Into;

/// Of the matmuls' operands. Only a training step rounds them.
at::ScalarType operand_type() {
  const bool rounds = runtime().bfloat16 && at::GradMode::is_enabled();
  return rounds && (!tuned_for_cpu() || onednn::has_bfloat16()) ? at::kBFloat16 : at::kFloat;
}

const Tensor& operand_like(const Tensor& rows, const Parameter& parameter) {
  return rows.scalar_type() == at::kFloat ? parameter.value() : parameter.rounded();
}

/// Calls `visit(outputs, factors)` with what picks each matrix's slice of those two from a tensor's axis.
void for_each_part(const LowRank& update, const auto& visit) {
  const int64_t rank = update.up->shape()[1];
  for (int64_t first = 0, factor = 0; const int64_t size : update.parts) {
    visit([&](const Tensor& all, int64_t axis) { return all.narrow(axis, first, size); },
          [&](const Tensor& all, int64_t axis) { return all.narrow(axis, factor, rank); });
    first += size;
    factor += rank;
  }
}

}  // namespace

Projection::Projection(Weights matrix, Weights bias, LowRank update)
    : outputs_(matrix.trained != nullptr ? matrix.trained->shape()[0] : matrix.frozen.size(0)),
      matrix_(std::move(matrix)),
      bias_(std::move(bias)),
      update_(std::move(update)) {
  if (matrix_.trained != nullptr) return;
  if (tuned_for_cpu()) {
    packed_ = std::make_shared<const onednn::PackedWeights>(std::exchange(matrix_.frozen, {}));
  } else {
    matrix_.frozen =
        matrix_.frozen.to(runtime().device, runtime().bfloat16 ? matrix_.frozen.scalar_type() : at::kFloat);
  }
}

Tensor Projection::plain(const Tensor& rows) const {
  const at::ScalarType type = operand_type();
  const Tensor inputs = rows.to(type);
  Tensor result = inputs.mm(matrix_.tracked().to(type).t()).to(at::kFloat);
  if (bias_.defined()) result = result + bias_.tracked();
  if (update_.up == nullptr) return result;
  const Tensor reduced = inputs.mm(update_.down->tracked().to(type).t()) * update_.scale;
  const Tensor up = update_.up->tracked().to(type);
  std::vector<Tensor> parts;
  for_each_part(update_, [&](auto outputs, auto factors) {
    parts.push_back(factors(reduced, 1).mm(outputs(up, 0).t()));
  });
  return result + at::cat(parts, 1);
}

Tensor Projection::reduce(const Tensor& rows) const {
  const Tensor reduced = empty({rows.size(0), update_.down->shape()[0]});
  onednn::multiply(rows, operand_like(rows, *update_.down).t(), reduced, Into::kOverwrite);
  return reduced.mul_(update_.scale).to(rows.scalar_type());
}

void Projection::add_to_gradients(const Tensor& rows, const Tensor& reduced, const Tensor& gradient,
                                  const Tensor& grad_rows) const {
  if (matrix_.trained != nullptr)
    onednn::multiply(gradient.t(), rows, matrix_.trained->gradient(), Into::kAdd);
  if (update_.up == nullptr) return;
  Tensor grad_reduced = empty(reduced.sizes());
  for_each_part(update_, [&](auto outputs, auto factors) {
    const Tensor part = outputs(gradient, 1);
    onednn::multiply(part, outputs(operand_like(rows, *update_.up), 0), factors(grad_reduced, 1),
                     Into::kOverwrite);
    onednn::multiply(part.t(), factors(reduced, 1), outputs(update_.up->gradient(), 0), Into::kAdd);
  });
  grad_reduced = grad_reduced.mul_(update_.scale).to(rows.scalar_type());
  onednn::multiply(grad_reduced.t(), rows, update_.down->gradient(), Into::kAdd);
  if (grad_rows.defined())
    onednn::multiply(grad_reduced, operand_like(rows, *update_.down), grad_rows, Into::kAdd);
}

Tensor Projection::operator()(const Activations& inputs, const Tensor& residual) const {
  if (!tuned_for_cpu()) return residual.defined() ? plain(inputs.rows) + residual : plain(inputs.rows);
  const at::ScalarType type = operand_type();
  const Tensor rows = inputs.rows.detach().contiguous().to(type);
  const Tensor result = residual.defined() ? residual.detach().clone() : empty({rows.size(0), outputs_});
  const Into into = residual.defined() ? Into::kAdd : Into::kOverwrite;
  packed_ ? packed_->forward(rows, result, into)
          : onednn::multiply(rows, operand_like(rows, *matrix_.trained).t(), result, into);
  if (bias_.defined()) result.add_(bias_.value());
  const Tensor reduced = update_.up != nullptr ? reduce(rows) : Tensor();
  if (reduced.defined()) {
    for_each_part(update_, [&](auto outputs, auto factors) {
      onednn::multiply(factors(reduced, 1), outputs(operand_like(rows, *update_.up), 0).t(),
                       outputs(result, 1), Into::kAdd);
    });
  }

  std::vector<Tensor> sources = {inputs.rows};
  if (residual.defined()) sources.push_back(residual);
  const auto backward = [this, type, reduced, shape = rows.sizes().vec(), count = sources.size(),
                         wants_gradient = inputs.rows.requires_grad(), recompute = inputs.recompute,
                         kept = inputs.recompute ? Tensor() : rows](const Tensor& gradient) {
    const Tensor rounded = gradient.to(type);
    std::vector<Tensor> results = {wants_gradient ? ops::empty(shape) : Tensor(), gradient};
    if (wants_gradient) {
      packed_
          ? packed_->backward(rounded, results[0])
          : onednn::multiply(rounded, operand_like(rounded, *matrix_.trained), results[0], Into::kOverwrite);
    }
    if (matrix_.trained != nullptr || reduced.defined())
      add_to_gradients(kept.defined() ? kept : recompute().to(type), reduced, rounded, results[0]);
    if (bias_.trained != nullptr)
      cpu::add_column_sums(floats(bias_.trained->gradient()), floats(gradient), shape[0], outputs_);
    results.resize(count);
    return results;
  };
  return record(result, sources, {matrix_.trained, bias_.trained, update_.down, update_.up}, backward);
}

}  // namespace polymath::ops
