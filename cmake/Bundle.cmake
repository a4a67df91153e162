# Runs at install time. Copies what the built `program` and mpirun load from the conda `environment` into
# lib/polymath, in the environment's own layout, and points the installed program there.
cmake_policy(VERSION 3.25)
set(bundle "${CMAKE_INSTALL_PREFIX}/lib/polymath")

file(GLOB launchers "${environment}/bin/mpirun" "${environment}/bin/prte" "${environment}/bin/prte[dr]*")
# MKL opens the kernels for the processor that it finds itself on.
file(GLOB kernels "${environment}/lib/libmkl_def.so.*" "${environment}/lib/libmkl_mc3.so.*"
  "${environment}/lib/libmkl_avx*.so.*" "${environment}/lib/libmkl_vml_*.so.*")

execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=LD_LIBRARY_PATH ldd "${program}" ${launchers}
  OUTPUT_VARIABLE loaded COMMAND_ERROR_IS_FATAL ANY)
if(loaded MATCHES "([^\t]+) => not found")
  message(FATAL_ERROR "${CMAKE_MATCH_1} is missing from ${environment}")
endif()
string(REGEX MATCHALL "\t[^ ]+ => " names "${loaded}")
list(TRANSFORM names REPLACE "\t([^ ]+) => " "\\1")
list(REMOVE_DUPLICATES names)
foreach(name IN LISTS names)
  # The rest is glibc, which every machine has.
  if(EXISTS "${environment}/lib/${name}")
    file(INSTALL "${environment}/lib/${name}" DESTINATION "${bundle}/lib" FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
  endif()
endforeach()
file(INSTALL ${kernels} DESTINATION "${bundle}/lib" MESSAGE_NEVER)
file(INSTALL ${launchers} DESTINATION "${bundle}/bin" USE_SOURCE_PERMISSIONS MESSAGE_NEVER)
file(INSTALL "${environment}/lib/pmix" DESTINATION "${bundle}/lib" MESSAGE_NEVER)
foreach(part openmpi prte pmix)
  file(GLOB settings "${environment}/etc/${part}*")
  file(INSTALL ${settings} DESTINATION "${bundle}/etc" MESSAGE_NEVER)
  file(INSTALL "${environment}/share/${part}" DESTINATION "${bundle}/share" MESSAGE_NEVER)
endforeach()

foreach(folder bin libexec)
  file(RPATH_SET FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${folder}/polymath" NEW_RPATH "$ORIGIN/../lib/polymath/lib")
endforeach()
