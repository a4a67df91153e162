polymath_library(common
  files.cpp folders.cpp hdf5.cpp installation.cpp json.cpp lines.cpp log.cpp progress.cpp settings.cpp text.cpp
  PUBLIC fmt::fmt Boost::headers Threads::Threads
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json ICU::uc HDF5::HDF5)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS POLYMATH_SOURCE="${PROJECT_SOURCE_DIR}")
