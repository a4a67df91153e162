#include "ops/cpu/tree_attention.hpp"

#include <oneapi/dnnl/dnnl.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/cpu/kernels.hpp"
#include "ops/cpu/parallel.hpp"

namespace polymath::ops::cpu {
namespace {

/// Of dense matrices, either of which may be transposed.
void set_to_product(View left, View right, Extents extents, float* out) {
  const auto [rows, depth, columns] = extents;
  if (rows < kFewRows) {
    std::fill_n(out, rows * columns, 0.0F);
    add_matmul(left, right, extents, {out, columns});
    return;
  }
  const bool left_by_rows = left.row_stride == depth && left.column_stride == 1;
  const bool right_by_rows = right.row_stride == columns && right.column_stride == 1;
  dnnl_sgemm(left_by_rows ? 'N' : 'T', right_by_rows ? 'N' : 'T', rows, columns, depth, 1, left.data,
             left_by_rows ? depth : rows, right.data, right_by_rows ? columns : depth, 0, out, columns);
}

POLYMATH_CLONED void hide_unseen(float* scores, const uint8_t* visible, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) scores[i] = visible[i] != 0 ? scores[i] : -1e30F;
}

POLYMATH_CLONED void copy_head(const float* from, float* to, int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) to[i] = from[i];
}

POLYMATH_CLONED void add_head(const float* terms, float* sums, int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) sums[i] += terms[i];
}

/// One block's attention in one key head, on dense copies. A row is one head of one query.
class Tile {
 public:
  Tile(const TreeAttention& attention, const QueryBlock& block, int64_t head)
      : attention_(attention),
        block_(block),
        width_(attention.head_width),
        query_column_(head * attention.group * width_),
        key_column_(head * width_),
        value_column_((attention.key_heads + head) * width_),
        rows_(block.count * attention.group),
        length_(std::ssize(block.keys)),
        scale_(1 / std::sqrt(static_cast<float>(width_))),
        queries_(buffer(0, rows_ * width_)),
        keys_(buffer(1, length_ * width_)),
        values_(buffer(2, length_ * width_)),
        weights_(buffer(3, rows_ * length_)) {
    for_each_query([&](int64_t query, int64_t offset, int64_t size) {
      copy_head(&attention.queries(attention.query_rows[query], query_column_), queries_ + offset, size);
    });
    for (int64_t key = 0; key < length_; ++key) {
      copy_head(&attention.keys_and_values(block.keys[key], key_column_), keys_ + key * width_, width_);
      copy_head(&attention.keys_and_values(block.keys[key], value_column_), values_ + key * width_, width_);
    }
    set_to_product({queries_, width_}, {keys_, 1, width_}, {rows_, width_, length_}, weights_);
    for (int64_t row = 0; row < rows_; ++row) {
      hide_unseen(weights_ + row * length_, &block.visible[row / attention.group * length_], length_);
      softmax(weights_ + row * length_, 1, length_, scale_);
    }
  }

  void forward(Target outputs) const {
    float* sums = buffer(4, rows_ * width_);
    set_to_product({weights_, length_}, {values_, width_}, {rows_, length_, width_}, sums);
    for_each_query([&](int64_t query, int64_t offset, int64_t size) {
      copy_head(sums + offset, &outputs(query, query_column_), size);
    });
  }

  void backward(View grad_outputs, Target grad_queries, Target grad_keys_and_values) const {
    float* narrow = buffer(4, rows_ * width_);
    float* grad_scores = buffer(5, rows_ * length_);
    for_each_query([&](int64_t query, int64_t offset, int64_t size) {
      copy_head(&grad_outputs(query, query_column_), narrow + offset, size);
    });
    set_to_product({narrow, width_}, {values_, 1, width_}, {rows_, width_, length_}, grad_scores);
    softmax_backward(weights_, grad_scores, rows_, length_, scale_);

    const auto add_to_keys = [&](const float* wide, const float* terms, int64_t column) {
      set_to_product({wide, 1, length_}, {terms, width_}, {length_, rows_, width_}, values_);
      for (int64_t key = 0; key < length_; ++key)
        add_head(values_ + key * width_, &grad_keys_and_values(block_.keys[key], column), width_);
    };
    add_to_keys(weights_, narrow, value_column_);
    add_to_keys(grad_scores, queries_, key_column_);
    set_to_product({grad_scores, length_}, {keys_, width_}, {rows_, length_, width_}, narrow);
    for_each_query([&](int64_t query, int64_t offset, int64_t size) {
      add_head(narrow + offset, &grad_queries(attention_.query_rows[query], query_column_), size);
    });
  }

 private:
  static float* buffer(size_t index, int64_t size) {
    thread_local std::array<std::vector<float>, 6> buffers;
    if (std::ssize(buffers[index]) < size) buffers[index].resize(size);
    return buffers[index].data();
  }

  /// Calls `visit(query, offset, size)` with the place of each query's heads among the rows.
  void for_each_query(const auto& visit) const {
    const int64_t size = attention_.group * width_;
    for (int64_t index = 0; index < block_.count; ++index) visit(block_.first + index, index * size, size);
  }

  const TreeAttention& attention_;
  const QueryBlock& block_;
  int64_t width_, query_column_, key_column_, value_column_, rows_, length_;
  float scale_;
  float *queries_, *keys_, *values_, *weights_;
};

}  // namespace

void TreeAttention::forward(Target outputs) const {
  std::vector<int64_t> tiles(blocks.size() * key_heads);
  std::iota(tiles.begin(), tiles.end(), 0);
  parallel_for_each(
      tiles, [&](int64_t tile) { Tile(*this, blocks[tile / key_heads], tile % key_heads).forward(outputs); });
}

// Blocks share keys. So they are dealt to lanes, of which each but the first sums into a matrix of its own.
void TreeAttention::backward(View grad_outputs, Target grad_queries, Target grad_keys_and_values,
                             int64_t tokens) const {
  const int64_t lanes = std::min(threads() / std::gcd(threads(), key_heads), std::ssize(blocks));
  const int64_t width = 2 * key_heads * head_width;
  std::vector<float> sums((lanes - 1) * tokens * width);
  parallel_for(lanes * key_heads, [&](int64_t task) {
    const int64_t lane = task % lanes;
    const Target own = lane == 0 ? grad_keys_and_values : Target{&sums[(lane - 1) * tokens * width], width};
    for (int64_t block = lane; block < std::ssize(blocks); block += lanes)
      Tile(*this, blocks[block], task / lanes).backward(grad_outputs, grad_queries, own);
  });
  parallel_for(tokens, [&](int64_t token) {
    for (int64_t lane = 1; lane < lanes; ++lane)
      add_head(&sums[((lane - 1) * tokens + token) * width], &grad_keys_and_values(token, 0), width);
  });
}

}  // namespace polymath::ops::cpu
