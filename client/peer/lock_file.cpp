#include "client/peer/lock_file.hpp"

#include <fmt/format.h>

#include "registry-schema/skill_name.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"

namespace skills {

std::optional<fs::path> peerLockPath(const Scope& scope, const Environment& environment) {
  if (scope.kind == Scope::Kind::Project) {
    return scope.root / "skills-lock.json";
  }
  if (scope.kind == Scope::Kind::Directory) {
    return std::nullopt;
  }
  const auto state = environment.absolutePath("XDG_STATE_HOME");
  return (state ? *state / "skills" : scope.root / ".agents") / ".skill-lock.json";
}

Json readPeerLock(const Scope& scope, const Environment& environment) {
  const auto path = peerLockPath(scope, environment);
  const auto text = path ? readFileIfExists(*path, limits::manifestBytes.value) : std::nullopt;
  if (!path || !text) {
    return nullptr;
  }
  const JsonOrigin origin{environment.display(*path)};
  Json lock = parseEditedJson(*text, origin);
  const JsonReader root(lock, origin);
  const std::int64_t known = scope.kind == Scope::Kind::Project ? 1 : 3;
  if (root.at("version").integer() != known) {
    root.at("version").fail(fmt::format("is not {}, the only one that this program knows", known));
  }
  if (!root.at("skills").value().is_object()) {
    root.at("skills").fail("must be an object");
  }
  return lock;
}

std::string peerFolderOf(std::string_view key) {
  const auto folder = SkillName::slug(key);
  return folder ? folder->text() : "unnamed-skill";
}

}  // namespace skills
