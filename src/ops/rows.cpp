#include "ops/rows.hpp"

#include <ATen/ops/linear.h>

#include "ops/cpu/kernels.hpp"

namespace polymath::ops {

Tensor plain::linear(const Tensor& rows, Parameter& weight, Parameter* bias) {
  return at::linear(rows, weight.tracked(), bias != nullptr ? bias->tracked() : Tensor());
}

Tensor plain::embed(Parameter& table, const Ids& ids, int64_t bag) {
  const Tensor rows = table.tracked().index_select(0, ids.tensor());
  return bag == 1 ? rows : rows.unflatten(0, {ids.size() / bag, bag}).sum(1);
}

Tensor plain::add_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms) {
  return matrix.index_add(0, rows.tensor(), terms.to(matrix.scalar_type()));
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

Tensor gathered(const Tensor& matrix, const Ids& rows, int64_t bag = 1) {
  const Tensor dense = matrix.detach().contiguous();
  Tensor sums = empty({rows.size() / bag, matrix.size(1)});
  cpu::sum_rows(floats(dense), rows.values(), bag, floats(sums), matrix.size(1));
  return sums;
}

void add_to_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms, int64_t bag = 1) {
  cpu::add_to_rows(floats(matrix), rows.values(), bag, floats(terms), matrix.size(1));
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

Tensor embed(Parameter& table, const Ids& ids, int64_t bag) {
  if (!tuned_for_cpu()) return plain::embed(table, ids, bag);
  return record(gathered(table.value(), ids, bag), {}, {&table}, [&table, ids, bag](const Tensor& gradient) {
    add_to_rows(table.gradient(), ids, gradient, bag);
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

Tensor add_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms) {
  if (!tuned_for_cpu()) return plain::add_rows(matrix, rows, terms);
  const Tensor sums = matrix.detach().clone(at::MemoryFormat::Contiguous);
  add_to_rows(sums, rows, terms.detach().contiguous());
  return record(sums, {matrix, terms}, {},
                [rows](const Tensor& gradient) { return std::vector{gradient, gathered(gradient, rows)}; });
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
