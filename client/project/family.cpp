#include "client/project/family.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

const FamilySkill* Family::findSkill(std::string_view wanted) const {
  if (const auto* skill = findIf(skills, [&](const auto& each) { return each.folder.text() == wanted; })) {
    return skill;
  }
  return findIf(skills, [&](const auto& each) { return equalsIgnoringCase(each.name, wanted); });
}

std::string Family::revision() const {
  return revisionOf(pin);
}

std::string revisionOf(const Pin& pin) {
  constexpr std::size_t shortLength = 7;
  const std::string commit = pin.commit.substr(0, shortLength);
  if (!pin.version.empty()) {
    // A repository often changes without raising its version, so the commit tells two apart.
    return commit.empty() ? pin.version : pin.version + "+" + commit;
  }
  const auto digest = Digest::parse(pin.digest);
  return commit.empty() && digest ? digest->hex().substr(0, shortLength) : commit;
}

void carryApprovals(const Family& recorded, Family& locked) {
  for (FamilyServer& server : locked.servers) {
    server.approved = std::ranges::any_of(recorded.servers, [&](const FamilyServer& agreed) {
      return agreed.approved && agreed.name == server.name && agreed.definition == server.definition &&
             agreed.files == server.files;
    });
  }
}

bool isLocal(const Source& source) {
  return source.kind == Source::Kind::Folder || source.kind == Source::Kind::File;
}

std::string portablePath(const fs::path& path, const fs::path& projectRoot) {
  if (projectRoot.empty()) {
    return path.string();
  }
  const std::string relative = path.lexically_relative(projectRoot).generic_string();
  return relative == "." || relative == ".." || relative.starts_with("../") ? relative : "./" + relative;
}

std::string portableIdentity(const Source& source, const fs::path& projectRoot) {
  return isLocal(source) ? portablePath(source.location, projectRoot) : source.identity();
}

std::string familyId(const Source& source, std::string_view plugin, const fs::path& projectRoot) {
  const std::string identity = portableIdentity(source, projectRoot);
  return plugin.empty() ? identity : identity + "::" + std::string(plugin);
}

std::string familyId(const Dependency& dependency) {
  return sourceOf(dependency).identity();
}

Source sourceOf(const Dependency& dependency) {
  return {.kind = Source::Kind::Marketplace,
          .location = dependency.name,
          .marketplace = dependency.marketplace,
          .range = dependency.range};
}

std::pair<Source, std::string> parseFamilyId(std::string_view id, const fs::path& projectRoot) {
  std::string plugin;
  const std::size_t separator = id.rfind("::");
  // An IPv6 address holds "::" too, but a bracket follows it.
  if (separator != std::string_view::npos && id.find_first_of("]/", separator) == std::string_view::npos) {
    plugin = id.substr(separator + 2);
    id = id.substr(0, separator);
  }
  return {parseStoredSource(id, projectRoot), plugin};
}

}  // namespace skills
