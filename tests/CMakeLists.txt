find_package(GTest REQUIRED)

add_executable(unit-tests
  corpus/jsonl_test.cpp)
target_link_libraries(unit-tests PRIVATE polymath::cli GTest::gmock_main)
add_test(NAME unit-tests COMMAND unit-tests)
