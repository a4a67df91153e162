#pragma once

#include <cstdint>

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
};

using View = Strides<const float>;
using Target = Strides<float>;

/// [rows, depth] times [depth, columns].
struct Extents {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

}  // namespace polymath::ops::cpu
