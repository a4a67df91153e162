#include "runs/tensorboard.hpp"

#include <boost/crc.hpp>

#include <bit>

namespace polymath::tensorboard {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

// A field starts with its number times eight, plus the code of its wire type.
std::string field(uint64_t number, int64_t value) { return varint(number * 8) + varint(value); }
std::string field(uint64_t number, double value) { return varint(number * 8 + 1) + bytes_of(value); }
std::string field(uint64_t number, float value) { return varint(number * 8 + 5) + bytes_of(value); }
std::string field(uint64_t number, std::string_view value) {
  return varint(number * 8 + 2) + varint(value.size()).append(value);
}

std::string with_checksum(const std::string& bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> castagnoli;
  castagnoli.process_bytes(bytes.data(), bytes.size());
  return bytes + bytes_of(std::rotr(static_cast<uint32_t>(castagnoli.checksum()), 15) + 0xa282ead8U);
}

std::string record(const std::string& event) {
  return with_checksum(bytes_of(uint64_t{event.size()})) + with_checksum(event);
}

enum EventField : uint8_t { kWallTime = 1, kStep = 2, kFileVersion = 3, kSummary = 5 };
enum SummaryField : uint8_t { kValue = 1 };
enum ValueField : uint8_t { kTag = 1, kSimpleValue = 2 };

}  // namespace

std::string first_record(double wall_time) {
  return record(field(kWallTime, wall_time) + field(kFileVersion, "brain.Event:2"));
}

std::string scalar_record(double wall_time, int64_t step, std::string_view tag, float value) {
  const std::string summary = field(kValue, field(kTag, tag) + field(kSimpleValue, value));
  return record(field(kWallTime, wall_time) + field(kStep, step) + field(kSummary, summary));
}

}  // namespace polymath::tensorboard
