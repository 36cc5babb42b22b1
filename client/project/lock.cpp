#include "client/project/lock.hpp"

#include <algorithm>

#include "client/project/family_json.hpp"
#include "client/project/merge_markers.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr std::int64_t lockVersion = 1;

std::vector<Family> parseFamilies(std::string_view text, const fs::path& projectRoot) {
  const JsonOrigin origin{
      .name = std::string(lockFileName),
      .hint =
          "bring it back with `git checkout skills.lock`, or delete it and run `skills install` to "
          "resolve skills.json anew"};
  const Json document = parseEditedJson(text, origin);
  const JsonReader lock(document, origin);
  lock.requireFormatVersion(lockVersion);
  std::vector<Family> families;
  for (const auto& [id, entry] : lock.at("plugins").members()) {
    families.push_back(familyFromLockEntry(id, entry, projectRoot));
  }
  return families;
}

}  // namespace

Lock parseLock(std::string_view text, const fs::path& projectRoot) {
  const auto sides = splitConflict(text);
  if (!sides) {
    return {parseFamilies(text, projectRoot)};
  }
  Lock lock{parseFamilies(sides->ours, projectRoot), true};
  append(lock.families, parseFamilies(sides->theirs, projectRoot));
  return lock;
}

std::string formatLock(std::vector<const Family*> families, const fs::path& projectRoot) {
  std::ranges::sort(families, {}, &Family::id);
  Json document = {{"formatVersion", lockVersion}, {"plugins", Json::object()}};
  auto& plugins = document["plugins"].get_ref<Json::object_t&>();
  plugins.reserve(families.size());
  for (const Family* family : families) {
    plugins.emplace_back(family->id, familyToLockEntry(*family, projectRoot));
  }
  return prettyJson(document);
}

}  // namespace skills
