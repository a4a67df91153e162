#include "ops/rows.hpp"

#include <ATen/ops/linear.h>

#include "ops/cpu/kernels.hpp"

namespace polymath::ops {

Tensor plain::linear(const Tensor& rows, Parameter& weight, Parameter* bias) {
  return at::linear(rows, weight.tracked(), bias != nullptr ? bias->tracked() : Tensor());
}

Tensor plain::embed(Parameter& table, const Ids& ids) {
  return table.tracked().index_select(0, ids.tensor());
}

Tensor plain::take_rows(const Tensor& matrix, const Ids& rows) {
  return matrix.index_select(0, rows.tensor());
}

Tensor plain::target_log_probabilities(const Tensor& rows, Parameter& weight, Parameter* bias,
                                       const Ids& targets) {
  return plain::linear(rows, weight, bias)
      .log_softmax(1, at::kFloat)
      .gather(1, targets.tensor().unsqueeze(1))
      .squeeze(1);
}

namespace {

Tensor affine(const Tensor& rows, const Parameter& weight, const Parameter* bias) {
  const at::NoGradGuard no_gradient;
  return at::linear(rows, weight.value(), bias != nullptr ? bias->value() : Tensor());
}

Tensor gathered(const Tensor& matrix, const Ids& rows) {
  return matrix.detach().index_select(0, rows.tensor());
}

void add_to_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms) {
  cpu::add_to_rows(floats(matrix), rows.values(), floats(terms),
                   rows.size() > 0 ? terms.numel() / rows.size() : 0);
}

}  // namespace

Tensor linear(const Tensor& rows, Parameter& weight, Parameter* bias) {
  if (!tuned_for_cpu()) return plain::linear(rows, weight, bias);
  return record(affine(rows, weight, bias), {rows}, {&weight, bias},
                [rows, &weight, bias](const Tensor& gradient) {
                  weight.add_product(gradient, rows);
                  if (bias != nullptr)
                    cpu::add_column_sums(floats(bias->gradient()), floats(gradient), gradient.size(0),
                                         gradient.size(1));
                  return std::vector{gradient.mm(weight.value())};
                });
}

Tensor embed(Parameter& table, const Ids& ids) {
  if (!tuned_for_cpu()) return plain::embed(table, ids);
  return record(gathered(table.value(), ids), {}, {&table}, [&table, ids](const Tensor& gradient) {
    add_to_rows(table.gradient(), ids, gradient);
    return std::vector<Tensor>();
  });
}

Tensor take_rows(const Tensor& matrix, const Ids& rows) {
  if (!tuned_for_cpu()) return plain::take_rows(matrix, rows);
  return record(gathered(matrix, rows), {matrix}, {},
                [shape = matrix.sizes().vec(), rows](const Tensor& gradient) {
                  const Tensor total = zeros(shape);
                  add_to_rows(total, rows, gradient);
                  return std::vector{total};
                });
}

// One pass turns each row of logits into its gradient, up to a factor. That factor then goes on the narrow
// side of each product, so the logits are never passed over again.
Tensor target_log_probabilities(const Tensor& rows, Parameter& weight, Parameter* bias, const Ids& targets) {
  if (!tuned_for_cpu()) return plain::target_log_probabilities(rows, weight, bias, targets);
  const Tensor logits = affine(rows, weight, bias);
  const Tensor result = empty({targets.size()});
  const Tensor sums = empty({targets.size()});
  cpu::logits_to_gradients(floats(logits), logits.size(1), targets.values(), floats(result), floats(sums));
  return record(result, {rows}, {&weight, bias}, [=, &weight](const Tensor& gradient) {
    const Tensor factors = -gradient / sums;
    weight.add_product(logits, rows * factors.unsqueeze(1));
    if (bias != nullptr) bias->gradient().addmv_(logits.t(), factors);
    return std::vector{logits.mm(weight.value()).mul_(factors.unsqueeze(1))};
  });
}

}  // namespace polymath::ops
