#include <fmt/format.h>

#include <numeric>
#include <string>

#include "cache/archive.hpp"
#include "support/files/gzip.hpp"

// The tar format is written here and not by libarchive, whose output differs between releases and locales.
namespace skills {
namespace {

constexpr std::size_t blockBytes = 512;
constexpr std::size_t nameBytes = 100;
constexpr char regularFile = '0';
/// GNU tar's way to give a long name, which unlike a pax header no reader converts to another Unicode form.
constexpr char longName = 'L';

std::string tarHeader(std::string_view name, char type, unsigned mode, std::uint64_t size) {
  std::string block(blockBytes, '\0');
  const auto put = [&](std::size_t offset, std::string_view field) {
    block.replace(offset, field.size(), field);
  };
  put(0, name.substr(0, nameBytes));
  put(100, fmt::format("{:07o}", mode));
  put(108, "0000000");  // owner
  put(116, "0000000");  // group
  put(124, fmt::format("{:011o}", size));
  put(136, "00000000000");  // time
  put(148, "        ");     // the checksum counts its own field as spaces
  block[156] = type;
  put(257, "ustar  ");
  const unsigned checksum = std::accumulate(block.begin(), block.end(), 0U,
                                            [](unsigned sum, unsigned char byte) { return sum + byte; });
  put(148, fmt::format("{:06o}", checksum) + '\0');
  return block;
}

std::string paddingAfter(std::uint64_t size) {
  return std::string((blockBytes - size % blockBytes) % blockBytes, '\0');
}

}  // namespace

void packTree(const FileTree& files, const ChunkSink& sink) {
  GzipWriter gzip(sink);
  for (const auto& [path, file] : files) {
    if (path.text().size() > nameBytes) {
      const std::string name = path.text() + '\0';
      gzip.write(tarHeader("././@LongLink", longName, 0644, name.size()) + name + paddingAfter(name.size()));
    }
    gzip.write(tarHeader(path.text(), regularFile, file.executable ? 0755 : 0644, file.content.size()));
    file.content.stream([&](std::string_view chunk) { gzip.write(chunk); });
    gzip.write(paddingAfter(file.content.size()));
  }
  gzip.write(std::string(2 * blockBytes, '\0'));
  gzip.finish();
}

Blob packTree(const FileTree& files, Spool& spool) {
  Spool::Writer writer(spool);
  packTree(files, [&](std::string_view chunk) { writer.write(chunk); });
  return writer.finish();
}

}  // namespace skills
