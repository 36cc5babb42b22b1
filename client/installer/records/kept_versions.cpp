#include <fmt/format.h>

#include "client/installer/records/storage.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view formatName = "skills-pack-";
constexpr std::string_view formatLine = "skills-pack-1";
constexpr std::size_t bufferBytes = 256 << 10;
constexpr std::uint64_t longestLine = 4096;

/// Moves `offset` past the line. Empty if there is no whole line.
std::optional<std::string> readLine(const File& pack, std::uint64_t& offset) {
  std::string text;
  pack.read(offset, longestLine, [&](std::string_view chunk) { text += chunk; });
  const std::size_t end = text.find('\n');
  if (end == std::string::npos) {
    return std::nullopt;
  }
  offset += end + 1;
  return text.substr(0, end);
}

}  // namespace

bool KeptVersions::has(const Digest& version) const {
  return statusOf(pathOf(version)).exists();
}

std::optional<FileTree> KeptVersions::read(const Digest& version, Spool& spool) const {
  if (!has(version)) {
    return std::nullopt;
  }
  const File pack = File::openToRead(pathOf(version));
  std::uint64_t offset = 0;
  if (const std::string format = readLine(pack, offset).value_or(""); format != formatLine) {
    if (format.starts_with(formatName)) {
      throw Error(ExitCode::Failed,
                  fmt::format("{} was written by a newer version of skills", pack.path().string()),
                  "upgrade skills");
    }
    return std::nullopt;
  }
  FileTree files;
  while (const std::optional<std::string> line = readLine(pack, offset)) {
    const std::size_t space = line->find(' ', 2);
    if (space == std::string::npos) {
      return std::nullopt;
    }
    const std::optional<std::uint64_t> size = parseUnsigned(line->substr(2, space - 2));
    const std::optional<RelativePath> path = RelativePath::parse(line->substr(space + 1));
    if (!size || !path || *size > limits::unpackedBytes.value) {
      return std::nullopt;
    }
    Spool::Writer writer(spool);
    pack.read(offset, *size, [&](std::string_view chunk) { writer.write(chunk); });
    files.emplace(*path, TreeFile{writer.finish(), line->starts_with('x')});
    offset += *size;
  }
  return treeDigest(files) == version ? std::optional(std::move(files)) : std::nullopt;
}

void KeptVersions::write(const Digest& version, const FileTree& files) const {
  removeTree(pathOf(version));  // A damaged pack.
  File pack = File::createNew(pathOf(version));
  std::string buffer = fmt::format("{}\n", formatLine);
  for (const auto& [path, file] : files) {
    buffer += fmt::format("{} {} {}\n", file.executable ? 'x' : '-', file.content.size(), path.text());
    file.content.stream([&](std::string_view chunk) {
      buffer += chunk;
      if (buffer.size() >= bufferBytes) {
        pack.write(buffer);
        buffer.clear();
      }
    });
  }
  pack.write(buffer);
  pack.close();
}

void KeptVersions::removeAllBut(const std::set<Digest>& versions) const {
  for (const FolderEntry& entry : listFolder(folder_)) {
    const std::optional<Digest> version = Digest::parse(entry.name);
    if (version && !versions.contains(*version)) {
      removeTree(folder_ / entry.name);
    }
  }
}

}  // namespace skills
