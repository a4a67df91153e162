polymath_library(inference
  assistant.cpp batch_jobs.cpp configuration.cpp loaded_run.cpp passes.cpp snapshot.cpp
  PUBLIC polymath::decoding polymath::distributed polymath::evaluation polymath::runs polymath::sharding)
