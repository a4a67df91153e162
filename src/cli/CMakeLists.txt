polymath_library(cli
  arguments.cpp data_commands.cpp sweep.cpp
  PUBLIC polymath::configuration polymath::importers polymath::report Boost::program_options)

add_executable(polymath main.cpp hand_over.cpp)
add_executable(polymath-with-models main.cpp model_commands.cpp)
foreach(program polymath polymath-with-models)
  target_link_libraries(${program} PRIVATE polymath::cli)
  target_compile_definitions(${program} PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
endforeach()
target_link_libraries(polymath-with-models PRIVATE polymath::serving polymath::training)
set_target_properties(polymath-with-models PROPERTIES
  OUTPUT_NAME polymath RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
add_dependencies(polymath polymath-with-models)
