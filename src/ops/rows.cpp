#include "ops/rows.hpp"

#include "ops/launch.hpp"

namespace polymath::ops {

Tensor plain::linear(const Tensor& rows, Parameter& weight, Parameter* bias) {
  const at::ScalarType precision = weight.operand().scalar_type();
  const Tensor result = rows.to(precision).mm(weight.tracked().to(precision).t()).to(at::kFloat);
  return bias != nullptr ? result + bias->tracked() : result;
}

Tensor plain::embed(Parameter& table, const Ids& ids, int64_t bag) {
  const Tensor rows = table.tracked().index_select(0, ids.tensor());
  return bag == 1 ? rows : rows.unflatten(0, {ids.size() / bag, bag}).sum(1);
}

Tensor plain::add_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms) {
  return matrix.index_add(0, rows.tensor(), terms);
}

Tensor plain::take_rows(const Tensor& matrix, const Ids& rows) {
  return matrix.index_select(0, rows.tensor());
}

Tensor plain::target_log_probabilities(const Tensor& rows, Parameter& weight, Parameter* bias,
                                       const Ids& targets) {
  return plain::linear(rows, weight, bias).log_softmax(1).gather(1, targets.tensor().unsqueeze(1)).squeeze(1);
}

namespace {

Tensor affine(const Tensor& rows, const Tensor& weight, const Parameter* bias) {
  const Tensor result = ops::matmul(rows.to(weight.scalar_type()), weight.t());
  return bias != nullptr ? result.add_(bias->value()) : result;
}

Tensor gathered(const Tensor& matrix, const Ids& rows, int64_t bag = 1) {
  if (!matrix.is_cpu())
    return matrix.detach().index_select(0, rows.tensor()).unflatten(0, {rows.size() / bag, bag}).sum(1);
  const Tensor dense = matrix.detach().contiguous();
  Tensor sums = empty({rows.size() / bag, matrix.size(1)});
  cpu::sum_rows(floats(dense), rows.values(), bag, floats(sums), matrix.size(1));
  return sums;
}

void add_to_rows(const Tensor& matrix, const Ids& rows, const Tensor& terms, int64_t bag = 1) {
  if (matrix.is_cpu()) {
    cpu::add_to_rows(floats(matrix), rows.values(), bag, floats(terms), matrix.size(1));
  } else {
    matrix.index_add_(0, rows.tensor(), terms.unsqueeze(1).expand({-1, bag, -1}).flatten(0, 1));
  }
}

}  // namespace

Tensor linear(const Tensor& rows, Parameter& weight, Parameter* bias) {
  if (!runtime().tuned) return plain::linear(rows, weight, bias);
  const Tensor matrix = weight.operand();
  const Tensor inputs = rows.detach().to(matrix.scalar_type());
  const Tensor result = affine(inputs, matrix, bias);
  return record(result, {rows}, {&weight, bias}, [=, &weight](const Tensor& gradient) {
    const Tensor rounded = gradient.to(matrix.scalar_type());
    weight.add_matmul(rounded, inputs);
    if (bias != nullptr) bias->gradient().add_(gradient.sum(0));
    return std::vector{ops::matmul(rounded, matrix)};
  });
}

Tensor embed(Parameter& table, const Ids& ids, int64_t bag) {
  if (!runtime().tuned) return plain::embed(table, ids, bag);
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

// One pass turns each row of logits into its gradient, up to a scale. That scale then goes on the narrow
// side of each matmul, so the logits are never passed over again.
Tensor target_log_probabilities(const Tensor& rows, Parameter& weight, Parameter* bias, const Ids& targets) {
  if (!runtime().tuned) return plain::target_log_probabilities(rows, weight, bias, targets);
  const Tensor matrix = weight.operand();
  const Tensor logits = affine(rows.detach(), matrix, bias);
  const Tensor result = empty({targets.size()});
  const Tensor sums = empty({targets.size()});
  launch(LogitsToGradients{logits.size(1), floats(logits), targets.on_device(), floats(result), floats(sums)},
         targets.size());
  return record(result, {rows}, {&weight, bias}, [=, &weight](const Tensor& gradient) {
    const Tensor scales = (-gradient / sums).unsqueeze(1);
    const Tensor rounded = logits.to(matrix.scalar_type());
    weight.add_matmul(rounded, (rows * scales).to(matrix.scalar_type()));
    if (bias != nullptr) bias->gradient().addmv_(logits.t(), scales.squeeze(1));
    return std::vector{ops::matmul(rounded, matrix).mul_(scales)};
  });
}

}  // namespace polymath::ops
