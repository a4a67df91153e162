polymath_library(training
  metrics_log.cpp optimizer.cpp run_folder.cpp run_knowledge.cpp snapshot.cpp tensorboard.cpp trained.cpp trainer.cpp
  PUBLIC polymath::checkpoints polymath::decoding)
set_source_files_properties(run_folder.cpp PROPERTIES COMPILE_DEFINITIONS POLYMATH_VERSION="${PROJECT_VERSION}")
