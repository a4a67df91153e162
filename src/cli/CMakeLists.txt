polymath_library(cli
  arguments.cpp chat.cpp configuration.cpp evaluate.cpp generate.cpp import.cpp inference.cpp pack.cpp toml.cpp train.cpp
  explain.cpp inspect.cpp report.cpp sweep.cpp sweep_file.cpp
  PUBLIC polymath::chat polymath::importers polymath::inspection polymath::report polymath::sweep polymath::training
  PRIVATE Boost::program_options tomlplusplus::tomlplusplus)

add_executable(polymath main.cpp)
target_link_libraries(polymath PRIVATE polymath::cli)
target_compile_definitions(polymath PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
