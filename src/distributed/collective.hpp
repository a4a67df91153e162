#pragma once

#include <boost/core/noncopyable.hpp>

#include <memory>
#include <string_view>

#include "distributed/world.hpp"
#include "ops/tensor.hpp"

namespace polymath {

/// Collectives over flat float32 tensors on the rank's device. They run in the background until `wait`.
class Collective : boost::noncopyable {
 public:
  virtual ~Collective() = default;

  virtual std::string_view name() const = 0;
  /// In place, over all ranks.
  virtual void start_sum(const Tensor& values) = 0;
  /// From the first rank.
  virtual void start_broadcast(const Tensor& values) = 0;
  /// Polls a back end that has no thread of its own.
  virtual void make_progress() {}
  virtual void wait() = 0;
};

/// For the device that this rank has claimed.
std::unique_ptr<Collective> make_collective(World& world);

std::unique_ptr<Collective> make_mpi_collective(World& world);
/// Only in a CUDA build.
std::unique_ptr<Collective> make_nccl_collective(World& world);

}  // namespace polymath
