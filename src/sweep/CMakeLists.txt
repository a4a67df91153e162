polymath_library(sweep
  bootstrap.cpp process.cpp results.cpp runner.cpp slurm.cpp status.cpp sweep.cpp table.cpp trial.cpp
  PUBLIC polymath::evaluation
  PRIVATE polymath::checkpoints)
set_source_files_properties(process.cpp PROPERTIES COMPILE_DEFINITIONS POLYMATH_SOURCE="${PROJECT_SOURCE_DIR}")
