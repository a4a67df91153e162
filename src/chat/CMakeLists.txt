polymath_library(chat
  citations.cpp conversation.cpp display.cpp
  PUBLIC polymath::corpus)
