#pragma once

#define OMPI_SKIP_MPICXX 1
#include <mpi.h>

namespace polymath {

inline bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

}  // namespace polymath
