polymath_library(training
  data_parallel.cpp optimizer.cpp recorder.cpp trainer.cpp validator.cpp warm_start.cpp
  PUBLIC polymath::inference)
