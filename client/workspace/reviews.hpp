#pragma once

#include <string>
#include <vector>

#include "client/workspace/session.hpp"

namespace skills {

constexpr std::string_view reviewsFileName = "skills.reviews.json";

/// Someone has read exactly this content.
struct ContentReview {
  std::string plugin;
  std::string revision;
  Digest content;
  std::string reviewer;
  std::string note;
  std::string date;
  /// By the reviewer's SSH key. May be empty.
  std::string signature;

  void sign(const Path& key, const Environment& environment);
};

/// Of the chosen parts as published and patched, whichever source or commit they come from.
Digest contentDigestOf(const LockedPlugin& plugin);

/// Those in the session's scope.
std::vector<ContentReview> readReviews(Session& session);
/// It replaces that reviewer's earlier one of the same content.
void recordReview(Session& session, const ContentReview& review);

bool isReviewed(Session& session, const LockedPlugin& plugin, const ReviewRule& rule);
/// Whether it satisfies every rule or, without any, has a review in the scope's file.
bool isReviewed(Session& session, const LockedPlugin& plugin);
Error lackOfReview(Session& session, const LockedPlugin& plugin, const ReviewRule& rule);

}  // namespace skills
