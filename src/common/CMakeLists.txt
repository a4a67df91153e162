polymath_library(common
  files.cpp folders.cpp hdf5.cpp json.cpp lines.cpp log.cpp progress.cpp settings.cpp text.cpp
  PUBLIC fmt::fmt Boost::headers Threads::Threads
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json ICU::uc HDF5::HDF5)
