find_package(GTest REQUIRED)

add_executable(unit-tests
  checkpoints/archive_test.cpp
  corpus/chat_log_test.cpp
  corpus/corpus_test.cpp
  corpus/readers_test.cpp
  corpus/shared_test.cpp
  decoding/consensus_test.cpp
  evaluation/evaluation_test.cpp
  models/explaining_test.cpp
  models/models_test.cpp
  models/structure_test.cpp
  models/weave_test.cpp
  ops/ops_test.cpp
  report/report_test.cpp
  sharding/sharding_test.cpp
  training/schedule_test.cpp)
target_link_libraries(unit-tests PRIVATE polymath::cli GTest::gmock_main)
# The tests' own code is not where the time goes, and unoptimized it compiles in half the time.
target_compile_options(unit-tests PRIVATE -O0)
add_test(NAME unit-tests COMMAND unit-tests)
