set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Most of a file's compile time goes on its headers, LibTorch's above all, so each library is one translation unit.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each library as one translation unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} base_dir=${PROJECT_SOURCE_DIR})
endif()

add_library(polymath_options INTERFACE)
target_include_directories(polymath_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(polymath_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>>)

# polymath_library(NAME SOURCES... [PUBLIC LIBRARIES...] [PRIVATE LIBRARIES...]) makes polymath::NAME.
function(polymath_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "PUBLIC;PRIVATE")
  add_library(polymath_${name} STATIC ${library_UNPARSED_ARGUMENTS})
  add_library(polymath::${name} ALIAS polymath_${name})
  target_link_libraries(polymath_${name} PUBLIC polymath_options ${library_PUBLIC} PRIVATE ${library_PRIVATE})
endfunction()
