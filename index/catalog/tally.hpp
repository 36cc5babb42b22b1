#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

class Database;

/// Changes to a table that counts plugins by name, gathered so that each row is written once, and in order.
class PluginTally {
 public:
  explicit PluginTally(std::string_view table) : table_(table) {}

  /// Adds `change` once for each `plugin`, a number above 0: false if this one was the last to be counted
  /// there.
  bool count(std::string_view name, std::uint64_t plugin, int change);
  std::size_t size() const { return size_; }
  /// Writes the changes and forgets them.
  void write(Database& database);

 private:
  struct Slot {
    std::string name;
    std::int64_t change = 0;
    std::uint64_t lastPlugin = 0;  ///< 0 in a free slot.
  };
  Slot& slotFor(std::string_view name);
  void grow();

  std::string_view table_;
  /// Open addressing: with `std::unordered_map`, following pointers took a quarter of a large import.
  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace skills
