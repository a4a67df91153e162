#include "ops/cpu/matrix.hpp"
#include "ops/launch.hpp"

namespace polymath::ops {
namespace {

/// LibTorch's BLAS is Intel's. On AMD's processors our loops beat it for large matrices and for few rows.
bool ours_is_faster(const Tensor& left, const Tensor& right) {
#ifdef __x86_64__
  constexpr int64_t kWide = 1 << 16;
  const bool suits = std::min({left.numel(), right.numel(), left.size(0) * right.size(1)}) >= kWide ||
                     left.size(0) < cpu::kFewRows;
  return __builtin_cpu_is("amd") && left.is_cpu() && left.scalar_type() == at::kFloat && suits;
#else
  return false;
#endif
}

cpu::Target view_of(const Tensor& matrix) { return {floats(matrix), matrix.stride(0), matrix.stride(1)}; }

}  // namespace

Tensor matmul(const Tensor& left, const Tensor& right) {
  if (!ours_is_faster(left, right)) return left.detach().mm(right).to(at::kFloat);
  Tensor out = zeros({left.size(0), right.size(1)});
  add_matmul(out, left, right);
  return out;
}

void add_matmul(const Tensor& out, const Tensor& left, const Tensor& right) {
  if (ours_is_faster(left, right)) {
    cpu::add_matmul(view_of(left), view_of(right), {left.size(0), left.size(1), right.size(1)}, view_of(out));
  } else if (left.scalar_type() == at::kFloat) {
    out.addmm_(left, right);
  } else {
    out.add_(left.mm(right));
  }
}

}  // namespace polymath::ops
