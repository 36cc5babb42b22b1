#include "tests/end-to-end/released/stored_state.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "support/digest.hpp"
#include "support/sqlite.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

constexpr std::string_view rootInArchive = "/var/tmp/skills-fixture";

using Replacements = std::map<std::string, std::string>;

/// The name of a scope's folder in the state folder of the released versions.
std::string scopeKey(std::string_view kind, const Path& scopeRoot) {
  return fmt::format("{}-{:.16}", kind, Digest::of(scopeRoot.string()).hex());
}

void replaceInDatabase(const Path& file, const Replacements& replacements) {
  Database database(file, Database::Access::ReadWrite);
  std::vector<std::string> updates;
  for (Statement column = database.prepare(
           "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'");
       column.next();) {
    updates.push_back(fmt::format("UPDATE {0} SET {1} = replace({1}, ?, ?) WHERE typeof({1}) = 'text'",
                                  column.text(0), column.text(1)));
  }
  database.execute("PRAGMA synchronous = OFF");
  SqlTransaction transaction(database);
  for (const std::string& update : updates) {
    for (const auto& [from, to] : replacements) {
      database.prepare(update).bind(from, to).run();
    }
  }
  transaction.commit();
}

/// Returns the former and the new digest of each text file that changed.
Replacements replaceBelow(const Path& folder, const Replacements& replacements) {
  Replacements digests;
  for (const Path& entry : filesBelow(folder)) {
    const FileStatus status = statusOf(entry);
    const std::string before = status.kind == FileKind::File ? readFile(entry) : "";
    std::string after = before;
    for (const auto& [from, to] : replacements) {
      after = replaceAll(after, from, to);
    }
    if (after == before) {
      continue;
    }
    if (before.starts_with("SQLite format 3")) {
      replaceInDatabase(entry, replacements);
    } else {
      File file = File::openToAppend(entry);
      file.truncate(0);
      file.write(after);
      digests[Digest::of(before).hex()] = Digest::of(after).hex();
    }
  }
  return digests;
}

}  // namespace

void unpackStoredState(const Sandbox& sandbox, const std::string& version) {
  const Path archive = sourceFolder() / "tests/end-to-end/released/fixture" / (version + ".tar.gz");
  const Outcome unpacked = sandbox.execute(sandbox.root, {"tar", "--no-same-owner", "-xpzf", archive});
  if (unpacked.exitCode != 0) {
    throw std::runtime_error("cannot unpack the fixture: " + unpacked.err);
  }
  const Path scopes = sandbox.home / ".local/state/skills/scopes";
  Replacements places{{std::string(rootInArchive), sandbox.root}};
  for (const auto& [kind, folder] : {std::pair{"project", "project"}, {"global", "home"}}) {
    const std::string former = scopeKey(kind, Path(rootInArchive) / folder);
    places[former] = scopeKey(kind, sandbox.root / folder);
    renamePath(scopes / former, scopes / places[former]);
  }
  // A journal holds the digest of each settings file that it wrote, and some of those files hold paths.
  replaceBelow(scopes, replaceBelow(sandbox.root, places));
}

}  // namespace skills::test
