// Archives, and what reads the tree inside: links, discovery, plugins.
#include "cache/archive.hpp"

#include "registry-schema/discovery.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/process/environment.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace skills::fuzz {
namespace {

/// Gives each tar header its right checksum, which a mutation would otherwise never get past.
std::string withTarChecksums(std::string bytes) {
  constexpr std::size_t blockBytes = 512;
  constexpr std::size_t checksumOffset = 148;
  for (std::size_t block = 0; block + blockBytes <= bytes.size(); block += blockBytes) {
    if (bytes.compare(block + 257, 5, "ustar") != 0) {
      continue;
    }
    bytes.replace(block + checksumOffset, 8, 8, ' ');
    unsigned sum = 0;
    for (const unsigned char byte : std::string_view(bytes).substr(block, blockBytes)) {
      sum += byte;
    }
    for (std::size_t digit = 6; digit-- > 0; sum /= 8) {
      bytes[block + checksumOffset + digit] = static_cast<char>('0' + sum % 8);
    }
  }
  return bytes;
}

void readUnpacked(SourceTree& tree, Spool& spool) {
  Reporter silent;
  for (const Plugin& plugin : findPlugins(tree, {}, silent)) {
    discoverPluginSkills(tree, plugin);
    readPluginComponents(tree, plugin, silent);
  }
  for (const FoundSkill& skill : discoverSkills(tree, {}, {.fullDepth = true}).skills) {
    const FileTree files = collectFolder(tree, skill.path).files;
    const FileTree again = mustAccept([&] { return unpackFiles(packTree(files, spool), spool, "copy"); });
    require(again == files, "packing and unpacking keeps every file");
  }
}

}  // namespace

void fuzzArchive(std::string_view input) {
  Spool spool(Environment::ofThisProcess().temporaryFolder());
  const Blob archive(withTarChecksums(std::string(input)));
  attempt([&] { readUnpacked(*unpackDownload(archive, spool, "input"), spool); });
}

}  // namespace skills::fuzz
