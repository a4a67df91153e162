#include "ops/cpu/kernels.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "ops/cpu/parallel.hpp"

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

// By value, so that the compiler knows that no store changes the kernel's own pointers.
template <class Kernel>
[[gnu::always_inline]] inline void each_element(const Kernel kernel, int64_t rows) {
  const auto width = static_cast<int32_t>(kernel.width);
  for (int64_t row = 0; row < rows; ++row) {
#pragma omp simd
    for (int32_t column = 0; column < width; ++column) kernel(row, column);
  }
}

POLYMATH_CLONED void run_rows(const GruForward& kernel, int64_t rows) { each_element(kernel, rows); }
POLYMATH_CLONED void run_rows(const GruBackward& kernel, int64_t rows) { each_element(kernel, rows); }
POLYMATH_CLONED void run_rows(const Drop& kernel, int64_t rows) { each_element(kernel, rows); }

constexpr int64_t kPiece = 1 << 14;

int64_t pieces_of(int64_t count) { return (count + kPiece - 1) / kPiece; }

POLYMATH_CLONED float squares_of_piece(const float* values, int64_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; ++i) sum += values[i] * values[i];
  return sum;
}

POLYMATH_CLONED void update_piece(const AdamUpdate kernel, int64_t begin, int64_t end) {
#pragma omp simd
  for (int64_t i = begin; i < end; ++i) kernel.update(i);
  if (kernel.average == nullptr) return;
#pragma omp simd
  for (int64_t i = begin; i < end; ++i) kernel.update_average(i);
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

double sum_of_squares(const float* values, int64_t count) {
  std::vector<double> sums(pieces_of(count));
  parallel_for(std::ssize(sums), [&](int64_t piece) {
    sums[piece] = squares_of_piece(values + piece * kPiece, std::min(kPiece, count - piece * kPiece));
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <class Kernel>
void run(const Kernel& kernel, int64_t count) {
  if constexpr (std::is_same_v<Kernel, AdamUpdate>) {
    parallel_for(pieces_of(count), [&](int64_t piece) {
      update_piece(kernel, piece * kPiece, std::min(count, (piece + 1) * kPiece));
    });
  } else if constexpr (std::is_same_v<Kernel, LogitsToGradients>) {
    parallel_for(count, [&](int64_t row) {
      float* logits = kernel.logits + row * kernel.width;
      const float target_logit = logits[kernel.targets[row]];
      const auto [peak, sum] = exponentiate(logits, kernel.width, 1);
      kernel.finish(row, target_logit, peak, sum);
    });
  } else {
    run_rows(kernel, count);
  }
}

template void run(const GruForward&, int64_t);
template void run(const GruBackward&, int64_t);
template void run(const Drop&, int64_t);
template void run(const LogitsToGradients&, int64_t);
template void run(const AdamUpdate&, int64_t);

}  // namespace polymath::ops::cpu
