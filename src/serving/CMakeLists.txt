polymath_library(serving
  chat.cpp chat_input.cpp display.cpp
  PUBLIC polymath::inference)
