polymath_library(drills
  cast.cpp course.cpp drills.cpp log_lessons.cpp scene.cpp topics.cpp
  PUBLIC polymath::lookup)
