polymath_library(inference
  assistant.cpp batch_jobs.cpp loaded_run.cpp passes.cpp snapshot.cpp
  PUBLIC polymath::configuration polymath::decoding polymath::distributed polymath::evaluation)
