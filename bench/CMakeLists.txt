add_executable(polymath-bench main.cpp twin_batches.cpp)
target_link_libraries(polymath-bench PRIVATE polymath::cli)
