#include "index/publishing/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace skills {
namespace {

using ChangeList = std::vector<const TargetChanges::value_type*>;

void applyChanges(tuf::Targets& bin, const ChangeList& changes, Publication& publication) {
  for (const auto* entry : changes) {
    const auto& [target, change] = *entry;
    if (const auto old = bin.files.extract(target); old && change.mustBeNew) {
      throw Error(ExitCode::Refused, fmt::format("{} is in the registry already", target),
                  "publish a new version of the plugin instead");
    } else if (old && old.mapped() != change.facts) {
      publication.supersedeTarget(target, old.mapped());
    }
    if (change.facts) {
      bin.files.emplace(target, *change.facts);
    }
  }
}

}  // namespace

void updateBins(OwnedRegistry& registry, Publication& publication, const std::string& role,
                std::uint64_t pluginCount, const TargetChanges& changes) {
  tuf::Updater& updater = registry.present().updater();
  const tuf::HashedBins& before = layout::binsOf(updater, role);
  const SigningKeys keys = registry.keys().require(layout::pluginsRole, before.signers);
  tuf::HashedBins after = before;
  after.bits = std::max(before.bits, layout::binsFor(role, pluginCount).bits);
  const std::uint64_t parts = after.count() / before.count();

  std::map<std::uint64_t, ChangeList> byBin;
  for (const auto& change : changes) {
    byBin[before.indexOf(change.first)].push_back(&change);
  }
  if (parts > 1) {
    for (std::uint64_t index = 0; index < before.count(); ++index) {
      byBin.try_emplace(index);
    }
    publication.writeRole(role, delegatingTo(after, after.signers), keys);
  }

  for (const auto& [index, list] : byBin) {
    tuf::Targets bin = updater.readRole(before.roleAt(index), before.signers);
    applyChanges(bin, list, publication);
    // More bits only lengthen a bin's number, so its targets go to a run of new bins.
    std::vector<tuf::Targets> pieces(parts);
    if (parts == 1) {
      pieces.front().files = std::exchange(bin.files, {});
    }
    for (auto& [target, facts] : bin.files) {
      pieces[after.indexOf(target) % parts].files.emplace(target, std::move(facts));
    }
    for (std::uint64_t part = 0; part < parts; ++part) {
      publication.writeRole(after.roleAt(index * parts + part), std::move(pieces[part]), keys);
    }
  }
}

std::uint64_t renewBins(OwnedRegistry& registry, Publication& publication, const std::string& role,
                        const SigningKeys& keys, const tuf::Signers& signers, Time cutoff) {
  tuf::Updater& updater = registry.present().updater();
  const tuf::HashedBins& bins = layout::binsOf(updater, role);
  std::uint64_t renewed = 0;
  if (updater.role(role, layout::signersOf(updater, role)).expires < cutoff) {
    publication.writeRole(role, delegatingTo(bins, signers), keys);
    ++renewed;
  }
  for (std::uint64_t index = 0; index < bins.count(); ++index) {
    tuf::Targets bin = updater.readRole(bins.roleAt(index), bins.signers);
    if (bin.expires < cutoff) {
      publication.writeRole(bins.roleAt(index), std::move(bin), keys);
      ++renewed;
    }
  }
  return renewed;
}

tuf::Targets delegatingTo(tuf::HashedBins bins, const tuf::Signers& signers) {
  bins.signers = signers;
  tuf::Targets content;
  content.bins = std::move(bins);
  return content;
}

}  // namespace skills
