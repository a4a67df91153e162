#include "ops/ragged.hpp"

#include <numeric>

#include "ops/rows.hpp"

namespace polymath {

Blocks self_blocks(const std::vector<Span>& spans) {
  Blocks blocks;
  for (const Span span : spans) {
    if (!span.empty()) blocks.push_back({span, span});
  }
  return blocks;
}

Tensor Subset::take(const Tensor& all) const {
  return rows_.size() == of_ ? all : ops::take_rows(all, rows_);
}

Tensor Subset::spread(const Tensor& some, float filler) const {
  if (rows_.size() == of_) return some;
  std::vector<int64_t> shape = some.sizes().vec();
  shape.front() = of_;
  return some.new_full(shape, filler).index_copy_(0, rows_.tensor(), some);
}

Lookup::Lookup(std::span<const int64_t> samples, const std::vector<Span>& spans) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < std::ssize(samples); ++row) {
    const Span keys = spans[samples[row]];
    if (keys.empty()) continue;
    const auto query = count_of(rows);
    if (blocks.empty() || blocks.back().keys != keys) blocks.push_back({{query, query}, keys});
    ++blocks.back().queries.end;
    rows.push_back(row);
  }
  subset = Subset(rows, std::ssize(samples));
}

Padding::Padding(const std::vector<Span>& spans, int64_t rows, int64_t width) : width_(width) {
  std::vector<int64_t> sources(rows * width), padding(rows * width, 1), slots;
  for (int64_t row = 0; row < std::ssize(spans); ++row) {
    for (int64_t index = 0; index < spans[row].size(); ++index) {
      slots.push_back(row * width + index);
      sources[slots.back()] = spans[row].begin + index;
      padding[slots.back()] = 0;
    }
  }
  sources_ = Ids(sources);
  slots_ = Ids(slots);
  padding_ = Ids(padding);
}

Timeline::Timeline(const std::vector<Span>& spans, Direction direction) {
  std::vector<int64_t> order(spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t sequence) { return spans[sequence].size(); });
  const auto row_at = [&](Span span, int32_t time) {
    return direction == kForward ? span.begin + time : span.end - 1 - time;
  };

  std::vector<int64_t> rows;
  for (int32_t time = 0; !order.empty() && time < spans[order.front()].size(); ++time) {
    for (const int64_t sequence : order) {
      if (time >= spans[sequence].size()) break;
      rows.push_back(row_at(spans[sequence], time));
    }
    append_span(times, rows);
  }
  std::vector<int64_t> inverse(rows.size());
  for (int64_t place = 0; place < std::ssize(rows); ++place) inverse[rows[place]] = place;
  std::vector<int64_t> last;
  last.reserve(spans.size());
  for (const Span span : spans) last.push_back(row_at(span, span.size() - 1));

  sequences = Ids(order);
  visits = Ids(rows);
  places = Ids(inverse);
  last_rows = Ids(last);
}

std::vector<Tensor> Timeline::by_time(const Tensor& rows) const {
  std::vector<int64_t> running;
  running.reserve(times.size());
  for (const Span time : times) running.push_back(time.size());
  return ops::take_rows(rows, visits).split_with_sizes(running);
}

}  // namespace polymath
