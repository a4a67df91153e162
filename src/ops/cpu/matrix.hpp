#pragma once

#include <cstdint>
#include <memory>

// Small matrix products. A BLAS call packs both sides and is dispatched through several layers, which at
// these sizes costs more than the arithmetic.
namespace polymath::ops::cpu {

struct View {
  const float* data;
  int64_t row_stride;
  int64_t column_stride = 1;

  View transposed() const { return {data, column_stride, row_stride}; }
};

/// [rows, depth] times [depth, columns].
struct Extents {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

/// `out` += `left` `right`.
void add_product(View left, View right, Extents extents, float* out, int64_t out_stride);

/// A right-hand side laid out once for many products, as a recurrence's weights are.
class PackedMatrix {
 public:
  PackedMatrix(View matrix, int64_t depth, int64_t columns);

  /// `out` += `left` times this.
  void add_product(View left, int64_t rows, float* out, int64_t out_stride) const;

 private:
  struct Free {
    void operator()(float* memory) const;
  };

  int64_t depth_;
  int64_t columns_;
  std::unique_ptr<float, Free> panels_;
};

}  // namespace polymath::ops::cpu
