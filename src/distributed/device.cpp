#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "common/log.hpp"
#include "distributed/collective.hpp"
#include "distributed/world.hpp"
#include "ops/onednn.hpp"

namespace polymath {

namespace {

int64_t default_threads(World& world) {
  constexpr int64_t kMostDefaultThreads = 16;  // small models gain nothing from more
  const int64_t cores = world.share_of_cores();
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const int64_t asked = variable != nullptr ? std::strtol(variable, nullptr, 10) : 0;
  return std::min(cores, asked > 0 ? asked : kMostDefaultThreads);
}

}  // namespace

std::string claim_device(World& world, const DeviceSettings& settings) {
  // Otherwise glibc returns each large tensor to the kernel, and the next step faults every page in again.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  // Adam's moments for rare words decay into denormal numbers, on which some processors crawl.
  at::Context::setFlushDenormal(true);
  at::set_num_threads(static_cast<int>(settings.threads > 0 ? settings.threads : default_threads(world)));

  const int gpus =
      ops::kHasCuda && settings.device != "cpu" && at::hasCUDA() ? static_cast<int>(at::getNumGPUs()) : 0;
  std::array<double, 1> ranks_with_gpus = {gpus > 0 ? 1.0 : 0.0};
  world.sum(ranks_with_gpus);
  const bool on_gpu = ranks_with_gpus[0] > 0 || settings.device == "cuda";
  if (on_gpu && !ops::kHasCuda)
    refuse("train.device is cuda, but this build has no CUDA; build with POLYMATH_CUDA=1");
  if (on_gpu && gpus == 0)
    refuse("rank {} on {} sees no GPU; train.device = \"cpu\" does without", world.rank(),
           world.hosts()[world.rank()]);
  // A rank that sees one GPU may have been given its own by the scheduler. If not, NCCL reports it.
  if (gpus > 1 && world.local_rank() >= gpus)
    refuse("{} has more ranks than its {} GPUs", world.hosts()[world.rank()], gpus);

  ops::runtime().device =
      on_gpu ? at::Device(at::kCUDA, static_cast<c10::DeviceIndex>(gpus > 1 ? world.local_rank() : 0))
             : at::Device(at::kCPU);
  if (on_gpu) at::accelerator::setDeviceIndex(ops::runtime().device.index());
  ops::runtime().tuned = settings.kernels == "auto" ? !on_gpu : settings.kernels == "tuned";
  ops::runtime().bfloat16 = settings.precision == "auto" ? !on_gpu && ops::onednn::has_bfloat16()
                                                         : settings.precision == "bfloat16";
  ops::runtime().graphs = settings.cuda_graphs;
  log::info("{} rank(s) on {}, {} thread(s) each, {} kernels", world.size(), on_gpu ? "GPUs" : "CPUs",
            at::get_num_threads(), ops::runtime().tuned ? "tuned" : "plain");
  return on_gpu ? "cuda" : "cpu";
}

std::unique_ptr<Collective> make_collective(World& world) {
  if constexpr (ops::kHasCuda) {
    if (ops::runtime().device.is_cuda()) return make_nccl_collective(world);
  }
  return make_mpi_collective(world);
}

}  // namespace polymath
