#include "ops/cpu/tiles.hpp"

#include <array>
#include <cstring>

// NOLINTBEGIN(*-avoid-c-arrays): as a template argument, a vector type would lose its attribute.
namespace polymath::ops::cpu {
namespace {

// Both kinds of tile hold twelve sums, which with their operands fill AVX2's sixteen registers.
constexpr int kPanelRows = 6;
constexpr int kDotRows = 3;
constexpr int kDotColumns = 4;

template <int Lanes, int Rows>
[[gnu::always_inline]] inline void add_panel_tile(const Matmul& matmul, int64_t first_row) {
  using Vector [[gnu::vector_size(Lanes * sizeof(float))]] = float;
  const View left = matmul.left;
  const Target out = matmul.out.from(first_row, 0);
#pragma GCC unroll 6
  for (int row = 0; row < Rows; ++row) {
    __builtin_prefetch(&out(row, 0), 1);
    __builtin_prefetch(&out(row, matmul.extents.columns - 1), 1);
  }
  Vector low[Rows] = {};
  Vector high[Rows] = {};
  const float* factors = &left(first_row, 0);
  const float* panel = matmul.right.data;
#pragma GCC unroll 2
  for (int64_t k = matmul.extents.depth; k > 0;
       --k, factors += left.column_stride, panel += matmul.right.row_stride) {
    Vector first;
    Vector second;
    std::memcpy(&first, panel, sizeof first);
    std::memcpy(&second, panel + Lanes, sizeof second);
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row) {
      low[row] += factors[row * left.row_stride] * first;
      high[row] += factors[row * left.row_stride] * second;
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < Rows; ++row) {
    std::array<float, size_t{2} * Lanes> sums;
    const Vector first = low[row];
    const Vector second = high[row];
    std::memcpy(sums.data(), &first, sizeof first);
    std::memcpy(sums.data() + Lanes, &second, sizeof second);
    if (matmul.extents.columns == std::ssize(sums) && out.column_stride == 1) {
      float* dense = &out(row, 0);
#pragma omp simd
      for (int i = 0; i < 2 * Lanes; ++i) dense[i] += sums[i];
    } else {
      for (int64_t i = 0; i < matmul.extents.columns; ++i) out(row, i) += sums[i];
    }
  }
}

template <int Lanes, int Rows = kPanelRows>
[[gnu::always_inline]] inline void add_panel(const Matmul& matmul, int64_t row = 0) {
  for (; row + Rows <= matmul.extents.rows; row += Rows) add_panel_tile<Lanes, Rows>(matmul, row);
  if constexpr (Rows > 1) add_panel<Lanes, Rows - 1>(matmul, row);
}

template <int Lanes, class Vector>
[[gnu::always_inline]] inline float sum_of_lanes(const Vector& vector) {
  if constexpr (Lanes == 2) {
    return vector[0] + vector[1];
  } else {
    using Half [[gnu::vector_size(Lanes / 2 * sizeof(float))]] = float;
    Half halves[2];
    std::memcpy(halves, &vector, sizeof vector);
    return sum_of_lanes<Lanes / 2>(halves[0] + halves[1]);
  }
}

template <int Lanes, int Rows, int Columns>
[[gnu::always_inline]] inline void add_dot_tile(const Matmul& matmul, int64_t first_row,
                                                int64_t first_column) {
  using Vector [[gnu::vector_size(Lanes * sizeof(float))]] = float;
  const View left = matmul.left.from(first_row, 0);
  const View right = matmul.right.from(0, first_column);
  const int64_t depth = matmul.extents.depth;
  const int64_t whole = depth - depth % Lanes;
  Vector sums[Rows * Columns] = {};
  for (int64_t k = 0; k < whole; k += Lanes) {
#pragma GCC unroll 4
    for (int column = 0; column < Columns; ++column) {
      Vector right_lanes;
      std::memcpy(&right_lanes, right.data + column * right.column_stride + k, sizeof right_lanes);
#pragma GCC unroll 3
      for (int row = 0; row < Rows; ++row) {
        Vector left_lanes;
        std::memcpy(&left_lanes, left.data + row * left.row_stride + k, sizeof left_lanes);
        sums[row * Columns + column] += left_lanes * right_lanes;
      }
    }
  }
#pragma GCC unroll 12
  for (int index = 0; index < Rows * Columns; ++index) {
    const Vector lanes = sums[index];
    float sum = sum_of_lanes<Lanes>(lanes);
    for (int64_t k = whole; k < depth; ++k) sum += left(index / Columns, k) * right(k, index % Columns);
    matmul.out(first_row + index / Columns, first_column + index % Columns) += sum;
  }
}

template <int Lanes, int Columns, int Rows = kDotRows>
[[gnu::always_inline]] inline void add_dot_columns(const Matmul& matmul, int64_t column, int64_t row = 0) {
  for (; row + Rows <= matmul.extents.rows; row += Rows)
    add_dot_tile<Lanes, Rows, Columns>(matmul, row, column);
  if constexpr (Rows > 1) add_dot_columns<Lanes, Columns, Rows - 1>(matmul, column, row);
}

template <int Lanes>
[[gnu::always_inline]] inline void add_dots(const Matmul& matmul) {
  int64_t column = 0;
  for (; column + kDotColumns <= matmul.extents.columns; column += kDotColumns)
    add_dot_columns<Lanes, kDotColumns>(matmul, column);
  for (; column < matmul.extents.columns; ++column) add_dot_columns<Lanes, 1>(matmul, column);
}

#ifdef __x86_64__
[[gnu::target("avx512f,fma")]] void add_panel_avx512(const Matmul& matmul) { add_panel<16>(matmul); }
[[gnu::target("avx512f,fma")]] void add_dots_avx512(const Matmul& matmul) { add_dots<16>(matmul); }
[[gnu::target("avx2,fma")]] void add_panel_avx2(const Matmul& matmul) { add_panel<8>(matmul); }
[[gnu::target("avx2,fma")]] void add_dots_avx2(const Matmul& matmul) { add_dots<8>(matmul); }
#endif
void add_panel_portable(const Matmul& matmul) { add_panel<4>(matmul); }
void add_dots_portable(const Matmul& matmul) { add_dots<4>(matmul); }

}  // namespace

const Tiles& tiles() {
  static const Tiles kWidest = [] {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return Tiles{32, add_panel_avx512, add_dots_avx512};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      return Tiles{16, add_panel_avx2, add_dots_avx2};
#endif
    return Tiles{8, add_panel_portable, add_dots_portable};
  }();
  return kWidest;
}

}  // namespace polymath::ops::cpu
// NOLINTEND(*-avoid-c-arrays)
