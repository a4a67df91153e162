polymath_library(sweep
  bootstrap.cpp planner.cpp process.cpp results.cpp runner.cpp slurm.cpp status.cpp sweep.cpp sweep_file.cpp table.cpp
  trial.cpp
  PUBLIC polymath::configuration polymath::evaluation)
