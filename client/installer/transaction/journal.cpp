#include <algorithm>
#include <array>

#include "client/installer/transaction/transaction.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t formatVersion = 1;

constexpr std::array stepKinds{"folder",   "file",     "copy",    "link", "removal",
                               "settings", "document", "records", "spare"};
constexpr std::array fileKinds{"missing", "file", "folder", "link", "other"};
constexpr std::array syntaxes{"json", "jsonc", "toml", "positional", "markdown"};
constexpr std::array shapes{"member", "element"};

template <typename Enum>
Enum readEnum(const JsonReader& value, const auto& names) {
  const auto name = std::ranges::find(names, value.string());
  if (name == names.end()) {
    value.fail("is not a known kind");
  }
  return static_cast<Enum>(name - names.begin());
}

const char* nameOf(auto value, const auto& names) {
  return names.at(static_cast<std::size_t>(value));
}

/// A path is any bytes, and JSON holds only UTF-8.
Json pathJson(const std::string& path) {
  return isValidUtf8(path) ? Json(path) : Json{{"hex", toHex(path)}};
}

std::string readPath(const JsonReader& value) {
  return value.value().is_object() ? fromHex(value.at("hex").string()).value_or("") : value.string();
}

Digest readDigest(const JsonReader& value) {
  const std::optional<Digest> digest = Digest::parse(value.string());
  if (!digest) {
    value.fail("is not a digest");
  }
  return *digest;
}

Json listJson(const auto& items, const auto& convert) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

template <typename Element>
std::vector<Element> readList(const JsonReader& parent, std::string_view key, const auto& convert) {
  std::vector<Element> list;
  for (const JsonReader& element : parent.elementsAt(key)) {
    list.emplace_back(convert(element));
  }
  return list;
}

Json keyJson(const KeyChange& key) {
  return {{"syntax", nameOf(key.setting.syntax, syntaxes)},
          {"shape", nameOf(key.setting.shape, shapes)},
          {"keys", key.setting.keys},
          {"before", key.before ? Json(*key.before) : Json()},
          {"after", key.after ? Json(*key.after) : Json()},
          {"note", key.note}};
}

KeyChange readKey(const JsonReader& key, const Path& file) {
  const auto valueAt = [&](std::string_view name) {
    return key.find(name) ? std::optional(key.at(name).string()) : std::nullopt;
  };
  return {.setting = {.file = file,
                      .syntax = readEnum<Setting::Syntax>(key.at("syntax"), syntaxes),
                      .shape = readEnum<Setting::Shape>(key.at("shape"), shapes),
                      .keys = key.stringsAt("keys")},
          .before = valueAt("before"),
          .after = valueAt("after"),
          .note = key.stringOr("note")};
}

Json stepJson(const JournalStep& step) {
  Json entry = Json::object();
  entry["kind"] = nameOf(step.kind, stepKinds);
  entry["path"] = pathJson(step.path);
  entry["slot"] = pathJson(step.slot);
  entry["inode"] = static_cast<std::int64_t>(step.stagedInode);
  entry["after"] = step.after.hex();
  if (!step.movedFrom.empty()) {
    entry["from"] = pathJson(step.movedFrom);
  }
  if (!step.keys.empty()) {
    entry["keys"] = listJson(step.keys, keyJson);
  }
  if (step.before.kind != FileKind::Missing) {
    entry["before"] = {{"kind", nameOf(step.before.kind, fileKinds)},
                       {"stamp", step.before.stamp.hex()},
                       {"target", pathJson(step.before.linkTarget)},
                       {"version", step.before.version ? Json(step.before.version->hex()) : Json()},
                       {"userWork", step.before.isUserWork}};
    if (!step.before.handedOn.empty()) {
      entry["before"]["handedOn"] = listJson(step.before.handedOn, pathJson);
    }
    for (const auto& [name, mode] : step.before.modes) {
      entry["before"]["modes"].push_back({{"path", pathJson(name)}, {"mode", mode}});
    }
  }
  return entry;
}

