#include "ops/adam.hpp"

#include <numeric>

#include "ops/cpu/kernels.hpp"
#include "ops/cpu/parallel.hpp"

namespace polymath::ops {
namespace {

// Fixed pieces make the sum independent of the number of threads, so ranks with unequal cores clip alike.
constexpr int64_t kPiece = 1 << 14;

int64_t pieces_of(const Tensor& flat) { return (flat.numel() + kPiece - 1) / kPiece; }
int64_t size_of_piece(const Tensor& flat, int64_t piece) {
  return std::min(kPiece, flat.numel() - piece * kPiece);
}

}  // namespace

double plain::sum_of_squares(const Tensor& flat) { return flat.square().sum().item<double>(); }

void plain::adam(const AdamBuffers& buffers, const AdamStep& step) {
  const auto& [weights, gradients, means, squares, average] = buffers;
  gradients.mul_(step.gradient_scale);
  means.lerp_(gradients, 1 - AdamStep::kBeta1);
  squares.mul_(AdamStep::kBeta2).addcmul_(gradients, gradients, 1 - AdamStep::kBeta2);
  weights.mul_(step.weight_scale)
      .addcdiv_(means, (squares * step.square_scale).sqrt_().add_(AdamStep::kEpsilon), -step.step_size);
  if (average.defined()) average.lerp_(weights, step.average_step);
  gradients.zero_();
}

double sum_of_squares(const Tensor& flat) {
  if (!tuned_for_cpu()) return plain::sum_of_squares(flat);
  std::vector<double> sums(pieces_of(flat));
  cpu::parallel_for(pieces_of(flat), [&](int64_t piece) {
    sums[piece] = cpu::sum_of_squares(floats(flat) + piece * kPiece, size_of_piece(flat, piece));
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void adam(const AdamBuffers& buffers, const AdamStep& step) {
  if (!tuned_for_cpu()) {
    plain::adam(buffers, step);
    return;
  }
  cpu::parallel_for(pieces_of(buffers.weights), [&](int64_t piece) {
    const auto part = [&](const Tensor& flat) {
      return flat.defined() ? floats(flat) + piece * kPiece : nullptr;
    };
    cpu::adam(part(buffers.weights), part(buffers.gradients), part(buffers.means), part(buffers.squares),
              part(buffers.average), size_of_piece(buffers.weights, piece), step);
  });
}

}  // namespace polymath::ops
