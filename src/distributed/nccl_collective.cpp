#include <c10/cuda/CUDAStream.h>
#include <cuda_runtime_api.h>
#include <nccl.h>

#include <cstring>
#include <exception>

#include "distributed/collective.hpp"

namespace polymath {
namespace {

void check(cudaError_t result) {
  if (result != cudaSuccess) fail("CUDA: {}", cudaGetErrorString(result));
}

void check(ncclResult_t result) {
  if (result != ncclSuccess) fail("NCCL: {}; NCCL_DEBUG=WARN tells more", ncclGetErrorString(result));
}

/// Runs on a stream of its own, so that buckets are reduced while the backward pass goes on.
class NcclCollective final : public Collective {
 public:
  explicit NcclCollective(World& world)
      : world_(world),
        device_(ops::runtime().device.index()),
        stream_(c10::cuda::getStreamFromPool(/*isHighPriority=*/true, device_)) {
    ncclUniqueId id{};
    if (world.is_first()) check(ncclGetUniqueId(&id));
    std::memcpy(id.internal, world.broadcast(std::string(id.internal, sizeof id.internal)).data(),
                sizeof id.internal);
    check(ncclCommInitRank(&communicator_, world.size(), id, world.rank()));
    check(cudaEventCreateWithFlags(&computed_, cudaEventDisableTiming));
  }

  ~NcclCollective() override {
    // After an error the other ranks may never arrive, and an orderly end would wait for them.
    abort_or_destroy(std::uncaught_exceptions() > 0);
    cudaEventDestroy(computed_);
  }

  std::string_view name() const override { return "NCCL"; }

  void start_sum(const Tensor& values) override {
    follow_computation();
    check(ncclAllReduce(values.data_ptr(), values.data_ptr(), values.numel(), ncclFloat32, ncclSum,
                        communicator_, stream_));
  }

  void start_broadcast(const Tensor& values) override {
    follow_computation();
    check(ncclBroadcast(values.data_ptr(), values.data_ptr(), values.numel(), ncclFloat32, 0, communicator_,
                        stream_));
  }

  // Polling, where a synchronization would sleep through a failed peer.
  void wait() override {
    const auto finished = [&] {
      ncclResult_t background = ncclSuccess;
      check(ncclCommGetAsyncError(communicator_, &background));
      check(background);
      const cudaError_t state = cudaStreamQuery(stream_);
      if (state != cudaErrorNotReady) check(state);
      return state == cudaSuccess;
    };
    world_.await(finished, [&] { abort_or_destroy(true); });
  }

 private:
  void follow_computation() {
    check(cudaEventRecord(computed_, c10::cuda::getCurrentCUDAStream(device_)));
    check(cudaStreamWaitEvent(stream_, computed_, 0));
  }

  void abort_or_destroy(bool abort) {
    if (communicator_ != nullptr)
      (abort ? ncclCommAbort : ncclCommDestroy)(std::exchange(communicator_, nullptr));
  }

  World& world_;
  c10::DeviceIndex device_;
  c10::cuda::CUDAStream stream_;
  ncclComm_t communicator_ = nullptr;
  cudaEvent_t computed_ = nullptr;
};

}  // namespace

std::unique_ptr<Collective> make_nccl_collective(World& world) {
  return std::make_unique<NcclCollective>(world);
}

}  // namespace polymath