JournalStep readStep(const JsonReader& entry) {
  JournalStep step{.kind = readEnum<StepKind>(entry.at("kind"), stepKinds),
                   .path = readPath(entry.at("path")),
                   .slot = readPath(entry.at("slot")),
                   .stagedInode = static_cast<std::uint64_t>(entry.at("inode").integer()),
                   .after = readDigest(entry.at("after")),
                   .movedFrom = entry.find("from") ? readPath(entry.at("from")) : ""};
  step.keys =
      readList<KeyChange>(entry, "keys", [&](const JsonReader& key) { return readKey(key, step.path); });
  if (const std::optional<JsonReader> before = entry.find("before")) {
    step.before = {
        .kind = readEnum<FileKind>(before->at("kind"), fileKinds),
        .stamp = readDigest(before->at("stamp")),
        .linkTarget = readPath(before->at("target")),
        .version = before->find("version") ? std::optional(readDigest(before->at("version"))) : std::nullopt,
        .isUserWork = before->at("userWork").boolean(),
        .handedOn = readList<std::string>(*before, "handedOn", readPath)};
    for (const JsonReader& each : before->elementsAt("modes")) {
      step.before.modes[readPath(each.at("path"))] = static_cast<std::uint32_t>(each.at("mode").integer());
    }
  }
  return step;
}

}  // namespace

Path Journal::backupOf(const JournalStep& step, const ScopeStorage& storage) const {
  return storage.backupsFolder() / id /
         (isWithin(step.path, root) ? step.path.relativeTo(root) : "elsewhere" / step.path.withoutRoot());
}

Path Journal::savedCopyOf(const JournalStep& step, const ScopeStorage& storage) const {
  return storage.savedFolder(number) / step.slot.fileName();
}

void writeJournal(const Path& file, const Journal& journal) {
  const auto digestJson = [](const Digest& digest) { return digest.hex(); };
  Json document{{"formatVersion", formatVersion},
                {"number", journal.number},
                {"id", journal.id},
                {"time", formatTime(journal.time)},
                {"summary", journal.summary},
                {"root", pathJson(journal.root)},
                {"undoes", journal.undoes ? Json(*journal.undoes) : Json()},
                {"listed", journal.listed},
                {"stagingFolders", listJson(journal.stagingFolders, pathJson)},
                {"madeFolders", listJson(journal.madeFolders, pathJson)},
                {"emptiedFolders", listJson(journal.emptiedFolders, pathJson)},
                {"newVersions", listJson(journal.newVersions, digestJson)},
                {"formerVersions", listJson(journal.formerVersions, digestJson)}};
  document["steps"] = listJson(journal.steps, stepJson);
  document["moves"] = listJson(journal.moves, [](const FolderMove& move) {
    return Json{{"from", pathJson(move.from)}, {"to", pathJson(move.to)}};
  });
  File output = File::createNew(file);
  output.write(compactJson(document) + '\n');
  output.close();
}

bool isCutShort(const Path& file) {
  return !readFile(file).ends_with('\n');
}

Journal readJournal(const Path& file) {
  const JsonOrigin origin{.name = file.string(),
                          .hint =
                              "move that file away; folders named .skills-staging-* beside the skills "
                              "folders may hold what an unfinished transaction displaced"};
  const Json document = parseJson(readFile(file), origin);
  const JsonReader reader(document, origin);
  reader.requireFormatVersion(formatVersion);
  return {.number = reader.at("number").integer(),
          .id = reader.at("id").string(),
          .time = parseTime(reader.at("time").string()).value_or(Time()),
          .summary = reader.at("summary").string(),
          .root = readPath(reader.at("root")),
          .undoes = reader.find("undoes") ? std::optional(reader.at("undoes").integer()) : std::nullopt,
          .listed = reader.at("listed").boolean(),
          .stagingFolders = readList<Path>(reader, "stagingFolders", readPath),
          .madeFolders = readList<Path>(reader, "madeFolders", readPath),
          .emptiedFolders = readList<Path>(reader, "emptiedFolders", readPath),
          .newVersions = readList<Digest>(reader, "newVersions", readDigest),
          .formerVersions = readList<Digest>(reader, "formerVersions", readDigest),
          .steps = readList<JournalStep>(reader, "steps", readStep),
          .moves = readList<FolderMove>(reader, "moves", [](const JsonReader& move) {
            return FolderMove{readPath(move.at("from")), readPath(move.at("to"))};
          })};
}

}  // namespace skills
