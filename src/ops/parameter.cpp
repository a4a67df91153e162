#include "ops/parameter.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <numeric>

#include "common/hash.hpp"
#include "ops/launch.hpp"

namespace polymath {
namespace {

constexpr int64_t kFloatsInCacheLine = 16;

/// Matmuls over large matrices otherwise spend a tenth of their time on address translation.
void ask_for_huge_pages(const Tensor& buffer) {
  constexpr size_t kHugePage = 2U << 20U;
  void* begin = buffer.data_ptr();
  size_t bytes = buffer.nbytes();
  if (std::align(kHugePage, kHugePage, begin, bytes) != nullptr)
    madvise(begin, bytes - bytes % kHugePage, MADV_HUGEPAGE);
}

Tensor joined(const std::vector<Tensor>& rows) { return rows.size() == 1 ? rows.front() : at::cat(rows); }

}  // namespace

Parameter::Parameter(ParameterSet& owner, std::string name, std::vector<int64_t> shape,
                     Initializer initializer, int64_t offset)
    : owner_(&owner),
      name_(std::move(name)),
      shape_(std::move(shape)),
      initializer_(initializer),
      offset_(offset) {}

int64_t Parameter::size() const {
  return std::reduce(shape_.begin(), shape_.end(), int64_t{1}, std::multiplies());
}

Tensor Parameter::tracked() {
  return ops::record(value_, {}, {this}, [this](const Tensor& gradient) {
    gradient_.add_(gradient);
    return std::vector<Tensor>();
  });
}

void Parameter::add_matmul(const Tensor& left, const Tensor& right) {
  lefts_.push_back(left);
  rights_.push_back(right);
}

void Parameter::end_use() {
  if (uses_ == 1) {
    finish_gradient();
    if (owner_->on_ready_) owner_->on_ready_();
  } else {
    --uses_;
  }
}

void Parameter::finish_gradient() {
  if (!lefts_.empty()) ops::add_matmul(gradient_, joined(lefts_).t(), joined(rights_));
  lefts_.clear();
  rights_.clear();
  uses_ = 0;
}

Parameter& ParameterSet::add(std::string name, std::vector<int64_t> shape, Initializer initializer) {
  Parameter& parameter = all_.emplace_back(*this, std::move(name), std::move(shape), initializer, extent_);
  extent_ += (parameter.size() + kFloatsInCacheLine - 1) / kFloatsInCacheLine * kFloatsInCacheLine;
  return parameter;
}

Tensor ParameterSet::new_buffer() const {
  const Tensor buffer = ops::empty({extent_});
  if (buffer.is_cpu()) ask_for_huge_pages(buffer);
  return buffer.zero_();
}

void ParameterSet::allocate() {
  values_ = new_buffer();
  gradients_ = new_buffer();
  if (ops::runtime().bfloat16) rounded_ = values_.to(at::kBFloat16);
  for (Parameter& parameter : all_) {
    parameter.value_ = parameter.part_of(values_).variable_data();
    parameter.gradient_ = parameter.part_of(gradients_).variable_data();
    if (rounded_.defined()) parameter.rounded_ = parameter.part_of(rounded_).variable_data();
  }
}

void ParameterSet::initialize(uint64_t seed) {
  for (const Parameter& parameter : all_) {
    const Tensor host = at::empty(parameter.shape_);
    const Initializer initializer = parameter.initializer_;
    Random random(mix(seed, parameter.name_));
    std::generate_n(ops::floats(host), parameter.size(), [&] {
      if (initializer.kind == Initializer::kConstant) return initializer.scale;
      return initializer.scale *
             (initializer.kind == Initializer::kNormal ? random.normal() : 2 * random.uniform() - 1);
    });
    parameter.value_.copy_(host);
  }
}

int64_t ParameterSet::count() const {
  return std::transform_reduce(all_.begin(), all_.end(), int64_t{0}, std::plus(),
                               std::mem_fn(&Parameter::size));
}

void ParameterSet::begin_step() const {
  if (rounded_.defined()) rounded_.copy_(values_);
}

void ParameterSet::backward(const Tensor& loss, std::function<void()> on_ready) {
  on_ready_ = std::move(on_ready);
  loss.backward();
  on_ready_ = nullptr;
  // A use whose result did not reach the loss is never ended.
  const at::NoGradGuard no_gradient;
  for (Parameter& parameter : all_) parameter.finish_gradient();
}

}  // namespace polymath
