#include "ops/onednn.hpp"

#include <oneapi/dnnl/dnnl.hpp>

#include <array>
#include <map>
#include <vector>

namespace polymath::ops::onednn {
namespace {

using Layout = dnnl::memory::desc;
using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;

const dnnl::engine& engine() {
  static const dnnl::engine kEngine = [] {
    dnnl::set_primitive_cache_capacity(0);  // it would keep a thousand, and each batch has new shapes
    return dnnl::engine(dnnl::engine::kind::cpu, 0);
  }();
  return kEngine;
}

dnnl::stream& stream() {
  thread_local dnnl::stream own(engine());
  return own;
}

Type type_of(const Tensor& matrix) { return matrix.scalar_type() == at::kFloat ? Type::f32 : Type::bf16; }

dnnl::memory memory_of(const Tensor& matrix) {
  // ATen allows any stride along an extent of one, and oneDNN does not.
  const int64_t rows = matrix.size(0), columns = matrix.size(1);
  const bool by_rows = matrix.stride(1) == 1 || columns == 1;
  const dnnl::memory::dims strides = by_rows ? dnnl::memory::dims{rows == 1 ? columns : matrix.stride(0), 1}
                                             : dnnl::memory::dims{1, matrix.stride(1)};
  return {{{rows, columns}, type_of(matrix), strides}, engine(), matrix.data_ptr()};
}

/// Empty if the processor has no such matmul.
dnnl::matmul::primitive_desc plan_of(const Layout& left, const Layout& right, const Layout& out, Into into) {
  dnnl::primitive_attr attributes;
  dnnl::post_ops sum;
  if (into == Into::kAdd) sum.append_sum();
  attributes.set_post_ops(sum);
  return {engine(), left, right, out, attributes, /*allow_empty=*/true};
}

/// The plan that suits many rows of that type, times weights in whatever layout it likes.
dnnl::matmul::primitive_desc plan_for_weights(Type rows, const dnnl::memory::dims& extents, Type weights) {
  constexpr int64_t kRows = 512;
  return plan_of({{kRows, extents[0]}, rows, Tag::ab}, {extents, weights, Tag::any},
                 {{kRows, extents[1]}, Type::f32, Tag::ab}, Into::kOverwrite);
}

bool is_fast(Type rows, Type weights) {
  const auto plan = plan_for_weights(rows, {512, 512}, weights);
  return plan && !std::string_view(plan.impl_info_str()).starts_with("ref");
}

/// Compiling a kernel takes a millisecond, and every layer has the same few.
const dnnl::matmul& kernel_for(const std::array<Layout, 3>& layouts, Into into) {
  struct Compiled {
    std::array<Layout, 3> layouts;
    Into into;
    dnnl::matmul kernel;
  };
  constexpr size_t kMostKept = 256;
  thread_local std::multimap<dnnl::memory::dims, Compiled> kept;
  dnnl::memory::dims extents = layouts[0].get_dims();
  extents.push_back(layouts[1].get_dims()[1]);
  for (auto [entry, end] = kept.equal_range(extents); entry != end; ++entry) {
    if (entry->second.into == into && entry->second.layouts == layouts) return entry->second.kernel;
  }
  if (kept.size() == kMostKept) kept.clear();
  const dnnl::matmul kernel(plan_of(layouts[0], layouts[1], layouts[2], into));
  return kept.emplace(extents, Compiled{layouts, into, kernel})->second.kernel;
}

void execute(const Tensor& left, const dnnl::memory& right, const Tensor& out, Into into) {
  if (left.numel() == 0) return;
  const dnnl::memory source = memory_of(left), target = memory_of(out);
  kernel_for({source.get_desc(), right.get_desc(), target.get_desc()}, into)
      .execute(stream(), {{DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, right}, {DNNL_ARG_DST, target}});
  stream().wait();
}

dnnl::memory packed(dnnl::memory weights, Type rows) {
  static const bool kWidensWeights = is_fast(Type::f32, Type::bf16);
  const Layout given = weights.get_desc();
  const Type type = rows == Type::f32 && kWidensWeights ? given.get_data_type() : rows;
  dnnl::memory result(plan_for_weights(rows, given.get_dims(), type).weights_desc(), engine());
  dnnl::reorder(weights, result).execute(stream(), weights, result);
  stream().wait();
  return result;
}

}  // namespace

bool has_bfloat16() {
  static const bool kHas = is_fast(Type::bf16, Type::bf16);
  return kHas;
}

void multiply(const Tensor& left, const Tensor& right, const Tensor& out, Into into) {
  execute(left, memory_of(right), out, into);
}

struct PackedWeights::Layouts {
  /// By whether it is for the backward pass, and by the type of the rows. The first is made at once.
  std::map<std::pair<bool, Type>, dnnl::memory> all;

  const dnnl::memory& get(bool is_backward, Type rows) {
    const auto [entry, is_new] = all.try_emplace({is_backward, rows});
    if (!is_new) return entry->second;
    const dnnl::memory& first = all.at({false, Type::f32});
    const Layout layout = is_backward ? first.get_desc().permute_axes({1, 0}) : first.get_desc();
    return entry->second = packed({layout, engine(), first.get_data_handle()}, rows);
  }
};

PackedWeights::PackedWeights(const Tensor& matrix) : layouts_(std::make_unique<Layouts>()) {
  layouts_->all[{false, Type::f32}] = packed(memory_of(matrix.t()), Type::f32);
}

PackedWeights::~PackedWeights() = default;

void PackedWeights::forward(const Tensor& rows, const Tensor& out, Into into) const {
  execute(rows, layouts_->get(false, type_of(rows)), out, into);
}

void PackedWeights::backward(const Tensor& gradient, const Tensor& out) const {
  execute(gradient, layouts_->get(true, type_of(gradient)), out, Into::kOverwrite);
}

}  // namespace polymath::ops::onednn
