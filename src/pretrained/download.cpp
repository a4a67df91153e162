#include "pretrained/download.hpp"

#include <curl/curl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>

#include "common/errors.hpp"
#include "common/progress.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

struct Transfer {
  std::string label;
  std::ofstream out;
  Download result;
  std::optional<Progress> progress;
};

size_t take_body(const char* bytes, size_t /*one*/, size_t size, Transfer* transfer) {
  return transfer->out.write(bytes, static_cast<std::streamsize>(size)) ? size : 0;
}

size_t take_header(const char* bytes, size_t /*one*/, size_t size, Transfer* transfer) {
  const std::string_view line(bytes, size);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos)
    transfer->result.headers.emplace(fold_case(line.substr(0, colon)), trim(line.substr(colon + 1)));
  return size;
}

int show_progress(Transfer* transfer, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/,
                  curl_off_t /*sent*/) {
  constexpr curl_off_t kMebibyte = 1 << 20;
  if (!transfer->progress && total >= kMebibyte)
    transfer->progress.emplace(transfer->label, "MiB", total / kMebibyte);
  if (transfer->progress) transfer->progress->update(done / kMebibyte);
  return 0;
}

/// Those that the user names or the system has. A bundled libcurl would look on the machine that built it.
const char* certificates() {
  const std::array<const char*, 4> files = {std::getenv("CURL_CA_BUNDLE"), std::getenv("SSL_CERT_FILE"),
                                            "/etc/ssl/certs/ca-certificates.crt",
                                            "/etc/pki/tls/certs/ca-bundle.crt"};
  const auto* found = std::ranges::find_if(
      files, [](const char* file) { return file != nullptr && access(file, R_OK) == 0; });
  return found != files.end() ? *found : nullptr;
}

}  // namespace

Download download(const std::string& url, const std::string& token, const Path& file,
                  const std::string& label) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  if (kStarted != CURLE_OK || !curl) fail("cannot start libcurl");
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  Transfer transfer{label, std::ofstream(file, std::ios::binary | std::ios::app)};
  if (!transfer.out) fail("cannot write {}", file.string());

  std::array<char, CURL_ERROR_SIZE> reason{};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "polymath/" POLYMATH_VERSION);
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 20L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, 300L);
  set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(file_size(file)));
  set(CURLOPT_ERRORBUFFER, reason.data());
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_XFERINFOFUNCTION, show_progress);
  set(CURLOPT_NOPROGRESS, 0L);
  for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA})
    set(data, &transfer);
  if (!token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  if (const char* bundle = certificates(); bundle != nullptr) set(CURLOPT_CAINFO, bundle);

  const CURLcode code = curl_easy_perform(curl.get());
  if (!transfer.out.flush()) fail("cannot write {}", file.string());
  if (code != CURLE_OK) transfer.result.failure = reason[0] != 0 ? reason.data() : curl_easy_strerror(code);
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &transfer.result.status);
  return transfer.result;
}

std::string percent_encoded(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return encoded.get();
}

}  // namespace polymath
