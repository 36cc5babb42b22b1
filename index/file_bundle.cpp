#include "index/file_bundle.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view magic = "skills-bundle";
constexpr std::uint64_t bundleFormat = 1;

/// Takes what comes before `separator` off the front of `bytes`, or all of it.
std::string_view takeUntil(std::string_view& bytes, char separator) {
  const std::string_view taken = bytes.substr(0, bytes.find(separator));
  bytes.remove_prefix(std::min(taken.size() + 1, bytes.size()));
  return taken;
}

}  // namespace

std::string packBundle(const FileBundle& files) {
  std::string bytes = fmt::format("{} {}\n", magic, bundleFormat);
  for (const auto& [name, content] : files) {
    bytes += fmt::format("{} {}\n{}\n", content.size(), name, content);
  }
  return bytes;
}

std::optional<FileBundle> unpackBundle(std::string_view bytes, std::string_view origin) {
  const bool recognised = takeUntil(bytes, ' ') == magic;
  const auto version = parseUnsigned(takeUntil(bytes, '\n'));
  if (!recognised || !version) {
    return std::nullopt;
  }
  if (*version > bundleFormat) {
    throw Error(ExitCode::Failed, fmt::format("{} was written by a newer version of skills", origin),
                "upgrade skills");
  }
  FileBundle files;
  while (!bytes.empty()) {
    const auto size = parseUnsigned(takeUntil(bytes, ' '));
    const std::string_view name = takeUntil(bytes, '\n');
    if (!size || *size >= bytes.size()) {
      return std::nullopt;
    }
    files[name] = bytes.substr(0, *size);
    bytes.remove_prefix(*size + 1);
  }
  return files;
}

}  // namespace skills
