#include "ops/cpu/transformer.hpp"

#include <vector>

#include "ops/cpu/parallel.hpp"
#include "ops/elements.hpp"

namespace polymath::ops::cpu {
namespace {

[[gnu::always_inline]] inline float inverse_rms(const float* row, int64_t width, float epsilon) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < width; ++i) sum += row[i] * row[i];
  return 1 / std::sqrt(sum / static_cast<float>(width) + epsilon);
}

POLYMATH_CLONED void normalize_row(const RmsNorm norm, const float* row, float* out) {
  const float scale = inverse_rms(row, norm.width, norm.epsilon);
#pragma omp simd
  for (int64_t i = 0; i < norm.width; ++i) out[i] = row[i] * scale * norm.gains[i];
}

/// Returns the row's scale.
POLYMATH_CLONED float normalize_row_backward(const RmsNorm norm, const float* row, const float* gradient,
                                             float* out) {
  const float scale = inverse_rms(row, norm.width, norm.epsilon);
  float along = 0;
#pragma omp simd reduction(+ : along)
  for (int64_t i = 0; i < norm.width; ++i) along += gradient[i] * norm.gains[i] * row[i];
  along *= scale * scale / static_cast<float>(norm.width);
#pragma omp simd
  for (int64_t i = 0; i < norm.width; ++i) out[i] = scale * (gradient[i] * norm.gains[i] - along * row[i]);
  return scale;
}

POLYMATH_CLONED void add_products(const float* left, const float* right, float scale, float* sums,
                                  int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) sums[i] += scale * left[i] * right[i];
}

POLYMATH_CLONED void gate_row(const float* row, float* out, int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) out[i] = row[i] * sigmoid(row[i]) * row[width + i];
}

POLYMATH_CLONED void gate_row_backward(const float* row, const float* gradient, float* out, int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) {
    const float open = sigmoid(row[i]);
    out[i] = gradient[i] * row[width + i] * open * (1 + row[i] * (1 - open));
    out[width + i] = gradient[i] * row[i] * open;
  }
}

POLYMATH_CLONED void rotate_row(const Rotation rotation, int64_t row, float* head, float direction) {
  const int64_t pairs = rotation.pairs;
  const float* cosines = rotation.cosines + row * pairs;
  const float* sines = rotation.sines + row * pairs;
  for (int64_t index = 0; index < rotation.heads; ++index, head += 2 * pairs) {
#pragma omp simd
    for (int64_t i = 0; i < pairs; ++i) {
      const float first = head[i];
      const float second = head[pairs + i];
      head[i] = first * cosines[i] - direction * second * sines[i];
      head[pairs + i] = second * cosines[i] + direction * first * sines[i];
    }
  }
}

}  // namespace

void RmsNorm::forward(float* outputs) const {
  parallel_for(rows, [&](int64_t row) { normalize_row(*this, inputs + row * width, outputs + row * width); });
}

void RmsNorm::backward(const float* grad_outputs, float* grad_inputs, float* grad_gains) const {
  std::vector<float> scales(rows);
  parallel_for(rows, [&](int64_t row) {
    const int64_t first = row * width;
    scales[row] = normalize_row_backward(*this, inputs + first, grad_outputs + first, grad_inputs + first);
  });
  for (int64_t row = 0; grad_gains != nullptr && row < rows; ++row)
    add_products(inputs + row * width, grad_outputs + row * width, scales[row], grad_gains, width);
}

void SwiGlu::forward(float* outputs) const {
  parallel_for(rows, [&](int64_t row) { gate_row(inputs + 2 * row * width, outputs + row * width, width); });
}

void SwiGlu::backward(const float* grad_outputs, float* grad_inputs) const {
  parallel_for(rows, [&](int64_t row) {
    const int64_t first = row * width;
    gate_row_backward(inputs + 2 * first, grad_outputs + first, grad_inputs + 2 * first, width);
  });
}

void Rotation::apply(float* matrix, float direction) const {
  parallel_for(rows, [&](int64_t row) { rotate_row(*this, row, matrix + row * width, direction); });
}

}  // namespace polymath::ops::cpu
