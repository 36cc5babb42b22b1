#include "cache/git_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>

#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Takes the output of `git cat-file --batch`: "ID TYPE SIZE\nBYTES\n" or "ID missing\n" for each object.
class BatchReader {
 public:
  explicit BatchReader(Spool& spool) : spool_(spool) {}

  void feed(std::string_view chunk) {
    while (!chunk.empty()) {
      chunk.remove_prefix(remaining_ == 0 ? feedHeader(chunk) : feedBody(chunk));
    }
  }

  std::unordered_map<std::string, Blob> blobs;
  std::unordered_map<std::string, std::uint64_t> oversized;
  std::vector<std::string> missing;

 private:
  std::size_t feedHeader(std::string_view chunk) {
    const std::size_t end = chunk.find('\n');
    header_ += chunk.substr(0, end);
    if (end == std::string_view::npos) {
      return chunk.size();
    }
    const auto fields = split(header_, ' ');
    id_ = fields.front();
    if (const auto size = parseUnsigned(fields.back()); !size) {
      missing.push_back(id_);
    } else {
      remaining_ = *size + 1;
      if (*size > limits::fileBytes.value) {
        oversized[id_] = *size;
      } else {
        writer_.emplace(spool_);
      }
    }
    header_.clear();
    return end + 1;
  }

  std::size_t feedBody(std::string_view chunk) {
    const std::size_t taken = std::min<std::uint64_t>(chunk.size(), remaining_);
    remaining_ -= taken;
    if (writer_) {
      writer_->write(chunk.substr(0, remaining_ == 0 ? taken - 1 : taken));
      if (remaining_ == 0) {
        blobs[id_] = writer_->finish();
        writer_.reset();
      }
    }
    return taken;
  }

  Spool& spool_;
  std::string header_;
  std::string id_;
  std::uint64_t remaining_ = 0;  ///< With the line break after the bytes.
  std::optional<Spool::Writer> writer_;
};

SourceEntry::Kind kindOfMode(std::string_view mode) {
  if (mode == "040000") {
    return SourceEntry::Kind::Folder;
  }
  if (mode == "120000") {
    return SourceEntry::Kind::Link;
  }
  return mode == "160000" ? SourceEntry::Kind::Submodule : SourceEntry::Kind::File;
}

/// A damaged mirror has been emptied by the time it is reported, so the second try starts afresh.
void healing(const std::function<void()>& work) {
  try {
    work();
  } catch (const DamagedMirror&) {
    work();
  }
}

}  // namespace

GitTree::GitTree(std::shared_ptr<GitMirror> mirror, std::string commit, Spool& spool)
    : mirror_(std::move(mirror)), commit_(std::move(commit)), spool_(spool) {
  healing([&] { readListing(); });
}

void GitTree::readListing() {
  mirror_->require(commit_);
  folders_ = {{RelativePath(), {}}};
  leaves_.clear();
  std::string pending;
  std::uint64_t count = 0;
  const auto takeRecords = [&](std::string_view chunk) {
    pending += chunk;
    std::size_t start = 0;
    for (std::size_t end = pending.find('\0'); end != std::string::npos; end = pending.find('\0', start)) {
      limits::enforce(limits::sourceEntries, ++count, mirror_->remote().url);
      addEntry(std::string_view(pending).substr(start, end - start));
      start = end + 1;
    }
    pending.erase(0, start);
  };
  mirror_->read(
      {.arguments = {"ls-tree", "-r", "-t", "-z", "--full-tree", commit_}, .onOutput = takeRecords});
  // Git sorts a folder as if its name ended in a slash.
  for (auto& [path, folder] : folders_) {
    std::ranges::sort(folder.entries, {}, &SourceEntry::name);
  }
}

/// "MODE TYPE ID\tPATH". A tree can hold any name, and one name twice.
void GitTree::addEntry(std::string_view record) {
  const std::size_t tab = record.find('\t');
  const auto fields = split(record.substr(0, tab), ' ');
  const std::string_view text = record.substr(tab + 1);
  const std::size_t slash = text.rfind('/');
  const std::string_view parentText = slash == std::string_view::npos ? "" : text.substr(0, slash);
  const std::string_view name = text.substr(slash + 1);
  const auto parentPath = RelativePath::parse(parentText);
  const auto parent =
      parentPath && parentPath->text() == parentText ? folders_.find(*parentPath) : folders_.end();
  if (parent == folders_.end()) {
    return;
  }
  const auto path = RelativePath::parse(text);
  if (!path || path->text() != text || folders_.contains(*path) || leaves_.contains(*path)) {
    parent->second.unlisted.push_back(printableLine(name));
    return;
  }
  const SourceEntry::Kind kind = kindOfMode(fields.front());
  parent->second.entries.push_back({std::string(name), kind});
  if (kind == SourceEntry::Kind::Folder) {
    folders_[*path];
  } else if (kind == SourceEntry::Kind::Submodule) {
    submodules_[*path] = fields.back();
  } else {
    leaves_[*path] = {.id = std::string(fields.back()),
                      .executable = fields.front() == "100755",
                      .isLink = kind == SourceEntry::Kind::Link};
  }
}

