polymath_library(cli
  answering.cpp arguments.cpp import.cpp inspect.cpp pack.cpp report.cpp sweep.cpp train.cpp
  PUBLIC polymath::importers polymath::report polymath::serving polymath::training
  PRIVATE Boost::program_options)

add_executable(polymath main.cpp)
target_link_libraries(polymath PRIVATE polymath::cli)
target_compile_definitions(polymath PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
