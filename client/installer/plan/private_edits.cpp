#include "client/installer/plan/survey.hpp"

namespace skills {

FileTree PrivateEdits::revert(FileTree files) const {
  for (const auto& [path, file] : edited) {
    files.erase(path);
  }
  files.insert(base.begin(), base.end());
  return files;
}

PrivateEdits Survey::privateEdits(const PlaceScan& scan, const Digest& base) {
  PrivateEdits edits;
  const auto version = scan.modes.empty() || scan.digest == base ? nullptr : versionAtHand(base);
  if (!version) {
    return edits;
  }
  for (const auto& [path, file] : filesOf(scan)) {
    const TreeFile* original = findFile(*version, path.text());
    if (scan.isPrivate(path) && (original == nullptr || !sameButForLineEndings(*original, file))) {
      edits.edited.emplace(path, file);
      if (original != nullptr) {
        edits.base.emplace(path, *original);
      }
    }
  }
  return edits;
}

void Survey::setPrivateEditsAside(const Located& item, PlaceFinding& finding,
                                  const std::optional<Digest>& coming, bool merged) {
  const PlaceScan& scan = *finding.content;
  const auto version = finding.base ? versionAtHand(*finding.base) : nullptr;
  if (!version || !finding.base) {
    return;
  }
  PrivateEdits& edits = finding.privateEdits;
  edits = privateEdits(scan, *finding.base);
  if (const auto next = coming ? versionAtHand(*coming) : nullptr) {
    for (const auto& [path, scanned] : scan.files) {
      const TreeFile* shipped = findFile(*next, path.text());
      if (shipped != nullptr && shipped->content.digest() == scanned.digest &&
          shipped->executable == scanned.executable()) {
        edits.base.erase(path);
        edits.edited.erase(path);
      } else if (merged && !collidesWith(*version, path.text()) && collidesWith(*next, path.text())) {
        edits.edited.emplace(path, filesOf(scan).at(path));
      }
    }
  }
  if (edits.edited.empty()) {
    return;
  }
  PlaceScan& rest = scansWithoutPrivateEdits_.emplace_back(scan);
  rest.files.clear();
  files_[&rest] = edits.revert(filesOf(scan));
  for (const auto& [path, file] : files_[&rest]) {
    rest.files.emplace(path, ScannedFile{file.content.digest(), file.executable ? 0755U : 0644U});
  }
  rest.sumUp();
  finding.content = &rest;
  finding.condition = judge(item, finding);
}

}  // namespace skills
