#include "ops/cpu/matrix.hpp"

#include <algorithm>
#include <new>
#include <vector>

#include "ops/cpu/parallel.hpp"
#include "ops/cpu/tiles.hpp"

namespace polymath::ops::cpu {
namespace {

constexpr std::align_val_t kCacheLine{64};

/// Calls `body(begin, end)` on pieces of [0, count), on several threads if the matmul is worth them.
template <class Body>
void in_pieces(int64_t count, int64_t piece, Extents extents, const Body& body) {
  constexpr int64_t kWorthThreads = 1 << 21;
  const int64_t pieces = (count + piece - 1) / piece;
  const auto run = [&](int64_t index) { body(index * piece, std::min(count, (index + 1) * piece)); };
  if (extents.rows * extents.depth * extents.columns >= kWorthThreads) {
    parallel_for(pieces, run);
  } else {
    for (int64_t index = 0; index < pieces; ++index) run(index);
  }
}

POLYMATH_CLONED void copy_matrix(View from, int64_t rows, int64_t columns, float* to, int64_t to_stride) {
  for (int64_t row = 0; row < rows; ++row, to += to_stride) {
    const float* source = &from(row, 0);
    if (from.column_stride == 1) {
#pragma omp simd
      for (int64_t i = 0; i < columns; ++i) to[i] = source[i];
    } else {
      for (int64_t i = 0; i < columns; ++i) to[i] = source[i * from.column_stride];
    }
  }
}

/// For one row, or a depth of one, a tile has nothing to reuse.
POLYMATH_CLONED void add_scaled_rows(View left, View right, Extents extents, Target out) {
  for (int64_t row = 0; row < extents.rows; ++row) {
    float* sums = &out(row, 0);
    for (int64_t k = 0; k < extents.depth; ++k) {
      const float factor = left(row, k);
      const float* terms = &right(k, 0);
#pragma omp simd
      for (int64_t i = 0; i < extents.columns; ++i) sums[i] += factor * terms[i];
    }
  }
}

/// Whole panels of a row-major right-hand side are used where they lie, in bands of as many rows as the
/// hardware can prefetch.
void add_in_place(const Matmul& matmul) {
  static constexpr int64_t kBand = 32;
  const auto [left, right, extents, out] = matmul;
  const int64_t width = tiles().panel_width;
  const int64_t whole = extents.columns - extents.columns % width;
  in_pieces(whole, std::max(width, whole / width / threads() * width), extents,
            [&matmul, width](int64_t begin, int64_t end) {
              for (int64_t k = 0; k < matmul.extents.depth; k += kBand) {
                const Extents band{matmul.extents.rows, std::min(kBand, matmul.extents.depth - k), width};
                for (int64_t column = begin; column < end; column += width) {
                  tiles().add_panel({matmul.left.from(0, k), matmul.right.from(k, column), band,
                                     matmul.out.from(0, column)});
                }
              }
            });
  if (whole == extents.columns) return;
  PackedMatrix(right.from(0, whole), extents.depth, extents.columns - whole)
      .add_matmul(left, extents.rows, out.from(0, whole));
}

}  // namespace

void PackedMatrix::Free::operator()(float* memory) const { operator delete(memory, kCacheLine); }

PackedMatrix::PackedMatrix(View matrix, int64_t depth, int64_t columns) : depth_(depth), columns_(columns) {
  constexpr int64_t kBand = 16;
  const int64_t width = tiles().panel_width;
  const int64_t padded = (columns + width - 1) / width * width;
  panels_.reset(static_cast<float*>(operator new(padded * depth * sizeof(float), kCacheLine)));
  if (padded > columns) std::fill_n(panels_.get() + (padded - width) * depth, width * depth, 0.0F);
  const int64_t band = matrix.column_stride == 1 ? kBand : std::max<int64_t>(1, depth);
  in_pieces(depth, band, {kFewRows, depth, columns}, [&](int64_t begin, int64_t end) {
    for (int64_t first = 0; first < columns; first += width) {
      copy_matrix(matrix.from(begin, first), end - begin, std::min(width, columns - first),
                  panels_.get() + first * depth + begin * width, width);
    }
  });
}

void PackedMatrix::add_block(View left, int64_t rows, Target out, int64_t first_column,
                             int64_t end_column) const {
  const auto [width, add_panel, add_dots] = tiles();
  for (int64_t first = first_column; first < end_column; first += width) {
    add_panel({left,
               {panels_.get() + first * depth_, width},
               {rows, depth_, std::min(width, end_column - first)},
               out.from(0, first)});
  }
}

void PackedMatrix::add_matmul(View left, int64_t rows, Target out) const {
  // A block of the left-hand side stays in the second-level cache while all the panels pass by.
  const int64_t block_rows = left.column_stride == 1 ? 48 : 24;
  const Extents extents{rows, depth_, columns_};
  if (rows <= block_rows) {
    in_pieces(columns_, tiles().panel_width, extents,
              [&](int64_t begin, int64_t end) { add_block(left, rows, out, begin, end); });
    return;
  }
  in_pieces(rows, block_rows, extents, [&](int64_t begin, int64_t end) {
    View block = left.from(begin, 0);
    if (left.column_stride != 1) {
      thread_local std::vector<float> gathered;
      gathered.resize(block_rows * depth_);
      copy_matrix(block.transposed(), depth_, end - begin, gathered.data(), block_rows);
      block = {gathered.data(), 1, block_rows};
    }
    add_block(block, end - begin, out.from(begin, 0), 0, columns_);
  });
}

void add_matmul(View left, View right, Extents extents, Target out) {
  const auto [rows, depth, columns] = extents;
  if (rows == 0 || depth == 0 || columns == 0) return;
  const bool row_major = right.column_stride == 1 && out.column_stride == 1;
  const bool along_depth = left.column_stride == 1 && right.row_stride == 1;
  if (row_major && (rows == 1 || depth == 1)) {
    add_scaled_rows(left, right, extents, out);
  } else if (row_major && rows < kFewRows) {
    add_in_place({left, right, extents, out});
  } else if (along_depth && rows < kFewRows) {
    in_pieces(columns, 64, extents, [&](int64_t begin, int64_t end) {
      tiles().add_dots(
          {left, right.from(0, begin), {extents.rows, extents.depth, end - begin}, out.from(0, begin)});
    });
  } else if (along_depth && columns > 8 * rows) {
    // Transposed, it is the small side that gets packed.
    add_matmul(right.transposed(), left.transposed(), {columns, depth, rows}, out.transposed());
  } else {
    constexpr int64_t kDeepest = 1408;
    const int64_t slab = depth <= kDeepest ? depth : 512;
    for (int64_t k = 0; k < depth; k += slab) {
      PackedMatrix(right.from(k, 0), std::min(slab, depth - k), columns)
          .add_matmul(left.from(0, k), rows, out);
    }
  }
}

}  // namespace polymath::ops::cpu
