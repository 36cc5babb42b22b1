#pragma once

#include <span>
#include <string_view>

namespace skills {

/// What differs between operating systems, as facts. support/unix/ and support/windows/ each give theirs.
struct Platform {
  /// "linux", "macos" or "windows".
  std::string_view name;
  /// Paths may start with a drive or a share, and take backslashes. Some names cannot be used.
  bool hasWindowsPaths = false;
  bool hasExecutableBit = true;
  /// Its usual disks take names that differ only in case for one name.
  bool ignoresCase = false;
  /// Other users have the same temporary folder.
  bool sharesTemporaryFolder = true;
  /// libarchive hands out its names with the accents split off.
  bool decomposesArchiveNames = false;
  std::string_view homeVariable = "HOME";
  char searchPathSeparator = ':';
  /// What the file of a program may have after the program's name, in the order of preference.
  std::span<const std::string_view> programEndings;
  std::size_t longestArgument = 0;

  // The rest are patterns for `expandPath`.
  std::string_view configFolder;
  std::string_view cacheFolder;
  std::string_view stateFolder;
  std::string_view temporaryFolder;
  std::string_view machinePolicy;
  /// Where the trusted certificates may be, for a libcurl that was not built for this machine.
  std::span<const std::string_view> certificateBundles;
};

extern const Platform platform;

/// Where files have no executable bit, one has the bit that it is meant to have. `isMeantTo` is asked only
/// there.
template <typename Question>
bool countsAsExecutable(bool isOnDisk, const Question& isMeantTo) {
  return platform.hasExecutableBit ? isOnDisk : isMeantTo();
}

}  // namespace skills
