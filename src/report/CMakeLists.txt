polymath_library(report
  answers.cpp axis.cpp chart.cpp heat_maps.cpp inspect.cpp page.cpp reporter.cpp run_page.cpp
  run_record.cpp run_summary.cpp sample_view.cpp split_statistics.cpp sweep_page.cpp
  PUBLIC polymath::sweep)

# The style sheet goes into the program as a string.
file(READ page.css style)
file(CONFIGURE OUTPUT page.css.inc CONTENT "R\"css(@style@)css\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)
target_include_directories(polymath_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
