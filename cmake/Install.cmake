# `cmake --install` and `cpack`. docs/install.md shows the tree. Its parts find each other by relative paths, so the
# folders' names are fixed.

# A conda environment's libraries find each other relatively too, so they can travel with the program. A site's MPI is
# tuned for the site, and CUDA's libraries belong to the driver, so those are used where they are.
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH mpi_programs)
cmake_path(GET mpi_programs PARENT_PATH environment)
cmake_path(IS_PREFIX environment "${TORCH_LIBRARY}" NORMALIZE holds_libtorch)
include(CMakeDependentOption)
cmake_dependent_option(POLYMATH_BUNDLE "Install the shared libraries and mpirun with the program" ON
  "EXISTS \"${environment}/conda-meta\";holds_libtorch;NOT POLYMATH_CUDA" OFF)

set(shipped share/polymath)
# Not as a TARGET: that would pad the built program's RPATH with an empty entry, which means the working folder.
install(PROGRAMS $<TARGET_FILE:polymath> DESTINATION bin)
install(PROGRAMS $<TARGET_FILE:polymath-with-models> DESTINATION libexec)
install(DIRECTORY configs docs examples languages DESTINATION ${shipped})
install(FILES README.md CHANGELOG.md DESTINATION ${shipped})
install(PROGRAMS cluster/submit cluster/job.sbatch DESTINATION ${shipped}/cluster)
install(FILES cluster/load.sh DESTINATION ${shipped}/cluster)
install(PROGRAMS launch/run DESTINATION ${shipped}/launch)
install(FILES launch/ranks.sh DESTINATION ${shipped}/launch)
install(FILES launch/installed.sh DESTINATION ${shipped}/launch RENAME setup.sh)

# What installed.sh needs to know of the build, a line each.
set(mpi $<IF:$<BOOL:${POLYMATH_BUNDLE}>,bundled,${mpi_programs}>)
file(GENERATE OUTPUT built-with CONTENT "$<BOOL:${POLYMATH_CUDA}>\n${mpi}\n")
install(FILES ${PROJECT_BINARY_DIR}/built-with DESTINATION ${shipped}/launch)

# The user edits this one, so an upgrade keeps it.
install(CODE "
  if(NOT EXISTS \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${shipped}/cluster/site.sh\")
    file(INSTALL [[${PROJECT_SOURCE_DIR}/cluster/site.sh]] DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${shipped}/cluster\")
  endif()")

if(POLYMATH_BUNDLE)
  install(CODE "set(environment [[${environment}]])
    set(program [[$<TARGET_FILE:polymath-with-models>]])")
  install(SCRIPT cmake/Bundle.cmake)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME polymath-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
