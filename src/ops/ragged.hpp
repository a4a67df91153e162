#pragma once

#include <vector>

#include "common/span.hpp"
#include "ops/tensor.hpp"

// A batch has no padding: its samples' rows lie end to end, and these index them.
namespace polymath {

/// Adds the span of the items that no span covers yet.
void append_span(std::vector<Span>& spans, const auto& items) {
  spans.push_back({spans.empty() ? 0 : spans.back().end, count_of(items)});
}

/// A run of query rows, and the run of key rows that they attend to. Neither is empty.
struct Block {
  Span queries;
  Span keys;
};

/// Blocks cover the query rows in order.
using Blocks = std::vector<Block>;

/// Each run of rows attends to itself.
Blocks self_blocks(const std::vector<Span>& spans);

/// Some of a batch's rows, in order.
class Subset {
 public:
  Subset() = default;
  Subset(std::span<const int64_t> rows, int64_t of) : rows_(rows), of_(of) {}

  const Ids& rows() const { return rows_; }
  bool empty() const { return rows_.size() == 0; }
  Tensor take(const Tensor& all) const;
  /// The inverse of `take`, with `filler` in the other rows.
  Tensor spread(const Tensor& some, float filler = 0) const;

 private:
  Ids rows_;
  int64_t of_ = 0;
};

/// The rows whose sample has any keys, and the keys of each.
struct Lookup {
  /// Row i belongs to sample `samples[i]`, whose keys are `spans[samples[i]]`.
  Lookup(std::span<const int64_t> samples, const std::vector<Span>& spans);

  Subset subset;
  Blocks blocks;  ///< over the rows of the subset
};

/// Between runs of rows and a padded tensor, for code that needs a rectangle.
class Padding {
 public:
  /// There may be more `rows` than spans, and no span is longer than `width`.
  Padding(const std::vector<Span>& spans, int64_t rows, int64_t width);

  int64_t width() const { return width_; }
  /// [all, ...] to [rows, width, ...]. The padding repeats the first row.
  Tensor pad(const Tensor& all) const {
    return all.index_select(0, sources_.tensor()).unflatten(0, {-1, width_});
  }
  Tensor unpad(const Tensor& padded) const { return padded.flatten(0, 1).index_select(0, slots_.tensor()); }
  /// [rows, width].
  Tensor is_padding() const { return padding_.tensor().view({-1, width_}) != 0; }

 private:
  int64_t width_;
  Ids sources_, slots_, padding_;
};

/// The order in which a recurrence visits sequences: all first rows, then all second rows, and so on. The
/// longest sequence leads, so those still running at any time are a prefix.
struct Timeline {
  enum Direction : uint8_t { kForward, kBackward };

  Timeline() = default;
  explicit Timeline(const std::vector<Span>& spans, Direction direction = kForward);

  /// The rows of each time.
  std::vector<Tensor> by_time(const Tensor& rows) const;

  Ids sequences;            ///< longest first
  std::vector<Span> times;  ///< each time's run of `visits`
  Ids visits;               ///< the row visited at each place
  Ids places;               ///< the inverse: where each row is visited
  Ids last_rows;            ///< of each sequence, in the order given
};

}  // namespace polymath
