# The checkers, and the headers that the CUDA path's host code needs.
name: polymath-checks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1
  - llvm-openmp
  - shellcheck=0.11
  - ruff=0.16
  - python=3.12
  - mypy=1.20
  - cuda-version=13.0
  - cuda-cudart-dev
  - cuda-crt-dev_linux-64
  - nccl
