#include "support/files/file_tree.hpp"

#include <fmt/format.h>

#include <set>

#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"

namespace skills {

TreeHasher::TreeHasher() {
  hasher_.update("skills-tree-1\n");
}

void TreeHasher::add(const RelativePath& path, bool executable, const Digest& content) {
  const char separatorAndMode[] = {'\0', executable ? 'x' : '-'};
  hasher_.update(path.text());
  hasher_.update({separatorAndMode, sizeof separatorAndMode});
  hasher_.update({reinterpret_cast<const char*>(content.bytes.data()), content.bytes.size()});
}

Digest TreeHasher::finish() {
  return hasher_.finish();
}

Digest treeDigest(const FileTree& files) {
  TreeHasher hasher;
  for (const auto& [path, file] : files) {
    hasher.add(path, file.executable, file.content.digest());
  }
  return hasher.finish();
}

std::uint64_t treeSize(const FileTree& files) {
  std::uint64_t total = 0;
  for (const auto& [path, file] : files) {
    total += file.content.size();
  }
  return total;
}

std::vector<const FileTree::value_type*> entriesOf(const FileTree& files) {
  return mapped(files, [](const FileTree::value_type& entry) { return &entry; });
}

const TreeFile* findFile(const FileTree& files, std::string_view path) {
  const auto parsed = RelativePath::parse(path);
  const auto found = parsed ? files.find(*parsed) : files.end();
  return found == files.end() ? nullptr : &found->second;
}

FileTree subtree(const FileTree& files, const RelativePath& folder) {
  FileTree below;
  for (auto entry = files.upper_bound(folder);
       entry != files.end() && entry->first.text().starts_with(folder.text()); ++entry) {
    if (entry->first.isWithin(folder)) {
      below.emplace_hint(below.end(), entry->first.relativeTo(folder), entry->second);
    }
  }
  return below;
}

void requireStorableNames(const FileTree& files, const Path& folder) {
  const auto refuse = [&](const Path& path, const std::string& reason) {
    throw Error(ExitCode::Refused, printableLine(fmt::format("cannot write {}: {}", path.string(), reason)),
                "ask the source's author to rename it; `skills audit` lists such names");
  };
  const auto checkName = [&](const Path& path) {
    if (const auto problem = platform.hasWindowsPaths ? windowsNameProblem(path.fileName()) : std::nullopt) {
      refuse(path, "Windows cannot hold this name, since " + *problem);
    }
  };
  if (!platform.ignoresCase) {
    return;
  }
  checkName(folder);
  std::map<std::string, RelativePath> seen;
  for (const auto& file : files) {
    for (RelativePath path = file.first; !path.empty(); path = path.parent()) {
      checkName(folder / path.text());
      if (const RelativePath& first = seen.try_emplace(caseBlindName(path.text()), path).first->second;
          first != path) {
        refuse(folder / path.text(), fmt::format("this system takes it and {} for one name", first.text()));
      }
    }
  }
}

void writeTree(const FileTree& files, const Path& folder) {
  createFolders(folder);
  std::set<RelativePath> madeFolders{RelativePath()};
  for (const auto& file : files) {
    if (const auto [parent, isNew] = madeFolders.insert(file.first.parent()); isNew) {
      createFolders(folder / parent->text());
    }
  }
  const auto entries = entriesOf(files);
  shareOut(entries.size(), 32, [&](std::size_t index) {
    const auto& [path, file] = *entries[index];
    File output = File::createNew(folder / path.text(), file.executable ? 0755 : 0644);
    file.content.stream([&](std::string_view chunk) { output.write(chunk); });
    output.close();
  });
}

}  // namespace skills
