#include <fmt/format.h>

#include <algorithm>

#include "client/installer/records/storage.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/sqlite.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A list is its items, each followed by a NUL. Rows are read in the order written.
constexpr std::string_view recordsSchema = R"(
  CREATE TABLE families (id, provenance, copy);
  CREATE TABLE skills (family, folder, digest, runtimes, parked, live_folder);
  CREATE TABLE assets (family, label, path, is_folder, digest, live_folder, parked_at);
  CREATE TABLE settings (family, label, file, syntax, shape, keys, value, note);
  CREATE TABLE destinations (family, runtime, folder);
  CREATE TABLE marks (mark, path);
  CREATE TABLE places (path, digest);
  CREATE TABLE files (place, path, digest, mode, size, change_time, inode);
)";
/// Version 1 lacks the last two columns of `assets`.
constexpr std::size_t recordsVersion = 2;

std::string listText(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    text += item + '\0';
  }
  return text;
}

/// Earlier releases recorded these as plain JSON.
bool isCodexsHook(const Setting& setting) {
  return setting.file.fileName() == "hooks.json" && setting.value.find("\"hooks\":") != std::string::npos;
}

SqlBytes bytesOf(const Digest& digest) {
  return {{reinterpret_cast<const char*>(digest.bytes.data()), digest.bytes.size()}};
}

std::int64_t number(auto value) {
  return static_cast<std::int64_t>(value);
}

void writePlugins(Database& database, const Records& records) {
  Statement plugins = database.prepare("INSERT INTO families VALUES (?, ?, ?)");
  Statement skills = database.prepare("INSERT INTO skills VALUES (?, ?, ?, ?, ?, ?)");
  Statement assets = database.prepare("INSERT INTO assets VALUES (?, ?, ?, ?, ?, ?, ?)");
  Statement settings = database.prepare("INSERT INTO settings VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  for (const Installation& plugin : records.plugins) {
    plugins.bind(plugin.id, plugin.provenance, number(plugin.copy)).run();
    for (const Placement& placement : plugin.placements) {
      const SqlBytes digest = placement.digest ? bytesOf(*placement.digest) : SqlBytes();
      if (placement.isSkill()) {
        skills
            .bind(plugin.id, placement.name, digest, SqlBytes{listText(placement.agents)},
                  SqlBytes{listText(placement.parked)}, placement.liveFolder.value_or("").string())
            .run();
      } else {
        assets
            .bind(plugin.id, placement.name, placement.path.string(), number(placement.isFolder), digest,
                  placement.liveFolder.value_or("").string(), placement.parkedAt.string())
            .run();
      }
    }
    for (const Setting& setting : plugin.settings) {
      const auto note = records.settingNotes.find(settingIdentity(setting));
      settings
          .bind(plugin.id, setting.label, setting.file.string(), number(setting.syntax),
                number(setting.shape), SqlBytes{listText(setting.keys)}, setting.value,
                note == records.settingNotes.end() ? std::string() : note->second)
          .run();
    }
  }
}

void writePaths(Database& database, const Records& records, const StatCache& statCache) {
  Statement destinations = database.prepare("INSERT INTO destinations VALUES (?, ?, ?)");
  for (const auto& [key, folder] : records.destinations) {
    destinations.bind(key.first, key.second, folder).run();
  }
  Statement marks = database.prepare("INSERT INTO marks VALUES (?, ?)");
  for (const auto& [mark, path] : records.marks) {
    marks.bind(number(mark), path).run();
  }
  Statement places = database.prepare("INSERT INTO places VALUES (?, ?)");
  Statement files = database.prepare("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [place, version] : records.versions) {
    places.bind(place, bytesOf(version)).run();
    const std::int64_t row = database.lastInsertedRow();
    const auto cached = statCache.find(place);
    if (cached == statCache.end()) {
      continue;
    }
    for (const auto& [path, file] : cached->second) {
      files
          .bind(row, path.text(), bytesOf(file.digest), number(file.mode), number(file.size),
                file.changeTimeNs, number(file.inode))
          .run();
    }
  }
}

class RecordsReader {
 public:
  explicit RecordsReader(const Path& file) : file_(file), database_(file, Database::Access::ReadOnly) {}

  StoredRecords read() {
    database_.execute("BEGIN");
    const std::size_t version = database_.knownVersion(recordsVersion);
    require(version > 0);
    isFirstSchema_ = version == 1;
    readPlugins();
    readPaths();
    return std::move(stored_);
  }

 private:
  void require(bool sound) const {
    if (!sound) {
      throw DamagedDatabase(ExitCode::Failed, fmt::format("{} is damaged", file_.string()),
                            "move the file away, then run `skills doctor`");
    }
  }

  template <typename Value>
  Value required(std::optional<Value> value) const {
    require(value.has_value());
    return std::move(value).value();  // NOLINT(bugprone-unchecked-optional-access): checked above
  }

