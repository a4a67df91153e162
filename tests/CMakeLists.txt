find_package(GTest REQUIRED)

# Apart, so that a change to the data path does not compile LibTorch's headers again.
add_library(tests-without-torch OBJECT
  checkpoints/archive_test.cpp
  dialogue/chat_log_test.cpp
  dialogue/jsonl_test.cpp
  evaluation/evaluation_test.cpp
  evaluation/questions_test.cpp
  knowledge/document_test.cpp
  knowledge/readers_test.cpp
  knowledge/revision_test.cpp
  knowledge/table_test.cpp
  knowledge/triples_test.cpp
  lookup/drills_test.cpp
  lookup/heading_test.cpp
  lookup/lookup_test.cpp
  report/report_test.cpp
  retrieval/ranking_test.cpp
  retrieval/retrieval_test.cpp
  runs/events_test.cpp
  runs/schedule_test.cpp
  samples/detokenizer_test.cpp
  samples/encoding_test.cpp
  samples/last_check_test.cpp
  samples/prompt_test.cpp
  samples/respelling_test.cpp
  sharding/sharding_test.cpp
  text/text_test.cpp
  text/values_test.cpp)
target_link_libraries(tests-without-torch PUBLIC polymath::drills polymath::report GTest::gmock_main)

add_executable(unit-tests
  decoding/consensus_test.cpp
  models/explaining_test.cpp
  models/lm_test.cpp
  models/models_test.cpp
  models/structure_test.cpp
  models/weave_test.cpp
  ops/ops_test.cpp)
target_link_libraries(unit-tests PRIVATE tests-without-torch polymath::inference)
# The tests' own code is not where the time goes, and unoptimized it compiles in half the time.
target_compile_options(tests-without-torch PUBLIC -O0)
add_test(NAME unit-tests COMMAND unit-tests)
