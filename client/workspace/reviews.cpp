#include "client/workspace/reviews.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "client/workspace/origin.hpp"
#include "support/collections.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"
#include "support/process/ssh_signature.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t reviewsFormat = 1;
constexpr const char* reviewPurpose = "skills-review";

std::string signedTextOf(const ContentReview& review) {
  return compactJson({review.content.text(), review.reviewer, review.note, review.date});
}

JsonOrigin reviewsOrigin(Session& session) {
  return {.name = session.scopeFiles().shown(reviewsFileName)};
}

Json readReviewsFile(Session& session) {
  const auto text = session.readScopeFile(reviewsFileName);
  const JsonOrigin origin = reviewsOrigin(session);
  Json document = text ? parseEditedJson(*text, origin)
                       : Json{{"formatVersion", reviewsFormat}, {"reviews", Json::array()}};
  JsonReader(document, origin).requireFormatVersion(reviewsFormat);
  return document;
}

/// A project can give any registry any name.
bool isVouchedByRegistry(Session& session, const LockedPlugin& plugin, const ReviewRule& rule) {
  const std::string& name = plugin.source.marketplace;
  const bool isNamed =
      contains(rule.registries, name) &&
      (!rule.isMachines || findNamed(session.machinePolicy().marketplaces(), name) != nullptr);
  if (rule.registries.empty() || plugin.patch ||
      !(isNamed || contains(rule.registries, originOf(session, plugin).fingerprint))) {
    return false;
  }
  const Release* release = signedReleaseOf(session, plugin);
  return release != nullptr && !release->reviewers.empty();
}

}  // namespace

void ContentReview::sign(const Path& key, const Environment& environment) {
  signature = signWithSsh(signedTextOf(*this), key, reviewPurpose, environment);
}

Digest contentDigestOf(const LockedPlugin& plugin) {
  std::string text = plugin.patch ? plugin.patch->digest.hex() : "";
  for (const Part& part : plugin.parts) {
    // Hooks lie in the files of other parts.
    text += fmt::format("\n{} {}", keyOf(part),
                        part.source      ? part.source->hex()
                        : part.isHooks() ? ""
                                         : plugin.pin.commit + plugin.pin.digest);
    for (const auto& [agent, digest] : part.builds.value_or(std::map<std::string, Digest>())) {
      text += fmt::format(" {} {}", agent, digest.hex());
    }
  }
  return Digest::of(text);
}

std::vector<ContentReview> readReviews(Session& session) {
  const Json document = readReviewsFile(session);
  const JsonOrigin origin = reviewsOrigin(session);
  return mapped(JsonReader(document, origin).at("reviews").elements(), [](const JsonReader& each) {
    return ContentReview{each.stringOr("plugin"),        each.stringOr("revision"),
                         readDigest(each.at("content")), each.at("reviewer").string(),
                         each.stringOr("note"),          each.stringOr("date"),
                         each.stringOr("signature")};
  });
}

void recordReview(Session& session, const ContentReview& review) {
  const std::vector<ContentReview> known = readReviews(session);
  Json document = readReviewsFile(session);
  Json entry = {{"plugin", review.plugin},
                {"revision", review.revision},
                {"content", review.content.text()},
                {"reviewer", review.reviewer},
                {"date", review.date}};
  setUnlessEmpty(entry, "note", review.note);
  setUnlessEmpty(entry, "signature", review.signature);
  Json& list = document["reviews"];
  if (const ContentReview* same = findIf(known, [&](const ContentReview& each) {
        return each.content == review.content && each.reviewer == review.reviewer;
      })) {
    list[static_cast<std::size_t>(same - known.data())] = std::move(entry);
  } else {
    // In order of plugins, so that two branches seldom change the same lines.
    list.insert(
        list.begin() + (std::ranges::find_if(
                            known, [&](const ContentReview& each) { return each.plugin > review.plugin; }) -
                        known.begin()),
        std::move(entry));
  }
  const Path file = session.scopeFiles().folder() / reviewsFileName;
  replaceFile(session.scopeFiles().areGlobal() ? realPath(file) : file, prettyJson(document),
              Durability::Synced);
}

bool isReviewed(Session& session, const LockedPlugin& plugin, const ReviewRule& rule) {
  const Digest content = contentDigestOf(plugin);
  const auto counts = [&](const ContentReview& review) {
    return review.content == content &&
           (rule.signers.empty()
                ? rule.registries.empty()
                : !review.signature.empty() &&
                      findSshSigner({signedTextOf(review), review.signature, reviewPurpose, review.reviewer},
                                    join(rule.signers, "\n"), session.environment));
  };
  return isVouchedByRegistry(session, plugin, rule) || std::ranges::any_of(readReviews(session), counts);
}

bool isReviewed(Session& session, const LockedPlugin& plugin) {
  const std::vector<ReviewRule>& rules = session.policy().reviewRules();
  return rules.empty() ? isReviewed(session, plugin, {})
                       : std::ranges::all_of(rules, [&](const ReviewRule& rule) {
                           return isReviewed(session, plugin, rule);
                         });
}

Error lackOfReview(Session& session, const LockedPlugin& plugin, const ReviewRule& rule) {
  const std::string command = fmt::format("`skills review {}{}`", shellQuote(plugin.id),
                                          session.scopeFiles().areGlobal() ? " -g" : "");
  return {ExitCode::Refused,
          fmt::format("{} has no review that requireReview in {} accepts",
                      trim(plugin.id + " " + plugin.revision()), rule.file),
          !rule.signers.empty() ? fmt::format("have one of its signers approve it with {} and --key", command)
          : rule.registries.empty()
              ? fmt::format("read it with {}, and approve it", command)
              : fmt::format("it needs a review published by {}, and that registry must be reachable",
                            join(rule.registries, " or "))};
}

}  // namespace skills
