polymath_library(kernels
  cpu/edges.cpp cpu/kernels.cpp cpu/matrix.cpp cpu/tiles.cpp cpu/transformer.cpp cpu/tree_attention.cpp
  PUBLIC DNNL::dnnl OpenMP::OpenMP_CXX)
# Lets loops with square roots and selections vectorize. Unlike -ffast-math, it keeps NaN and infinity.
target_compile_options(polymath_kernels PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast)

polymath_library(ops
  adam.cpp attention.cpp dropout.cpp edges.cpp flags.cpp graphed.cpp gru.cpp matmul.cpp onednn.cpp parameter.cpp
  projection.cpp ragged.cpp record.cpp rows.cpp tensor.cpp transformer.cpp tree_attention.cpp
  PUBLIC polymath::common polymath::kernels torch)

if(POLYMATH_CUDA)
  target_sources(polymath_ops PRIVATE cuda/capture.cpp cuda/kernels.cu)
  target_compile_definitions(polymath_ops PUBLIC POLYMATH_CUDA)
  target_link_libraries(polymath_ops PUBLIC CUDA::cudart)
endif()
