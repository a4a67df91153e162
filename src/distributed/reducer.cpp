#include "distributed/reducer.hpp"

#include <algorithm>
#include <ranges>

namespace polymath {

GradientReducer::GradientReducer(const ParameterSet& parameters, Collective& collective,
                                 int64_t bucket_floats)
    : collective_(collective) {
  int64_t end = parameters.gradients().numel();
  std::vector<const Parameter*> members;
  for (const Parameter& parameter : parameters.all() | std::views::reverse) {
    members.push_back(&parameter);
    if (end - parameter.offset() < bucket_floats && parameter.offset() > 0) continue;
    buckets_.push_back(
        {std::exchange(members, {}), parameters.gradients().slice(0, parameter.offset(), end)});
    end = parameter.offset();
  }
}

void GradientReducer::send_ready() {
  while (sent_ < buckets_.size() && std::ranges::all_of(buckets_[sent_].members, &Parameter::gradient_ready))
    collective_.start_sum(buckets_[sent_++].gradients);
  collective_.make_progress();
}

void GradientReducer::finish() {
  while (sent_ < buckets_.size()) collective_.start_sum(buckets_[sent_++].gradients);
  collective_.wait();
  sent_ = 0;
}

}  // namespace polymath
