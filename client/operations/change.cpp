#include "client/operations/change.hpp"

#include <algorithm>

namespace skills {

Change::Change(Workspace& target, std::string description, Request::Edits onEdits)
    : workspace(target), summary(std::move(description)), edits(onEdits) {}

std::vector<const Family*> Change::families() const {
  std::vector<const Family*> result;
  for (const Family& family : workspace.families()) {
    if (!wanted_.contains(family.id) && !dropped_.contains(family.id)) {
      result.push_back(&family);
    }
  }
  for (const auto& [id, family] : wanted_) {
    result.push_back(&family);
  }
  std::ranges::sort(result, {}, &Family::id);
  return result;
}

const Family* Change::find(std::string_view id) const {
  if (const auto found = wanted_.find(id); found != wanted_.end()) {
    return &found->second;
  }
  return dropped_.contains(id) ? nullptr : workspace.find(id);
}

void Change::put(Family family) {
  std::string id = family.id;
  dropped_.erase(id);
  wanted_.insert_or_assign(std::move(id), std::move(family));
}

void Change::drop(const std::string& id) {
  // `id` may live inside the family that goes, so it is copied before that.
  wanted_.erase(*dropped_.insert(id).first);
}

}  // namespace skills
