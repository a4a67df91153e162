#include <algorithm>
#include <limits>
#include <vector>

#include "ops/cpu/kernels.hpp"
#include "ops/cpu/parallel.hpp"

// The loops over heads and over a head's width are only a vector or two long. So the paper's sizes get a copy
// in which both are constants, and the loops become single instructions.
namespace polymath::ops::cpu {
namespace {

constexpr int64_t kPaperHeads = 8;
constexpr int64_t kPaperHeadWidth = 16;

[[gnu::always_inline]] inline void forward(const EdgeAttention& in, int64_t heads, int64_t head_width,
                                           float* sums) {
  const int64_t width = heads * head_width;
  std::vector<float> peaks(heads);
  std::vector<float> totals(heads);
  for (int64_t node = 0; node + 1 < std::ssize(in.starts); ++node) {
    const int64_t begin = in.starts[node];
    const int64_t end = in.starts[node + 1];
    const float* received = in.scores + (2 * node + 1) * heads;
    std::fill_n(peaks.data(), heads, std::numeric_limits<float>::lowest());
    std::fill_n(totals.data(), heads, 0.0F);
    for (int64_t edge = begin; edge < end; ++edge) {
      const float* sent = in.scores + 2 * in.sources[edge] * heads;
#pragma omp simd
      for (int64_t head = 0; head < heads; ++head) {
        const float raw = sent[head] + received[head];
        const float score = raw > 0 ? raw : kLeak * raw;
        in.weights[edge * heads + head] = score;
        peaks[head] = score > peaks[head] ? score : peaks[head];
      }
    }
    for (float* weights = in.weights + begin * heads; weights != in.weights + end * heads; weights += heads) {
#pragma omp simd
      for (int64_t head = 0; head < heads; ++head) {
        weights[head] = exponential(weights[head] - peaks[head]);
        totals[head] += weights[head];
      }
    }
    float* sum = sums + node * width;
    for (int64_t edge = begin; edge < end; ++edge) {
      float* weights = in.weights + edge * heads;
      const float* message = in.messages + in.sources[edge] * width;
#pragma omp simd
      for (int64_t head = 0; head < heads; ++head) weights[head] /= totals[head];
      for (int64_t head = 0; head < heads; ++head) {
        const float weight = weights[head];
#pragma omp simd
        for (int64_t i = 0; i < head_width; ++i)
          sum[head * head_width + i] += weight * message[head * head_width + i];
      }
    }
  }
}

[[gnu::always_inline]] inline void backward(const EdgeAttention& in, int64_t heads, int64_t head_width,
                                            const float* grad_sums, float* grad_messages,
                                            float* grad_scores) {
  const int64_t width = heads * head_width;
  std::vector<float> grad_weights;
  std::vector<float> means(heads);
  for (int64_t node = 0; node + 1 < std::ssize(in.starts); ++node) {
    const int64_t begin = in.starts[node];
    const int64_t end = in.starts[node + 1];
    const float* grad_sum = grad_sums + node * width;
    grad_weights.resize((end - begin) * heads);
    std::fill_n(means.data(), heads, 0.0F);
    for (int64_t edge = begin; edge < end; ++edge) {
      const float* message = in.messages + in.sources[edge] * width;
      float* grad_message = grad_messages + in.sources[edge] * width;
      for (int64_t head = 0; head < heads; ++head) {
        const float weight = in.weights[edge * heads + head];
        const int64_t first = head * head_width;
        float dot = 0;
#pragma omp simd
        for (int64_t i = 0; i < head_width; ++i) grad_message[first + i] += weight * grad_sum[first + i];
#pragma omp simd reduction(+ : dot)
        for (int64_t i = 0; i < head_width; ++i) dot += grad_sum[first + i] * message[first + i];
        grad_weights[(edge - begin) * heads + head] = dot;
        means[head] += weight * dot;
      }
    }
    const int64_t received = (2 * node + 1) * heads;
    for (int64_t edge = begin; edge < end; ++edge) {
      const int64_t sent = 2 * in.sources[edge] * heads;
#pragma omp simd
      for (int64_t head = 0; head < heads; ++head) {
        const float slope = in.scores[sent + head] + in.scores[received + head] > 0 ? 1 : kLeak;
        const float grad_raw = slope * in.weights[edge * heads + head] *
                               (grad_weights[(edge - begin) * heads + head] - means[head]);
        grad_scores[sent + head] += grad_raw;
        grad_scores[received + head] += grad_raw;
      }
    }
  }
}

bool has_paper_sizes(const EdgeAttention& attention) {
  return attention.heads == kPaperHeads && attention.head_width == kPaperHeadWidth;
}

}  // namespace

POLYMATH_CLONED void edges_forward(const EdgeAttention& attention, float* sums) {
  if (has_paper_sizes(attention)) {
    forward(attention, kPaperHeads, kPaperHeadWidth, sums);
  } else {
    forward(attention, attention.heads, attention.head_width, sums);
  }
}

POLYMATH_CLONED void edges_backward(const EdgeAttention& attention, const float* grad_sums,
                                    float* grad_messages, float* grad_scores) {
  if (has_paper_sizes(attention)) {
    backward(attention, kPaperHeads, kPaperHeadWidth, grad_sums, grad_messages, grad_scores);
  } else {
    backward(attention, attention.heads, attention.head_width, grad_sums, grad_messages, grad_scores);
  }
}

}  // namespace polymath::ops::cpu
