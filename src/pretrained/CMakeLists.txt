polymath_library(pretrained
  architecture.cpp base_model.cpp bpe.cpp chat_format.cpp download.cpp encoder_files.cpp hub.cpp pre_tokenizer.cpp
  safetensors.cpp sha256.cpp word_piece.cpp
  PUBLIC polymath::common
  PRIVATE CURL::libcurl ICU::i18n ICU::uc OpenSSL::Crypto)
target_compile_definitions(polymath_pretrained PRIVATE POLYMATH_VERSION="${PROJECT_VERSION}")
