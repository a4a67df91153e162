add_executable(polymath-bench lm_checks.cpp main.cpp twin_batches.cpp)
target_link_libraries(polymath-bench PRIVATE polymath::cli polymath::inference)

add_executable(polymath-retrieval-bench retrieval.cpp)
target_link_libraries(polymath-retrieval-bench PRIVATE polymath::samples)

add_executable(polymath-lookup-bench lookups.cpp)
target_link_libraries(polymath-lookup-bench PRIVATE polymath::lookup)
