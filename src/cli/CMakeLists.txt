polymath_library(cli
  arguments.cpp import.cpp pack.cpp
  PUBLIC polymath::importers polymath::sharding
  PRIVATE Boost::program_options)

add_executable(polymath main.cpp)
target_link_libraries(polymath PRIVATE polymath::cli)
target_compile_definitions(polymath PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
