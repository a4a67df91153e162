# What building and running on GPUs needs. With POLYMATH_CUDA=1, the scripts in launch/ use it.
name: polymath-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libtorch=2.10.0=cuda130_mkl*
  - openmpi=5.0
  - hdf5=2.2=nompi*
  - libboost-devel=1.91
  - spdlog=1.17
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - icu=78
  - libarchive=3.8
  - zlib=1.3
  - pugixml=1.15
  - libcurl=8
  - openssl=3
  - onednn=3.13=omp*
  - cuda-version=13.0
  - nccl
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcusparse-dev
  - libcusolver-dev
  - gtest=1.17
  - gmock=1.17
  - python=3.12
