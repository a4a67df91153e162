polymath_library(inference
  assistant.cpp batch_jobs.cpp export.cpp loaded_run.cpp lookup_answers.cpp model_file.cpp passes.cpp sentence_finder.cpp
  snapshot.cpp
  PUBLIC polymath::configuration polymath::decoding polymath::distributed polymath::evaluation polymath::lm
         polymath::lookup)