std::map<std::string, std::string> GitTree::submoduleSettings() {
  const RelativePath file = RelativePath::require(".gitmodules");
  std::string listing;
  if (leaves_.contains(file)) {
    mirror_->readLeniently({.arguments = {"config", "--no-includes", "--file", "-", "--null", "--list"},
                            .input = read(file).content.bytes(),
                            .onOutput = [&](std::string_view chunk) { listing += chunk; }});
  }
  std::map<std::string, std::string> settings;
  for (const std::string_view entry : split(listing, '\0')) {
    if (const std::size_t end = entry.find('\n'); end != std::string_view::npos) {
      settings.emplace(entry.substr(0, end), entry.substr(end + 1));
    }
  }
  return settings;
}

const std::vector<SourceEntry>& GitTree::list(const RelativePath& folder) {
  static const std::vector<SourceEntry> none;
  const auto found = folders_.find(folder);
  return found == folders_.end() ? none : found->second.entries;
}

std::vector<std::string> GitTree::unlisted(const RelativePath& folder) {
  const auto found = folders_.find(folder);
  return found == folders_.end() ? std::vector<std::string>() : found->second.unlisted;
}

std::set<std::string> GitTree::unreadIds(const std::vector<RelativePath>& paths) const {
  std::set<std::string> ids;
  for (const RelativePath& path : paths) {
    const auto leaf = leaves_.find(path);
    if (leaf != leaves_.end() && !blobs_.contains(leaf->second.id) && !oversized_.contains(leaf->second.id)) {
      ids.insert(leaf->second.id);
    }
  }
  return ids;
}

void GitTree::anticipate(const std::vector<RelativePath>& paths) {
  anticipated_.merge(unreadIds(paths));
}

std::vector<std::string> GitTree::readPresent(const std::vector<std::string>& ids) {
  // Unpacking takes most of the time, and one git does it on one processor.
  constexpr std::size_t share = 48;
  constexpr std::size_t mostReaders = 4;
  const std::size_t count =
      std::max<std::size_t>(1, std::min({ids.size() / share, mostReaders, processorCount()}));
  std::vector<Spool> spools(count - 1, spool_.sibling());
  std::deque<BatchReader> readers;
  std::vector<std::string> inputs(count);
  for (std::size_t index = 0; index < count; ++index) {
    readers.emplace_back(index == 0 ? spool_ : spools[index - 1]);
  }
  for (std::size_t index = 0; index < ids.size(); ++index) {
    inputs[index % count] += ids[index] + "\n";
  }
  forEachInParallel(count, count, [&](std::size_t index) {
    mirror_->read({.arguments = {"cat-file", "--batch", "--buffer"},
                   .input = inputs[index],
                   .onOutput = [&](std::string_view chunk) { readers[index].feed(chunk); }});
  });
  std::vector<std::string> missing;
  for (BatchReader& reader : readers) {
    blobs_.merge(reader.blobs);
    oversized_.merge(reader.oversized);
    append(missing, reader.missing);
  }
  return missing;
}

std::vector<std::string> GitTree::readAnticipated() {
  std::vector<std::string> missing;
  if (!anticipated_.empty()) {
    missing = readPresent({anticipated_.begin(), anticipated_.end()});
    anticipated_ = {missing.begin(), missing.end()};
  }
  return missing;
}

void GitTree::load(const std::set<std::string>& needed) {
  mirror_->require(commit_);
  anticipated_.insert(needed.begin(), needed.end());
  const std::vector<std::string> missing = readAnticipated();
  // A guess alone is no reason to use the network.
  if (std::ranges::none_of(missing, [&](const std::string& id) { return needed.contains(id); })) {
    return;
  }
  mirror_->fetchBlobs(missing);
  anticipated_.clear();
  if (!readPresent(missing).empty()) {
    throw Error(ExitCode::Failed, fmt::format("{} did not send the files asked for", mirror_->remote().url),
                "try again, after `skills cache clean` if it fails the same way");
  }
}

void GitTree::prefetch(const std::vector<RelativePath>& paths) {
  if (const std::set<std::string> needed = unreadIds(paths); !needed.empty()) {
    healing([&] { load(needed); });
  }
}

TreeFile GitTree::read(const RelativePath& file) {
  const auto leaf = leaves_.find(file);
  if (leaf == leaves_.end()) {
    throw Error(ExitCode::Refused, fmt::format("{} has no file {}", mirror_->remote().url, file.text()),
                "check the path");
  }
  prefetch({file});
  if (const auto large = oversized_.find(leaf->second.id); large != oversized_.end()) {
    limits::enforce(limits::fileBytes, large->second, file.text());
  }
  return {.content = blobs_.at(leaf->second.id), .executable = leaf->second.executable};
}

std::string GitTree::linkTarget(const RelativePath& link) {
  const Blob target = read(link).content;
  // No path is this long, so such a link leads nowhere.
  return target.size() > limits::pathBytes.value ? "/" : target.bytes();
}

}  // namespace skills
