#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

// Our own matmul. A BLAS call packs both sides and is dispatched through several layers, which
// for small matrices costs more than the arithmetic, and for a few rows against a large one nearly as much.
namespace polymath::ops::cpu {

template <class Float>
struct Strides {
  Float* data;
  int64_t row_stride;
  int64_t column_stride = 1;

  Float& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  Strides from(int64_t row, int64_t column) const {
    return {data + row * row_stride + column * column_stride, row_stride, column_stride};
  }
  Strides transposed() const { return {data, column_stride, row_stride}; }
  operator Strides<const float>() const
    requires(!std::is_const_v<Float>)
  {
    return {data, row_stride, column_stride};
  }
};

using View = Strides<const float>;
using Target = Strides<float>;

/// [rows, depth] times [depth, columns].
struct Extents {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

/// With fewer rows than this, packing the right-hand side does not pay.
inline constexpr int64_t kFewRows = 40;

/// `out` += `left` `right`, for any shapes and strides.
void add_matmul(View left, View right, Extents extents, Target out);

/// A right-hand side laid out once for many matmuls, as a recurrence's weights are.
class PackedMatrix {
 public:
  PackedMatrix(View matrix, int64_t depth, int64_t columns);

  /// `out` += `left` times this.
  void add_matmul(View left, int64_t rows, Target out) const;

 private:
  struct Free {
    void operator()(float* memory) const;
  };

  void add_block(View left, int64_t rows, Target out, int64_t first_column, int64_t end_column) const;

  int64_t depth_;
  int64_t columns_;
  std::unique_ptr<float, Free> panels_;
};

}  // namespace polymath::ops::cpu
