#include "ops/cpu/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "ops/cpu/parallel.hpp"
#include "ops/cpu/vector_math.hpp"

namespace polymath::ops::cpu {
namespace {

struct Exponentials {
  float peak;
  float sum;
};

/// Replaces x by e^(scale (x - peak)).
POLYMATH_CLONED Exponentials exponentiate(float* row, int64_t width, float scale) {
  float peak = row[0];
#pragma omp simd reduction(max : peak)
  for (int64_t i = 0; i < width; ++i) peak = row[i] > peak ? row[i] : peak;
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < width; ++i) {
    row[i] = exponential(scale * (row[i] - peak));
    sum += row[i];
  }
  return {peak, sum};
}

}  // namespace

POLYMATH_CLONED void sum_rows(const float* matrix, std::span<const int64_t> rows, int64_t bag, float* sums,
                              int64_t width) {
  for (; !rows.empty(); rows = rows.subspan(bag), sums += width) {
    std::copy_n(matrix + rows.front() * width, width, sums);
    for (const int64_t row : rows.subspan(1, bag - 1)) {
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) sums[i] += matrix[row * width + i];
    }
  }
}

POLYMATH_CLONED void add_to_rows(float* matrix, std::span<const int64_t> rows, int64_t bag,
                                 const float* terms, int64_t width) {
  for (; !rows.empty(); rows = rows.subspan(bag), terms += width) {
    for (const int64_t row : rows.first(bag)) {
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) matrix[row * width + i] += terms[i];
    }
  }
}

POLYMATH_CLONED void add_column_sums(float* sums, const float* matrix, int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows; ++row) {
#pragma omp simd
    for (int64_t i = 0; i < width; ++i) sums[i] += matrix[row * width + i];
  }
}

POLYMATH_CLONED void drop(const float* from, float* to, int64_t width, int64_t row_key, const Dropout& site) {
  const uint32_t row = Dropout::scramble(static_cast<uint32_t>(row_key) ^ site.site_key());
  const uint32_t threshold = site.threshold();
  const float gain = site.gain();
  const auto columns = static_cast<int32_t>(width);
#pragma omp simd
  for (int32_t i = 0; i < columns; ++i) {
    to[i] =
        from[i] *
        (Dropout::scramble(row + static_cast<uint32_t>(i) * Dropout::kColumnFactor) >= threshold ? gain : 0);
  }
}

POLYMATH_CLONED void softmax(float* matrix, int64_t rows, int64_t width, float scale) {
  for (float* row = matrix; row != matrix + rows * width; row += width) {
    const float inverse = 1 / exponentiate(row, width, scale).sum;
#pragma omp simd
    for (int64_t i = 0; i < width; ++i) row[i] *= inverse;
  }
}

POLYMATH_CLONED void softmax_backward(const float* weights, float* gradient, int64_t rows, int64_t width,
                                      float scale) {
  for (int64_t row = 0; row < rows; ++row, weights += width, gradient += width) {
    float mean = 0;
#pragma omp simd reduction(+ : mean)
    for (int64_t i = 0; i < width; ++i) mean += weights[i] * gradient[i];
#pragma omp simd
    for (int64_t i = 0; i < width; ++i) gradient[i] = scale * weights[i] * (gradient[i] - mean);
  }
}

void logits_to_gradients(float* logits, int64_t width, std::span<const int64_t> targets,
                         float* log_probabilities, float* sums) {
  parallel_for(std::ssize(targets), [=](int64_t index) {
    float* row = logits + index * width;
    const float chosen = row[targets[index]];
    const auto [peak, sum] = exponentiate(row, width, 1);
    log_probabilities[index] = chosen - peak - std::log(sum);
    sums[index] = sum;
    row[targets[index]] -= sum;
  });
}

POLYMATH_CLONED void gru_forward(const float* from_input, const float* from_state, const float* before,
                                 float* gates, float* after, int64_t width) {
  // Two short loops keep more divisions in flight than one long one.
#pragma omp simd
  for (int64_t i = 0; i < 2 * width; ++i) gates[i] = sigmoid(from_input[i] + from_state[i]);
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) {
    const float candidate =
        hyperbolic_tangent(from_input[2 * width + i] + gates[i] * from_state[2 * width + i]);
    gates[2 * width + i] = candidate;
    after[i] = candidate + gates[width + i] * (before[i] - candidate);
  }
}

POLYMATH_CLONED void gru_backward(const float* gates, const float* before, float* to_input, float* hidden,
                                  float* state, int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) {
    const float reset = gates[i];
    const float update = gates[width + i];
    const float candidate = gates[2 * width + i];
    const float to_candidate = state[i] * (1 - update) * (1 - candidate * candidate);
    const float to_reset = to_candidate * hidden[2 * width + i] * reset * (1 - reset);
    const float to_update = state[i] * (before[i] - candidate) * update * (1 - update);
    to_input[i] = hidden[i] = to_reset;
    to_input[width + i] = hidden[width + i] = to_update;
    to_input[2 * width + i] = to_candidate;
    hidden[2 * width + i] = to_candidate * reset;
    state[i] *= update;
  }
}

POLYMATH_CLONED double sum_of_squares(const float* values, int64_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; ++i) sum += values[i] * values[i];
  return sum;
}

POLYMATH_CLONED void adam(float* weights, float* gradients, float* means, float* squares, float* average,
                          int64_t count, AdamStep step) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    const float gradient = gradients[i] * step.gradient_scale;
    const float mean = means[i] + (1 - AdamStep::kBeta1) * (gradient - means[i]);
    const float square = AdamStep::kBeta2 * squares[i] + (1 - AdamStep::kBeta2) * gradient * gradient;
    weights[i] = weights[i] * step.weight_scale -
                 step.step_size * mean / (std::sqrt(square * step.square_scale) + AdamStep::kEpsilon);
    means[i] = mean;
    squares[i] = square;
    gradients[i] = 0;
  }
  if (average == nullptr) return;
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) average[i] += step.average_step * (weights[i] - average[i]);
}

}  // namespace polymath::ops::cpu
