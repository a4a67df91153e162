#include "ops/transformer.hpp"

#include <ATen/ops/rms_norm.h>
#include <ATen/ops/silu.h>

#include "ops/cpu/transformer.hpp"
#include "ops/launch.hpp"

namespace polymath::ops {

Tensor plain::rms_norm(const Tensor& rows, const Weights& gains, float epsilon) {
  return at::rms_norm(rows, {rows.size(1)}, gains.tracked(), epsilon);
}

Tensor plain::swiglu(const Tensor& rows) {
  const std::vector<Tensor> halves = rows.chunk(2, 1);
  return at::silu(halves[0]) * halves[1];
}

Tensor plain::rotate(const Tensor& rows, int64_t heads, const Angles& angles) {
  const int64_t pairs = angles.cosines.size(1);
  const int64_t turned = 2 * heads * pairs;
  const std::vector<Tensor> halves = rows.slice(1, 0, turned).unflatten(1, {heads, 2, pairs}).unbind(2);
  const Tensor cosines = angles.cosines.unsqueeze(1);
  const Tensor sines = angles.sines.unsqueeze(1);
  const Tensor rotated =
      at::stack({halves[0] * cosines - halves[1] * sines, halves[1] * cosines + halves[0] * sines}, 2);
  return at::cat({rotated.flatten(1), rows.slice(1, turned)}, 1);
}

Tensor plain::log_softmax_at(const Tensor& logits, const Ids& targets) {
  return logits.log_softmax(1).gather(1, targets.tensor().unsqueeze(1)).squeeze(1);
}

Activations rms_norm(const Tensor& rows, const Weights& gains, float epsilon) {
  if (!tuned_for_cpu()) return {plain::rms_norm(rows, gains, epsilon)};
  const Tensor inputs = rows.detach().contiguous();
  const cpu::RmsNorm norm{inputs.size(0), inputs.size(1), floats(inputs), floats(gains.value()), epsilon};
  const auto compute = [inputs, norm] {
    Tensor outputs = empty(inputs.sizes());
    norm.forward(floats(outputs));
    return outputs;
  };
  Parameter* trained = gains.trained;
  if (trained == nullptr && !rows.requires_grad()) return {compute(), compute};
  const auto backward = [inputs, norm, trained](const Tensor& gradient) {
    const Tensor grad_inputs = empty(inputs.sizes());
    norm.backward(floats(gradient), floats(grad_inputs),
                  trained != nullptr ? floats(trained->gradient()) : nullptr);
    return std::vector{grad_inputs};
  };
  return {record(compute(), {rows}, {trained}, backward), compute};
}

Activations swiglu(const Tensor& rows) {
  if (!tuned_for_cpu()) return {plain::swiglu(rows)};
  const Tensor inputs = rows.detach().contiguous();
  const cpu::SwiGlu gate{inputs.size(0), inputs.size(1) / 2, floats(inputs)};
  const auto compute = [inputs, gate] {
    Tensor outputs = empty({inputs.size(0), gate.width});
    gate.forward(floats(outputs));
    return outputs;
  };
  const auto backward = [inputs, gate](const Tensor& gradient) {
    const Tensor grad_inputs = empty(inputs.sizes());
    gate.backward(floats(gradient), floats(grad_inputs));
    return std::vector{grad_inputs};
  };
  return {record(compute(), {rows}, {}, backward), compute};
}

Tensor rotate(const Tensor& rows, int64_t heads, const Angles& angles) {
  if (!tuned_for_cpu()) return plain::rotate(rows, heads, angles);
  const auto turn = [heads, angles](const Tensor& matrix, float direction) {
    const auto& [cosines, sines] = angles;
    cpu::Rotation{matrix.size(0), matrix.size(1), heads, cosines.size(1), floats(cosines), floats(sines)}
        .apply(floats(matrix), direction);
    return matrix;
  };
  return record(turn(rows.detach().contiguous(), 1), {rows}, {},
                [turn](const Tensor& gradient) { return std::vector{turn(gradient, -1)}; });
}

Tensor log_softmax_at(const Tensor& logits, const Ids& targets) {
  if (!runtime().tuned) return plain::log_softmax_at(logits, targets);
  const Tensor table = logits.detach().contiguous();
  const Tensor result = empty({targets.size()});
  const Tensor sums = empty({targets.size()});
  launch(LogitsToGradients{table.size(1), floats(table), targets.on_device(), floats(result), floats(sums)},
         targets.size());
  return record(result, {logits}, {}, [table, sums](const Tensor& gradient) {
    return std::vector{table.mul_((-gradient / sums).unsqueeze(1))};
  });
}

}  // namespace polymath::ops
