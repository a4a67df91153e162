polymath_library(runs
  events.cpp run_folder.cpp run_writer.cpp tensorboard.cpp
  PUBLIC polymath::checkpoints polymath::pretrained)
target_compile_definitions(polymath_runs PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
