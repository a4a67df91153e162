polymath_library(kernels
  cpu/edges.cpp cpu/kernels.cpp cpu/matrix.cpp
  PUBLIC OpenMP::OpenMP_CXX)
# Lets loops with square roots and selections vectorize. Unlike -ffast-math, it keeps NaN and infinity.
target_compile_options(polymath_kernels PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast)

polymath_library(ops
  adam.cpp attention.cpp dropout.cpp edges.cpp gru.cpp parameter.cpp ragged.cpp record.cpp rows.cpp tensor.cpp
  PUBLIC polymath::common polymath::kernels torch)
