polymath_library(sweep
  bootstrap.cpp process.cpp results.cpp runner.cpp slurm.cpp status.cpp sweep.cpp table.cpp trial.cpp
  PUBLIC polymath::evaluation
  PRIVATE polymath::checkpoints)
