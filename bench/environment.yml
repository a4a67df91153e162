# A BLAS for TRL that uses AVX-512 on AMD's processors too, which PyTorch's own does not.
name: polymath-openblas
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libopenblas=0.3.34=openmp*