  Statement rowsOf(std::string_view table) {
    return database_.prepare(fmt::format("SELECT * FROM {}", table));
  }

  Digest digestAt(const Statement& row, int column) const {
    const std::string bytes = row.text(column);
    Digest digest;
    require(bytes.size() == digest.bytes.size());
    std::ranges::copy(bytes, digest.bytes.begin());
    return digest;
  }

  static std::vector<std::string> listAt(const Statement& row, int column) {
    const std::string text = row.text(column);
    const std::vector<std::string_view> items = split(text, '\0');
    return {items.begin(), items.end() - (items.empty() ? 0 : 1)};
  }

  Installation& pluginOf(const Statement& row) {
    std::vector<Installation>& plugins = stored_.records.plugins;
    const Installation* plugin = stored_.records.find(row.text(0));
    require(plugin != nullptr);
    return plugins[plugin - plugins.data()];
  }

  void readPlugins() {
    for (Statement row = rowsOf("families"); row.next();) {
      stored_.records.put({row.text(0), row.text(1), row.integer(2) != 0});
    }
    for (Statement row = rowsOf("skills"); row.next();) {
      pluginOf(row).placements.push_back(
          {.name = required(SkillName::parse(row.text(1))).text(),
           .digest = row.text(2).empty() ? std::nullopt : std::optional(digestAt(row, 2)),
           .agents = listAt(row, 3),
           .parked = listAt(row, 4),
           .liveFolder = row.text(5).empty() ? std::nullopt : std::optional<Path>(row.text(5))});
    }
    for (Statement row = rowsOf("assets"); row.next();) {
      Placement& placement =
          pluginOf(row).placements.emplace_back(Placement{.name = row.text(1),
                                                          .path = row.text(2),
                                                          .isFolder = row.integer(3) != 0,
                                                          .parkedAt = isFirstSchema_ ? "" : row.text(6)});
      if (isFirstSchema_ || row.text(5).empty()) {
        placement.digest = digestAt(row, 4);
      } else {
        placement.liveFolder = row.text(5);
      }
    }
    for (Statement row = rowsOf("settings"); row.next();) {
      Setting setting{row.text(1),
                      row.text(2),
                      static_cast<Setting::Syntax>(row.integer(3)),
                      static_cast<Setting::Shape>(row.integer(4)),
                      listAt(row, 5),
                      row.text(6)};
      setting.syntax = isCodexsHook(setting) ? Setting::Syntax::PositionalJson : setting.syntax;
      pluginOf(row).settings.push_back(setting);
      if (!row.text(7).empty()) {
        stored_.records.settingNotes[settingIdentity(setting)] = row.text(7);
      }
    }
  }

  void readPaths() {
    for (Statement row = rowsOf("destinations"); row.next();) {
      stored_.records.destinations[{row.text(0), row.text(1)}] = row.text(2);
    }
    for (Statement row = rowsOf("marks"); row.next();) {
      stored_.records.marks.emplace(static_cast<PathMark>(row.integer(0)), row.text(1));
    }
    std::vector<ScannedFiles*> places;
    for (Statement row = rowsOf("places"); row.next();) {
      stored_.records.versions.emplace(row.text(0), digestAt(row, 1));
      places.push_back(&stored_.statCache[row.text(0)]);
    }
    const std::int64_t writtenAt = statusOf(file_).modifyTimeNs;
    for (Statement row = rowsOf("files"); row.next();) {
      require(row.integer(0) > 0 && row.integer(0) <= std::ssize(places));
      // A file that is as new as the records could have changed again within the same tick of the clock.
      if (row.integer(5) < writtenAt) {
        places[row.integer(0) - 1]->emplace(
            required(RelativePath::parse(row.text(1))),
            ScannedFile{digestAt(row, 2), static_cast<std::uint32_t>(row.integer(3)),
                        static_cast<std::uint64_t>(row.integer(4)), row.integer(5),
                        static_cast<std::uint64_t>(row.integer(6))});
      }
    }
  }

  Path file_;
  Database database_;
  StoredRecords stored_;
  bool isFirstSchema_ = true;
};

}  // namespace

void writeRecordsFile(const Path& file, const Records& records, const StatCache& statCache) {
  Database database(file, Database::Access::ReadWrite);
  database.execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  SqlTransaction transaction(database);
  database.execute(fmt::format("{} PRAGMA user_version = {}", recordsSchema, recordsVersion));
  writePlugins(database, records);
  writePaths(database, records, statCache);
  transaction.commit();
}

StoredRecords readRecordsFile(const Path& file) {
  return RecordsReader(file).read();
}

std::optional<StoredRecords> readIfSound(const Path& file) {
  try {
    return statusOf(file).exists() ? std::optional(readRecordsFile(file)) : std::nullopt;
  } catch (const DamagedDatabase&) {
    return std::nullopt;
  }
}

}  // namespace skills
