#include "client/follow/recall_watch.hpp"

#include "client/installer/records/storage.hpp"
#include "client/reconcile/recall.hpp"
#include "client/workspace/quiet_session.hpp"
#include "index/reading/trust_records.hpp"
#include "support/collections.hpp"
#include "support/files/files.hpp"
#include "support/text/text.hpp"
#include "support/time.hpp"

namespace skills {

RecallWatch::RecallWatch(const Environment& environment, const Scope& scope)
    : environment_(environment),
      scope_(scope),
      file_(environment.stateFolder() / "recalls" / ScopeStorage(environment, scope).folder().fileName()) {}

bool RecallWatch::takeTurn() const {
  const std::int64_t last = statusOf(file_).modifyTimeNs;
  const auto age = std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(last);
  const std::optional<std::int64_t> learnt = TrustRecords::lastRevocationNs(environment_);
  if (!learnt || (std::chrono::abs(age) < std::chrono::hours(1) && *learnt <= last)) {
    return false;
  }
  replaceFile(file_, readFileIfExists(file_).value_or(""));
  return true;
}

void RecallWatch::check(bool tellsOfSilence) const {
  AbsentUser nobody;
  std::vector<std::string> news;
  std::vector<std::string> unanswered;
  try {
    QuietSession session(environment_, nobody);
    news = recall(session, scope_, {.asksRegistries = true, .unanswered = &unanswered});
    if (!news.empty()) {
      news.emplace_back("restart your agents");
    }
  } catch (const Error& error) {
    news = {std::string("revocations were not checked: ") + error.what()};
  }
  if (tellsOfSilence && !unanswered.empty()) {
    news.push_back("no registry answered whether these are revoked: " + foldedList(unanswered, 3));
  }
  if (!news.empty()) {
    replaceFile(file_, printableLine(join(news, "; ")));
  }
}

std::vector<std::string> RecallWatch::takeNews() const {
  if (statusOf(file_).size == 0) {
    return {};
  }
  std::string news = readFile(file_);
  replaceFile(file_, "");
  return {std::move(news)};
}

}  // namespace skills
