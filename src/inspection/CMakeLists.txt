polymath_library(inspection
  pack_summary.cpp run_summary.cpp sample_view.cpp survey.cpp
  PUBLIC polymath::sweep polymath::training)
