#include "client/doctor/diagnosis.hpp"

namespace skills {

void Diagnosis::addFinding(HealthIssue issue) {
  if (isNew(issue)) {
    findings_.push_back(std::move(issue));
  }
}

void Diagnosis::addNotice(HealthIssue issue) {
  if (isNew(issue)) {
    notices_.push_back(std::move(issue));
  }
}

bool Diagnosis::isNew(const HealthIssue& issue) {
  // The records and the walk over the folders both come upon these, each in its own words.
  const bool oncePerPath = issue.kind == issue::danglingLink || issue.kind == issue::linkTurnedText;
  return seen_.emplace(issue.kind, issue.path.string(), oncePerPath ? "" : issue.message).second;
}

}  // namespace skills
