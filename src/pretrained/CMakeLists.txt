polymath_library(pretrained
  architecture.cpp base_model.cpp bpe.cpp chat_format.cpp download.cpp hub.cpp pre_tokenizer.cpp safetensors.cpp
  sha256.cpp
  PUBLIC polymath::common
  PRIVATE CURL::libcurl ICU::i18n ICU::uc OpenSSL::Crypto)
target_compile_definitions(polymath_pretrained PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
