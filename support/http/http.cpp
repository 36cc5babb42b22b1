#include "support/http/http.hpp"

#include <algorithm>
#include <list>
#include <sstream>
#include <utility>

#include "support/http/transfer.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t parallelTransfers = 32;
/// How soon a due retry or a stalled reply is noticed. Data wakes the loop at once.
constexpr int pollMilliseconds = 50;

/// Drives a list of requests to their end, a bounded number at a time.
class Batch {
 public:
  Batch(const CurlSession& session, const std::vector<HttpRequest>& requests, Reporter& reporter,
        std::string_view task)
      : session_(session),
        requests_(requests),
        reporter_(reporter),
        task_(task),
        responses_(requests.size()) {
    for (const HttpRequest& request : requests) {
      waitingBytes_ += request.expectedBytes;
    }
  }

  std::vector<HttpResponse> run() {
    while (next_ < requests_.size() || !running_.empty()) {
      admit();
      const bool anyEnded = exchangeData();
      const auto now = HttpTransfer::Clock::now();
      for (HttpTransfer& transfer : running_) {
        transfer.advance(now);
      }
      const bool anyRetired = retire();
      reportProgress();
      if (!anyEnded && !anyRetired) {
        session_.curl.check(
            session_.curl.multiPoll(session_.multi.get(), nullptr, 0, pollMilliseconds, nullptr));
      }
    }
    return std::move(responses_);
  }

 private:
  void admit() {
    for (; next_ < requests_.size() && running_.size() < parallelTransfers; ++next_) {
      HttpTransfer& transfer = running_.emplace_back(session_, requests_[next_], responses_[next_]);
      waitingBytes_ -= requests_[next_].expectedBytes;
      // A dead host costs one time-out, not one for every few requests.
      if (const auto fault = deadHosts_.find(transfer.origin()); fault != deadHosts_.end()) {
        transfer.fail(fault->second.cause, fault->second.hint);
      }
      transfer.advance(HttpTransfer::Clock::now());
    }
  }

  bool exchangeData() {
    const Curl& curl = session_.curl;
    int count = 0;
    curl.check(curl.multiPerform(session_.multi.get(), &count));
    bool anyEnded = false;
    while (const CURLMsg* message = curl.multiInfoRead(session_.multi.get(), &count)) {
      if (message->msg == CURLMSG_DONE) {
        void* transfer = nullptr;
        curl.easyGetinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        static_cast<HttpTransfer*>(transfer)->exchangeEnded(message->data.result);
        anyEnded = true;
      }
    }
    return anyEnded;
  }

  bool retire() {
    for (const HttpTransfer& transfer : running_) {
      if (transfer.done()) {
        finishedBytes_ += transfer.bytesHeld();
        if (const auto& fault = transfer.hostFault()) {
          deadHosts_.emplace(transfer.origin(), *fault);
        }
      }
    }
    return running_.remove_if([](const HttpTransfer& transfer) { return transfer.done(); }) > 0;
  }

  void reportProgress() {
    if (task_.empty()) {
      return;
    }
    if (running_.empty() && next_ == requests_.size()) {
      const auto all = std::max<std::uint64_t>(finishedBytes_, 1);
      reporter_.progress(task_, all, all);
      return;
    }
    std::uint64_t done = finishedBytes_;
    std::uint64_t total = finishedBytes_ + waitingBytes_;
    for (const HttpTransfer& transfer : running_) {
      done += transfer.bytesHeld();
      total += transfer.bytesExpected();
    }
    reporter_.progress(task_, done, total > done ? total : 0);
  }

  const CurlSession& session_;
  const std::vector<HttpRequest>& requests_;
  Reporter& reporter_;
  std::string_view task_;
  std::vector<HttpResponse> responses_;
  std::list<HttpTransfer> running_;
  std::map<std::string, HttpTransfer::HostFault> deadHosts_;
  std::size_t next_ = 0;
  std::uint64_t waitingBytes_ = 0;
  std::uint64_t finishedBytes_ = 0;
};

}  // namespace

bool netrcDefaultsFor(const Path& file, std::string_view host) {
  std::istringstream words(statusOfTarget(file).kind == FileKind::File ? readFile(file) : "");
  for (std::string word, value; words >> word;) {
    word = lowerAscii(word);
    if (word == "default") {
      return true;
    }
    if (word.starts_with('#')) {
      std::getline(words, value);
    } else if ((word == "machine" || word == "login" || word == "password") && words >> value &&
               word == "machine" && equalsIgnoringCase(value, host)) {
      return false;
    }
  }
  return false;
}

void HttpResponse::require() const {
  if (failure) {
    throw Error(*failure);
  }
}

HttpClient::HttpClient(Environment environment, Reporter& reporter, HostFilter isOwnHost)
    : environment_(std::move(environment)), reporter_(reporter), isOwnHost_(std::move(isOwnHost)) {}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::get(const HttpRequest& request, std::string_view task) {
  return std::move(getAll({request}, task).front());
}

std::vector<HttpResponse> HttpClient::getAll(const std::vector<HttpRequest>& requests,
                                             std::string_view task) {
  if (requests.empty()) {
    return {};
  }
  if (!session_) {
    session_ = std::make_unique<CurlSession>(environment_);
    session_->isOwnHost = isOwnHost_;
  }
  return Batch(*session_, requests, reporter_, task).run();
}

}  // namespace skills
