# What building, running and testing Polymath needs. The scripts in launch/ create it.
name: polymath
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libtorch=2.10.0=cpu_mkl*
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
  # Tests and benchmarks
  - gtest=1.17
  - gmock=1.17
  - python=3.12
  - pytest=9.1
  - pytest-xdist=3.8
  - pytorch=2.10.0=cpu_mkl*
  - h5py=3.16
  - openpyxl=3.1
  - sacrebleu=2.6
  - rouge-score=0.1.2
  - tensorboard=2.20
  - setuptools<81
