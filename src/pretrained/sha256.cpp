#include "pretrained/sha256.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <istream>
#include <memory>
#include <vector>

#include "common/errors.hpp"

namespace polymath {

std::string sha256_of(std::istream&& bytes) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr);
  for (std::vector<char> block(1U << 18U); bytes.read(block.data(), std::ssize(block)).gcount() > 0;)
    EVP_DigestUpdate(context.get(), block.data(), bytes.gcount());
  std::array<unsigned char, kSha256Digits / 2> digest{};
  if (bytes.bad() || EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1)
    fail("cannot read a model's file to its end");
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace polymath
