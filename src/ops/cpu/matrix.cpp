#include "ops/cpu/matrix.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "ops/cpu/cloned.hpp"
#include "ops/cpu/parallel.hpp"

namespace polymath::ops::cpu {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr int kTileRows = 6;  // by two vectors: twelve sums, and with the operands all of AVX2's registers

/// A panel is two vectors' worth of the right-hand side's columns.
struct PanelProduct {
  View left;
  const float* panel;
  int64_t panel_stride;
  Extents extents;  ///< the columns are those that `out` has; the panel itself is always whole
  float* out;
  int64_t out_stride;
};

template <int Lanes, int Rows>
[[gnu::always_inline]] inline void add_tile(const PanelProduct& product, int64_t first_row) {
  using Vector [[gnu::vector_size(Lanes * sizeof(float))]] = float;
  Vector low[Rows] = {};   // NOLINT(*-avoid-c-arrays): a template argument would lose the vector attribute
  Vector high[Rows] = {};  // NOLINT(*-avoid-c-arrays)
  const View left = product.left;
  const float* factors = left.data + first_row * left.row_stride;
  const float* panel = product.panel;
#pragma GCC unroll 2
  for (int64_t k = product.extents.depth; k > 0;
       --k, factors += left.column_stride, panel += product.panel_stride) {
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
    float* out = product.out + (first_row + row) * product.out_stride;
    std::array<float, size_t{2} * Lanes> sums;  // NOLINT(*-member-init)
    const Vector first = low[row];
    const Vector second = high[row];
    std::memcpy(sums.data(), &first, sizeof first);
    std::memcpy(sums.data() + Lanes, &second, sizeof second);
    if (product.extents.columns == std::ssize(sums)) {
#pragma omp simd
      for (int i = 0; i < 2 * Lanes; ++i) out[i] += sums[i];
    } else {
      for (int64_t i = 0; i < product.extents.columns; ++i) out[i] += sums[i];
    }
  }
}

template <int Lanes, int Rows = kTileRows>
[[gnu::always_inline]] inline void add_panel(const PanelProduct& product, int64_t row = 0) {
  for (; row + Rows <= product.extents.rows; row += Rows) add_tile<Lanes, Rows>(product, row);
  if constexpr (Rows > 1) add_panel<Lanes, Rows - 1>(product, row);
}

struct Kernel {
  int64_t panel_width;
  void (*add_panel)(const PanelProduct&);
};

#ifdef __x86_64__
[[gnu::target("avx512f,fma")]] void add_panel_avx512(const PanelProduct& product) { add_panel<16>(product); }
[[gnu::target("avx2,fma")]] void add_panel_avx2(const PanelProduct& product) { add_panel<8>(product); }
#endif
void add_panel_portable(const PanelProduct& product) { add_panel<4>(product); }

const Kernel& kernel() {
  static const Kernel kWidest = [] {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return Kernel{32, add_panel_avx512};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Kernel{16, add_panel_avx2};
#endif
    return Kernel{8, add_panel_portable};
  }();
  return kWidest;
}

/// A single row gains nothing from packing: both sides are read once either way.
POLYMATH_CLONED void add_row_product(View left, View right, Extents extents, float* out) {
  if (right.column_stride == 1) {
    for (int64_t k = 0; k < extents.depth; ++k) {
      const float factor = left.data[k * left.column_stride];
      const float* row = right.data + k * right.row_stride;
#pragma omp simd
      for (int64_t i = 0; i < extents.columns; ++i) out[i] += factor * row[i];
    }
    return;
  }
  for (int64_t i = 0; i < extents.columns; ++i) {
    const float* column = right.data + i * right.column_stride;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t k = 0; k < extents.depth; ++k) sum += left.data[k] * column[k];
    out[i] += sum;
  }
}

}  // namespace

void PackedMatrix::Free::operator()(float* memory) const { operator delete(memory, kCacheLine); }

PackedMatrix::PackedMatrix(View matrix, int64_t depth, int64_t columns) : depth_(depth), columns_(columns) {
  const int64_t width = kernel().panel_width;
  const int64_t padded = (columns + width - 1) / width * width;
  panels_.reset(static_cast<float*>(operator new(padded * depth * sizeof(float), kCacheLine)));
  float* to = panels_.get();
  for (int64_t first = 0; first < columns; first += width) {
    const int64_t real = std::min(width, columns - first);
    for (int64_t k = 0; k < depth; ++k, to += width) {
      const float* from = matrix.data + k * matrix.row_stride + first * matrix.column_stride;
      for (int64_t i = 0; i < real; ++i) to[i] = from[i * matrix.column_stride];
      std::fill(to + real, to + width, 0.0F);
    }
  }
}

void PackedMatrix::add_product(View left, int64_t rows, float* out, int64_t out_stride) const {
  const auto [width, add_panel] = kernel();
  const auto add = [&, width = width, add_panel = add_panel](int64_t panel) {
    const int64_t first = panel * width;
    add_panel({left,
               panels_.get() + first * depth_,
               width,
               {rows, depth_, std::min(width, columns_ - first)},
               out + first,
               out_stride});
  };
  constexpr int64_t kWorthThreads = 1 << 21;
  const int64_t panels = (columns_ + width - 1) / width;
  if (rows * depth_ * columns_ >= kWorthThreads) {
    parallel_for(panels, add);
  } else {
    for (int64_t panel = 0; panel < panels; ++panel) add(panel);
  }
}

void add_product(View left, View right, Extents extents, float* out, int64_t out_stride) {
  const bool dense = right.column_stride == 1 || (right.row_stride == 1 && left.column_stride == 1);
  if (dense && (extents.rows == 1 || extents.depth == 1)) {
    for (int64_t row = 0; row < extents.rows; ++row, left.data += left.row_stride) {
      add_row_product(left, right, extents, out + row * out_stride);
    }
    return;
  }
  // Whole panels of a row-major matrix are used where they lie.
  const auto [width, add_panel] = kernel();
  int64_t first = 0;
  for (; right.column_stride == 1 && first + width <= extents.columns; first += width) {
    add_panel({left,
               right.data + first,
               right.row_stride,
               {extents.rows, extents.depth, width},
               out + first,
               out_stride});
  }
  if (first == extents.columns) return;
  right.data += first * right.column_stride;
  PackedMatrix(right, extents.depth, extents.columns - first)
      .add_product(left, extents.rows, out + first, out_stride);
}

}  // namespace polymath::ops::cpu
