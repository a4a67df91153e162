#pragma once

#include <cstdint>
#include <string>

#include "common/settings.hpp"

namespace polymath {

struct DeviceSettings {
  std::string device = "auto";        ///< GPUs if any rank sees one; a rank without one is then an error
  int64_t threads = 0;                ///< of a rank; 0 is its share of the cores
  std::string kernels = "auto";       ///< tuned on a CPU, plain on a GPU
  std::string precision = "float32";  ///< or "bfloat16", for a training step's matmuls; weights stay float32
  bool cuda_graphs = false;

  void declare(Settings& settings) {
    settings.add("train.device", device).one_of({"auto", "cpu", "cuda"}).may_change_on_resume();
    settings.add("train.threads", threads).within(0, 1024).may_change_on_resume();
    settings.add("train.kernels", kernels).one_of({"auto", "tuned", "plain"}).may_change_on_resume();
    settings.add("train.precision", precision).one_of({"float32", "bfloat16", "auto"}).may_change_on_resume();
    settings.add("train.cuda_graphs", cuda_graphs).may_change_on_resume();
  }
};

}  // namespace polymath
